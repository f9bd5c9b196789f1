const fill = (unit) => (size) => unit.repeat(size / unit.length);
const around = (left, middle, right) => (size) => fill(left)(size / 2) + middle + fill(right)(size / 2);

/** Texts of about `size` characters on which Markdown parsers are known to be slow or to run out of stack. */
export const HOSTILE_MARKDOWN = {
  'nested quotes': (size) => `${fill('>')(size)} a`,
  'nested quotes with words': fill('> > > > > > > > a\n'),
  'nested lists': (size) => `${fill('- ')(size)}a`,
  'nested numbers': (size) => `${fill('1. ')(size)}a`,
  'list items': fill('- a\n'),
  'list items with markup': fill('1. **a** b\n'),
  'lines of nested lists': fill(`${'- '.repeat(390)}a\n`),
  'nested brackets': around('[', 'a', ']'),
  'open links': fill('[a]('),
  'nested images': around('![', 'a', '](b)'),
  'nested emphasis': around('*a ', 'b', ' a*'),
  'mismatched emphasis': fill('*a_ '),
  'closers only': fill('a~~ b_ '),
  asterisks: around('*', 'a', '*'),
  backticks: fill('`a``b```c '),
  fences: fill('```\n'),
  'open tags': fill('<a '),
  entities: fill('&a'),
  'wide table': (size) => `${fill('|a')(size / 2)}\n${fill('|-')(size / 2)}`,
  'dotted word': fill('a.'),
  'address with a tail': (size) => `http://a.test/${fill(').')(size)}a`,
  addresses: fill('www.a_'),
  spaces: (size) => `a${fill(' ')(size)}b`,
  'blank code': (size) => `\`\`\`\na${fill('\n')(size)}b`,
  accents: (size) => `a${fill('\u0301')(size)}`,
  flags: fill('🇨🇭'),
};
