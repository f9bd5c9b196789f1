import { isScalar, LineCounter, parseDocument, stringify, visit } from 'yaml';
import { CONFIG_FIELDS, OWNED_SCOPES } from '../../core/constants.ts';
import type { Warning } from '../../core/types.ts';
import { quote } from '../common.ts';
import { type LayerFields, layerFieldsSchema } from '../layer.ts';
import { limitFaults } from '../limit-faults.ts';
import { LayerFileError } from './error.ts';
import { blockSpelling } from './markers.ts';

const RULE = /^---[\t ]*$/;
const KEY = /^["']?([\w$][\w.$-]*)["']?[\t ]*:(?!\S)/;
const CONTINUATION = /^(?:$|[\s#\]}]|-(?!\S))/;

/** A key and the lines of its value. */
interface Entry {
  key: string;
  line: number;
  lines: string[];
}

/** Other tools use some of our keys, such as `type` and `skills`, in ways that mean nothing here. */
function isOurs({ key, lines }: Entry, scope: string): boolean {
  const field = key.toLowerCase();
  if (field === 'type' || field === 'trusted') return scope === 'project';
  if (field === 'project') return OWNED_SCOPES.some((owned) => owned === scope);
  if (field === 'skills') return lines.some((line) => /\bbody["']?:/.test(line));
  // Files from before Foreword had these two keys may use them for something else, and must still be read.
  if (field === 'base') return !/[/.]|\b(main|master)\b/.test(lines[0]?.replace(/#.*/, '') ?? '');
  if (field === 'config')
    return CONFIG_FIELDS.some((name) => new RegExp(`\\b${name}["']?\\s*:`, 'i').test(lines.join('\n')));
  return Object.hasOwn(layerFieldsSchema.shape, field);
}

function entriesOf(lines: readonly string[], firstLine: number): Entry[] {
  const entries: Entry[] = [];
  for (const [at, text] of lines.entries()) {
    const key = KEY.exec(text)?.[1];
    if (key) entries.push({ key, line: firstLine + at, lines: [text] });
    else entries.at(-1)?.lines.push(text);
  }
  return entries;
}

function readYaml({ key, line, lines }: Entry): unknown {
  const lineCounter = new LineCounter();
  const fail = (offset = 0, fault: string) => new LayerFileError(line + lineCounter.linePos(offset).line - 1, fault);
  // Without the number tags, `price: 1.10` stays as typed. The library's own check of keys is quadratic.
  const document = parseDocument(lines.join('\n'), {
    schema: 'failsafe',
    customTags: key.toLowerCase() === 'variables' ? ['null'] : ['null', 'bool'],
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const [error] = document.errors;
  if (error) throw fail(error.pos[0], `${key} is not valid YAML: ${error.message}.`);
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key: name } of items) {
        if (!isScalar(name)) throw fail(0, `${key} holds braces that YAML reads as a map. Put the value in quotes.`);
        if (seen.has(name.value)) throw fail(name.range?.[0], `${quote(name.value)} stands twice. Keep one.`);
        // zod would drop this key without a word.
        if (name.value === '__proto__') throw fail(name.range?.[0], '__proto__ cannot be a name. Choose another.');
        seen.add(name.value);
      }
    },
    Alias(_, { range }) {
      throw fail(range?.[0], `${key} holds a value that starts with "*". Put it in quotes.`);
    },
  });
  const [value, ...others] = Object.values(document.toJS());
  if (others.length) throw fail(0, `indent the lines under ${key} with ordinary spaces.`);
  return value;
}

const spell = (name: unknown) => (typeof name === 'string' ? blockSpelling(name) : name);

/** YAML is read without its number tags, so a setting's number is made here. */
function readSetting([key, value]: [string, unknown]) {
  const name = blockSpelling(key);
  if (name === 'model' || typeof value !== 'string') return [name, value];
  return [name, /^-?\d[\d_]*(\.\d+)?$|^\.\d+$/.test(value) ? Number(value.replaceAll('_', '')) : value.toLowerCase()];
}

const listOf = (typed: unknown) => (typeof typed === 'string' ? typed.split(/\s*,\s*/) : [typed].flat());

/** How the fields that people type loosely are read: in any letter case, and a list without its brackets. */
const READERS: Record<string, (typed: unknown) => unknown> = {
  locks: (typed) => listOf(typed).map(spell),
  omit: (typed) => listOf(typed).map(spell),
  long_variables: listOf,
  base: spell,
  config: (typed) =>
    typeof typed === 'object' ? Object.fromEntries(Object.entries(typed ?? {}).map(readSetting)) : typed,
};

function readField(entry: Entry): LayerFields {
  const field = entry.key.toLowerCase();
  const typed = readYaml(entry);
  if (field === 'base' && !typed) return {};
  const value = typed && (READERS[field]?.(typed) ?? typed);
  const empty = { variables: {}, blocks: {}, locks: [], appendices: [], omit: [], long_variables: [] }[field];
  const result = limitFaults(layerFieldsSchema).safeParse({ [field]: value ?? empty ?? null });
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map((issue) => {
    const { message } = (issue.code === 'invalid_key' && issue.issues[0]) || issue;
    return `${issue.path.join('.').slice(0, 200)}: ${message.slice(0, 300)}.`;
  });
  throw new LayerFileError(entry.line, faults.join(' '));
}

export interface FrontMatter {
  fields: LayerFields;
  warnings: Warning[];
  /** The index of the first line after it. */
  end: number;
}

/** Text between two horizontal rules is front matter only if it has a field of ours, or is plainly another tool's. */
export function readFrontMatter(lines: readonly string[], scope: string): FrontMatter {
  const none = { fields: {}, warnings: [], end: 0 };
  const start = lines.findIndex((line) => line.trim());
  if (!RULE.test(lines[start] ?? '')) return none;
  const close = lines.findIndex((line, at) => at > start && RULE.test(line));
  const inside = lines.slice(start + 1, close < 0 ? undefined : close);
  const entries = entriesOf(inside, start + 2);
  const [first] = entries;
  const stray = inside.findIndex((line) => !KEY.test(line) && !CONTINUATION.test(line));
  if (!first || (stray >= 0 && start + 2 + stray < first.line)) return none;

  // Prose has lines such as "Type: refund" too, but it starts them with a capital.
  const isLowerCase = ({ key }: Entry) => !/^[A-Z]/.test(key);
  const ours = new Set(entries.filter((entry) => isOurs(entry, scope)));
  const startsAtOnce = first.line === start + 2;
  if (close < 0) {
    if (!startsAtOnce || !ours.has(first) || !isLowerCase(first)) return none;
    throw new LayerFileError(start + 1, 'the front matter that starts here never ends. Close it with a line of ---.');
  }
  const meant = [...ours].some(isLowerCase);
  if (stray >= 0 && meant) {
    throw new LayerFileError(start + 2 + stray, 'this front matter line is not "key: value". Correct or remove it.');
  }
  if (!meant && (stray >= 0 || !startsAtOnce || !(isLowerCase(first) || ours.size))) return none;

  const fields: LayerFields = {};
  for (const entry of ours) {
    if (entry.key.toLowerCase() in fields) throw new LayerFileError(entry.line, `${entry.key} stands twice. Keep one.`);
    Object.assign(fields, readField(entry));
  }
  const foreign = entries.filter((entry) => !ours.has(entry)).map(({ key }) => key);
  const hint = foreign.some((key) => /^config$/i.test(key))
    ? ` Foreword's config takes ${CONFIG_FIELDS.join(', ')}.`
    : '';
  const detail = `These front matter keys mean nothing for this layer and are ignored: ${foreign.join(', ')}.${hint}`;
  return { fields, warnings: foreign.length ? [{ code: 'front_matter_ignored', detail }] : [], end: close + 1 };
}

/** Gives nothing when there are no fields. */
export function writeFrontMatter(fields: LayerFields): string {
  if (Object.values(fields).every((value) => value === undefined)) return '';
  return `---\n${stringify(fields, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, aliasDuplicateObjects: false })}---`;
}
