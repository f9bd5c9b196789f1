import type { ListItem, Paragraph, Root } from 'mdast';
import { parseMarkdown } from './parse.ts';

/** An item whose text cannot start a block of its own. */
const ITEM = /^(\d{1,9}(?=[.)])|(?=[-*+]))(.) (?=[\p{L}[]|\*\*\p{L})/u;
const PLAIN = /^[\p{L}\p{N} ,]*[\p{L}\p{N}]$/u;

const at = (offset: number) => ({ line: 1, column: 1, offset });

/**
 * Reads a text that is nothing but a list of one-line items, as the parser would. The parser's time for a list grows
 * with the square of its items, so it is given the items as paragraphs, and nothing if they have no markup.
 */
export function parseFlatList(text: string): Root | undefined {
  const lines = text.replace(/\n$/, '').split('\n');
  const [, number, sign] = ITEM.exec(text) ?? [];
  const items: { start: number; marker: number; words: string }[] = [];
  let start = 0;
  for (const line of lines) {
    const match = ITEM.exec(line);
    if (!match || match[2] !== sign) return undefined;
    items.push({ start, marker: match[0].length, words: line.slice(match[0].length) });
    start += line.length + 1;
  }
  // A blank line as long as each marker keeps every offset as it is in the text.
  const paragraphs = items.every(({ words }) => PLAIN.test(words))
    ? items.map(({ words }): Paragraph => ({ type: 'paragraph', children: [{ type: 'text', value: words }] }))
    : (parseMarkdown(items.map(({ marker, words }) => '\n'.padStart(marker) + words).join('\n'))
        .children as Paragraph[]);
  const children = items.map(
    (item, index): ListItem => ({
      type: 'listItem',
      position: { start: at(item.start), end: at(item.start + item.marker + item.words.length) },
      children: paragraphs.slice(index, index + 1),
    }),
  );
  const list = { ordered: Boolean(number), start: number ? Number(number) : null };
  return { type: 'root', children: [{ type: 'list', ...list, children }] };
}
