import { plain } from '../terminal.ts';

const DIVIDER = ' │ ';
/** What a terminal draws two cells wide. A miss only moves the divider on that line. */
const WIDE =
  /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ー\u3000-\u303f\uff01-\uff60]|\p{Emoji}\ufe0f/u;

const segmenter = new Intl.Segmenter();
const charsOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);
const widthOf = (text: string) => charsOf(text).reduce((cells, char) => cells + (WIDE.test(char) ? 2 : 1), 0);

/** Breaks at spaces, and inside a word only if it is wider than a line. */
function wrap(line: string, width: number): string[] {
  const lines = [''];
  let used = 0;
  for (const word of line.split(/(?<= )/)) {
    for (const piece of widthOf(word.trimEnd()) > width ? charsOf(word) : [word]) {
      if (used + widthOf(piece.trimEnd()) > width) {
        lines.push('');
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += widthOf(piece);
    }
  }
  return lines.map((each) => each.trimEnd());
}

/** Two texts side by side, as lines of at most `width` cells. */
export function sideBySide(left: string, right: string, width: number): string[] {
  const half = Math.floor((width - DIVIDER.length) / 2);
  // Control characters are spelt out first, because that makes them wider.
  const linesOf = (text: string) =>
    plain(text.replaceAll('\t', '  '))
      .split('\n')
      .flatMap((line) => wrap(line, half));
  const [lefts, rights] = [linesOf(left), linesOf(right)];
  return Array.from({ length: Math.max(lefts.length, rights.length) }, (_, at) => {
    const start = lefts[at] ?? '';
    return `${start}${' '.repeat(half - widthOf(start))}${DIVIDER}${rights[at] ?? ''}`.trimEnd();
  });
}
