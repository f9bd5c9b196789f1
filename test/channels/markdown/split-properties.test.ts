import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseFlatList } from '../../../src/channels/markdown/flat-list.ts';
import { parseMarkdown } from '../../../src/channels/markdown/parse.ts';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';
import { PLATFORM_ADAPTERS } from '../../../src/channels/platforms.ts';
import { faultOf, READERS } from '../../support/platform-markup.ts';
import { listShared, needSharedData, readShared } from '../../support/shared-data.ts';
import { HOSTILE_MARKDOWN } from './hostile-markdown.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 150);

/** No markup or address holds these, so each must come out once, in order. */
const WORDS = ['жук', '漢字', '😀', 'ñ', '𝒳'];
const wordsIn = (text) => text.match(/[жук漢字😀ñ𝒳]/gu)?.join('') ?? '';
const MARKUP = [
  ...[
    ' ',
    ' ',
    '\n',
    '\n',
    '\n\n',
    '\t',
    '    ',
    '\r\n',
    '*',
    '**',
    '_',
    '~~',
    '`',
    '``',
    '```',
    '```js\n',
    '~~~',
    '\\',
  ],
  ...[
    '> ',
    '- ',
    '1. ',
    '# ',
    '---',
    '|',
    '|-|-|',
    '[',
    ']',
    '](https://x.test/a)',
    '](tg://user?id=1)',
    '![',
    '(',
    ')',
  ],
  ...['<', '>', '&', '&lt;', '&#64;', '"', '<b>', '<!channel>', '<@U1>', '@', '@everyone', 'name', '\ud83d', '\u0301'],
];
const soup = (size) =>
  fc.array(fc.constantFrom(...WORDS, ...WORDS, ...MARKUP), { maxLength: size, size: 'max' }).map((all) => all.join(''));

it('reads a flat list as the parser does', () => {
  const shapeOf = ({ type, value, url, ordered, start, position, children }) => ({
    type,
    value,
    url,
    ordered,
    start,
    offset: ['listItem', 'emphasis', 'strong'].includes(type) && position.start.offset,
    children: children?.map(shapeOf),
  });
  const words = fc
    .tuple(fc.constantFrom('a', '**b', '[', 'www.c'), soup(6))
    .map((all) => all.join('').replaceAll(/[\r\n]/g, ''));
  const markers = fc.constantFrom('-', '*', '1.', '07)');
  const property = fc.property(markers, fc.array(words, { minLength: 1, maxLength: 4 }), (marker, items) => {
    const text = items.map((item) => `${marker} ${item}\n`).join('');
    expect(shapeOf(parseFlatList(text))).toEqual(shapeOf(parseMarkdown(text)));
  });
  fc.assert(property, { numRuns: 2 * RUNS });
  for (const text of ['- a\n* b', '1. a\n2) b', '- a\n\n- b', '- a\n  - b', '- # a', '- a\nb'])
    expect(parseFlatList(text), text).toBeUndefined();
});

describe.each(Object.keys(PLATFORM_ADAPTERS))('splitting for %s', async (platform) => {
  const { dialect } = await PLATFORM_ADAPTERS[platform].dialect();

  function check(markdown, limit = dialect.limit) {
    const parts = splitMarkdown(markdown, { ...dialect, limit });
    expect(parts.filter((part) => part.length > limit || faultOf(platform, part))).toEqual([]);
    expect(wordsIn(parts.join(''))).toBe(wordsIn(markdown));
    return parts;
  }

  it('loses no word, breaks no rule and pings no one, whatever the markup and the limit', () => {
    const property = fc.property(
      soup(300),
      fc.integer({ min: 130, max: 400 }),
      (text, limit) => void check(text, limit),
    );
    fc.assert(property, { numRuns: RUNS });
  });

  it('does the same for a reply that is parsed in several stretches', () => {
    fc.assert(
      fc.property(soup(5000), (text) => void check(text)),
      { numRuns: Math.ceil(RUNS / 30) },
    );
  });

  it('gives back plain words exactly', () => {
    const words = fc.array(fc.stringMatching(/^[a-zé😀]{1,30}$/u), { minLength: 1, maxLength: 200, size: 'max' });
    const property = fc.property(words, (all) => void expect(check(all.join(' '), 130).join(' ')).toBe(all.join(' ')));
    fc.assert(property, { numRuns: Math.ceil(RUNS / 5) });
  });

  it('sends something valid for each kind of hostile Markdown', () => {
    for (const make of Object.values(HOSTILE_MARKDOWN)) expect(check(make(4500)).length).toBeGreaterThan(0);
  });

  it('keeps every long word of real documents', (context) => {
    needSharedData(context);
    for (const path of listShared('prompts').filter((name) => name.endsWith('.md'))) {
      const markdown = readShared(path);
      const parts = check(markdown);
      const shown = parts.map((part) => `${READERS[platform](part).shown} ${part}`).join(' ');
      const words = new Set(markdown.replaceAll(/(```|~~~) ?[\w+#-]+|&\w+;/g, '').match(/[A-Za-z]{5,}/g));
      expect(
        [...words].filter((word) => !shown.includes(word)),
        path,
      ).toEqual([]);
    }
  });
});
