/** A stretch of the source, and the space that parts it from the one before. */
export type Window = { joint: string } & (
  | { kind: 'markdown' | 'literal'; text: string }
  | { kind: 'code'; text: string; info: string }
);

const MAX_CHARACTERS = 32_000;
const MAX_MARKUP = 800;
/** Markers, starts of addresses, and runs of the punctuation that may end an address. */
const MARKUP = /[\n*_~`[\]<>|&\\]|[!"'),.:;?]{2}|[-+.)](?=[ \t])(?<=(?:^|[\s\d>]).)|www\.|:\/\//gi;
/** A line that opens this many lists costs the parser the square of their number, and no platform could show them. */
const TOO_DEEP = /^(?:[ \t>]*(?:[-+*]|\d+[.)])[ \t]){100}/m;
const FENCE = /^( {0,8})(`{3,}|~{3,})/;

interface Fence {
  start: number;
  indent: number;
  marker: string;
  info: string;
}

function opensFence(line: string, start: number): Fence | undefined {
  const [opening, indent = '', marker = ''] = FENCE.exec(line) ?? [];
  const info = line.slice(opening?.length).trim();
  if (!opening || (marker.startsWith('`') && info.includes('`'))) return undefined;
  return { start, indent: indent.length, marker, info };
}

function closesFence(line: string, fence: Fence): boolean {
  const [opening, indent = '', marker = ''] = FENCE.exec(line) ?? [];
  return marker.startsWith(fence.marker) && indent.length < fence.indent + 4 && !line.slice(opening?.length).trim();
}

/** Where the parser's allowance runs out. */
function reach(source: string, start: number): number {
  const ahead = source.slice(start, start + MAX_CHARACTERS);
  let [count, end] = [0, ahead.length];
  for (const { index } of ahead.matchAll(MARKUP)) {
    if (++count <= MAX_MARKUP) continue;
    end = index;
    break;
  }
  const deep = TOO_DEEP.exec(ahead.slice(0, end));
  return start + (deep ? deep.index + deep[0].length : end);
}

function* linesOf(source: string, start: number, end: number) {
  for (let at = start; at < end; ) {
    const length = source.slice(at, end).indexOf('\n');
    const stop = length < 0 ? end : at + length;
    yield { at, line: source.slice(at, stop), next: stop + 1 };
    at = stop + 1;
  }
}

/** The last start of a block before `end`, else of a line, outside any fence. 0 if there is none. */
function lastBreak(source: string, start: number, end: number): number {
  let fence: Fence | undefined;
  let [block, anyLine, afterBlank] = [0, 0, false];
  for (const { at, line } of linesOf(source, start, end)) {
    if (fence) {
      if (closesFence(line, fence)) fence = undefined;
      continue;
    }
    fence = opensFence(line, at);
    if (at > start) anyLine = at;
    if (at > start && /^\S/.test(line) && (afterBlank || /^([-*+]|\d+[.)]) /.test(line))) block = at;
    afterBlank = !line.trim();
  }
  return block || anyLine;
}

/** A code block of any length needs no parser. */
function takeFence(source: string, fence: Fence): { text: string; end: number } {
  const indent = new RegExp(`^ {0,${fence.indent}}`);
  const lines: string[] = [];
  for (const { at, line, next } of linesOf(source, fence.start, source.length)) {
    if (at === fence.start) continue;
    if (closesFence(line, fence)) return { text: lines.join('\n'), end: next };
    lines.push(line.replace(indent, ''));
  }
  return { text: lines.join('\n'), end: source.length };
}

function nextWindow(source: string, start: number, joint: string): { window: Window; end: number } {
  const maxEnd = reach(source, start);
  const upTo = (end: number, kind: 'markdown' | 'literal' = 'markdown') => ({
    window: { kind, joint, text: source.slice(start, end) },
    end,
  });
  if (maxEnd === source.length) return upTo(maxEnd);
  const lineBreak = lastBreak(source, start, maxEnd);
  if (lineBreak) return upTo(lineBreak);
  const [first] = linesOf(source, start, maxEnd);
  const fence = first && first.next <= maxEnd ? opensFence(first.line, start) : undefined;
  if (fence) {
    const { text, end } = takeFence(source, fence);
    return { window: { kind: 'code', joint, text, info: fence.info }, end };
  }
  // One very long line. What follows the cut starts with a letter, so that it cannot be taken for a list or a heading.
  const line = source.slice(start, maxEnd);
  const [words] = /^.*[.!?] (?=\p{L})/su.exec(line) ?? /^.* (?=\p{L})/su.exec(line) ?? [];
  if (words) return upTo(start + words.length);
  const rest = source.slice(maxEnd).search(/\n| \p{L}/u);
  return upTo(rest < 0 ? source.length : maxEnd + rest + 1, 'literal');
}

/**
 * Cuts Markdown into stretches that are parsed one by one. The parser's time grows with the square of the markup
 * that it is given, so a bound on each stretch keeps the whole linear. An ordinary reply is one stretch.
 */
export function* windowsOf(source: string): Generator<Window> {
  let joint = '';
  for (let start = 0; start < source.length; ) {
    const { window, end } = nextWindow(source, start, joint);
    yield window;
    const around = source.slice(Math.max(0, end - 2), end + 1);
    joint = around.includes('\n\n') ? '\n\n' : source.charAt(end - 1);
    start = end;
  }
}
