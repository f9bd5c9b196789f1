import type { Image, Link, List, Nodes } from 'mdast';
import type { Dialect, Style } from './dialect.ts';
import { parseFlatList } from './flat-list.ts';
import { parseMarkdown } from './parse.ts';
import { layOutTable, plainText } from './table.ts';
import { windowsOf } from './windows.ts';

/** A stretch of text with its styles, outermost first. */
export interface Span {
  text: string;
  styles: readonly Style[];
}

interface Place {
  dialect: Dialect;
  source: string;
  styles: readonly Style[];
  /** How many lists are open. */
  depth: number;
  spans: Span[];
}

const DEEPEST_INDENT = 6;
/** Other schemes stay text: `tg://user` would ping, and Slack reads `<!channel>` and `<@user>` as mentions. */
const LINKABLE = /^(https?:\/\/[\p{L}\p{N}]|mailto:)\S{0,500}$/iu;
const LANGUAGE = /^[\w+#-]{0,30}$/;
const EMPHASIS = { strong: 'bold', emphasis: 'italic', delete: 'strike', heading: 'bold' } as const;

function styled(place: Place, style: Style): Place {
  return place.styles.some(({ kind }) => kind === style.kind) ? place : { ...place, styles: [...place.styles, style] };
}

/** Inline marks do not reach across a line's end on most platforms, so a line break has none. */
function addText({ spans, styles }: Place, text: string): void {
  for (const piece of text.split(/(\n+)/)) {
    if (piece) spans.push({ text: piece, styles: piece[0] === '\n' ? styles.filter(isQuote) : styles });
  }
}

const isQuote = (style: Style) => style.kind === 'quote';

function addCode({ spans }: Place, code: string, info: string): void {
  const isLanguage = LANGUAGE.test(info) && code.trim() !== '';
  const text = isLanguage || !info ? code : `${info}\n${code}`;
  if (text) spans.push({ text, styles: [{ kind: 'block', language: isLanguage ? info : '' }] });
}

function addAll(place: Place, nodes: Nodes[], joint = ''): void {
  nodes.forEach((node, index) => {
    if (index > 0) addText(place, joint);
    add(place, node);
  });
}

function addList(place: Place, list: List): void {
  const first = list.start ?? 1;
  list.children.forEach((item, index) => {
    const written = Number.parseInt(place.source.slice(item.position?.start.offset).slice(0, 10), 10);
    const marker = list.ordered ? `${written === first ? first + index : written}.` : place.dialect.bullet;
    const indent = '  '.repeat(Math.min(place.depth, DEEPEST_INDENT));
    const isInline = item.children[0]?.type === 'paragraph';
    addText(place, `${index > 0 ? '\n' : ''}${indent}${marker}${isInline ? ' ' : item.children[0] ? '\n' : ''}`);
    addAll({ ...place, depth: place.depth + 1 }, item.children, '\n');
  });
}

function addLink(place: Place, node: Link | Image): void {
  const { url, title } = node;
  const children: Nodes[] = node.type === 'link' ? node.children : [{ type: 'text', value: node.alt ?? '' }];
  const label = children.map(plainText).join('');
  const linkable = LINKABLE.test(url) && !place.styles.some(({ kind }) => kind === 'link');
  const asLink = styled(place, { kind: 'link', url });
  const canLabel = linkable && place.dialect.labelsLinks;
  const asAddress = linkable ? styled(place, { kind: 'url' }) : place;
  if (!label.trim() || [label, `http://${label}`, `mailto:${label}`].includes(url)) {
    addText(asAddress, label.trim() ? label : url);
  } else if (canLabel && !label.includes('@')) {
    addText(asLink, label);
  } else {
    addAll(place, children);
    if (url) for (const [index, text] of [' (', url, ')'].entries()) addText(index === 1 ? asAddress : place, text);
  }
  if (title) addText(place, ` (${title})`);
}

function add(place: Place, node: Nodes): void {
  if (node.type === 'text') addText(place, node.value);
  else if (node.type === 'break') addText(place, '\n');
  else if (node.type === 'thematicBreak') addText(place, '———');
  else if (node.type === 'code') addCode(place, node.value, [node.lang, node.meta].filter(Boolean).join(' '));
  else if (node.type === 'table') addCode(place, layOutTable(node), '');
  else if (node.type === 'list') addList(place, node);
  else if (node.type === 'link' || node.type === 'image') addLink(place, node);
  else if (node.type === 'blockquote') addAll(styled(place, { kind: 'quote' }), node.children, '\n\n');
  else if (node.type === 'inlineCode') {
    addText(styled(place, { kind: 'code', hasBacktick: node.value.includes('`') }), node.value);
  } else if (isProduct(place, node)) addText(place, sourceOf(place, node));
  else if ('children' in node) {
    const kind = EMPHASIS[node.type as keyof typeof EMPHASIS];
    addAll(kind ? styled(place, { kind }) : place, node.children, node.type === 'root' ? '\n\n' : '');
  }
}

const sourceOf = ({ source }: Place, { position }: Nodes) => source.slice(position?.start.offset, position?.end.offset);

/** Markdown reads `2*3*4` as emphasis, and 234 is another number. */
function isProduct({ source }: Place, { type, position }: Nodes): boolean {
  const around = source.charAt((position?.start.offset ?? 0) - 1) + source.charAt(position?.end.offset ?? 0);
  return (type === 'emphasis' || type === 'strong') && /^[a-z\d)][a-z\d(]$/i.test(around);
}

/** Reads Markdown into the text that a person will see, in order, with its styles. */
export function flatten(markdown: string, dialect: Dialect): Span[] {
  const spans: Span[] = [];
  for (const window of windowsOf(markdown)) {
    const place = { dialect, source: window.text, styles: [], depth: 0, spans };
    addText(place, window.joint);
    if (window.kind === 'code') addCode(place, window.text, window.info);
    else if (window.kind === 'literal') addText(place, window.text.trimEnd());
    else add(place, parseFlatList(window.text) ?? parseMarkdown(window.text));
  }
  return spans;
}
