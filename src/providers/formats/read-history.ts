import { ForewordError } from '../../core/errors.ts';
import { BLOCK_TAGS } from '../../core/escape.ts';
import { type Json, withField } from '../../core/json.ts';
import { digestOf } from '../../core/turn/measure.ts';
import { fence } from '../../core/turn/tags.ts';
import type { MessageOutline } from '../../core/turn/types.ts';
import type { Tokenizer } from '../../core/types.ts';
import type { Contents, FormatAdapter, MessageFacts, SystemSource, TextEdit } from './adapter.ts';
import { editText, extractBlock } from './content.ts';
import { refuse } from './fields.ts';
import { boundOf, measureMessage } from './measure-message.ts';
import { escapeDescriptions } from './read-tools.ts';

const MAX_MESSAGES = 50_000;

/** An edit copies its text, and an isolate has no memory for a copy of the largest request. No window holds this many. */
const MAX_EDITED_CHARS = 12_000_000;

/** The two edits for the messages of one request. `field` names their list, and `onEscape` is called for each escape. */
function createEditors(field: string, onEscape: () => void): Record<'plain' | 'fenced', TextEdit> {
  let chars = 0;
  function count(text: string): string {
    chars += text.length;
    if (chars <= MAX_EDITED_CHARS) return text;
    const what = "untrusted results and texts that hold one of Foreword's tags";
    throw new ForewordError('too_large', `request.${field}: Send at most ${MAX_EDITED_CHARS} characters of ${what}.`);
  }
  function plain(text: string): string {
    if (!BLOCK_TAGS.foundIn(text)) return text;
    onEscape();
    return BLOCK_TAGS.escape(count(text));
  }
  return {
    plain: { apply: plain, fences: false, onEscape },
    fenced: { apply: (text) => fence(count(text), onEscape), fences: true, onEscape },
  };
}

export interface HistoryOptions {
  untrustedTools?: readonly string[];
  /** Whether text with this digest, standing where a turn block would, is taken to be one. */
  mayBeIssued(digest: string): boolean;
  /** The last user message carries on the current turn and opens none. */
  continues?: boolean;
  /** Gives the messages and tools an upper bound for a size and no digest. */
  boundsOnly?: boolean;
}

interface Entry {
  message: Json;
  role: MessageFacts['role'];
  outline: MessageOutline;
  /** The position of the earliest call that this message answers. */
  needs: number;
}

function check(message: Json, field: string, { content }: FormatAdapter, { role }: MessageFacts): void {
  const value = message[content.field];
  if (role !== 'user' || Array.isArray(value) || (typeof value === 'string' && content.field === 'content')) return;
  refuse(
    `${field}.${content.field}`,
    content.field === 'content' ? 'Give text or a list of parts' : 'Give a list of parts',
  );
}

/** Gives each message that opens a turn the hash of the history through it. */
function nameTurns(entries: Entry[], { hidden }: Contents, { continues, boundsOnly }: HistoryOptions): void {
  const last = entries.findLastIndex(({ role }) => role === 'user');
  const isNew = !entries.slice(last + 1).some(({ role }) => role === 'model');
  let history = hidden?.after ?? '';
  for (const [position, { role, outline }] of entries.entries()) {
    history += outline.digest;
    if (role !== 'user' || (continues && position === last)) continue;
    if (!boundsOnly) history = digestOf(history);
    if (!hidden || (position === last && isNew)) outline.turn = history;
  }
}

function markStarts(entries: Entry[]): void {
  let needed = entries.length;
  for (const [back, { outline, needs }] of entries.toReversed().entries()) {
    needed = Math.min(needed, needs);
    if (outline.turn !== undefined && needed >= entries.length - 1 - back) outline.startable = true;
  }
}

/** The caller's messages without our blocks and with everyone else's text made safe, and their outlines. */
export function readHistory(
  contents: Contents,
  adapter: FormatAdapter,
  model: string,
  options: HistoryOptions,
  tokenizer: Tokenizer,
) {
  const { field, messages, hidden } = contents;
  if (messages.length === 0 && !hidden && !contents.templated) refuse(field, 'Give a list with at least one message');
  if (messages.length > MAX_MESSAGES) {
    throw new ForewordError('too_large', `request.${field}: Send at most ${MAX_MESSAGES} messages.`);
  }
  const shape = adapter.content;
  const escaped = new Set<string>();
  let place = '';
  const { plain, fenced } = createEditors(field, () => escaped.add(place));
  const untrusted = new Set<unknown>(options.untrustedTools);
  const calls = new Map<unknown, { name: unknown; position: number }>();
  const editFor = (id: unknown, name?: unknown) => {
    const called = calls.get(id)?.name;
    // A result whose call is not shown could be from any tool.
    const unknown = (called ?? name) === undefined && untrusted.size > 0;
    return unknown || untrusted.has(called) || untrusted.has(name) ? fenced : plain;
  };
  const system: SystemSource[] = [];
  const declared: { tool: Json; late: boolean }[] = [];
  let late = Boolean(hidden?.precedes);
  const entries: Entry[] = [];
  for (const [index, given] of messages.entries()) {
    const facts = adapter.describe(given);
    const { role } = facts;
    place = `${field}.${index}`;
    if (role === 'system') {
      const message = escapeDescriptions(given);
      if (message !== given) escaped.add(place);
      for (const tool of adapter.describe(message).declares ?? []) declared.push({ tool, late });
      system.push({ field: place, message, place: { index, before: entries.length, late, refused: false } });
      continue;
    }
    late ||= role === 'user';
    if (field === 'messages' && typeof given.role !== 'string') refuse(`${place}.role`, 'Give a role');
    check(given, place, adapter, facts);
    const found = role === 'user' ? extractBlock(given, shape) : undefined;
    const carried = found && digestOf(found.block);
    const stripped = carried && options.mayBeIssued(carried) ? found.message : given;
    const position = entries.length;
    let needs = position;
    for (const id of facts.answers ?? []) needs = Math.min(needs, calls.get(id)?.position ?? position - 1);
    let message = adapter.editResults(stripped, editFor, plain);
    // Where a result is the whole message, its text has been dealt with.
    if (role !== 'tool') {
      message = withField(message, shape.field, editText(message[shape.field], shape, plain));
    }
    for (const { id, name } of facts.calls ?? []) calls.set(id, { name, position });
    const { digest, tokens, chars } = options.boundsOnly ? boundOf(message) : measureMessage(message, shape, tokenizer);
    const outline: MessageOutline = { digest, tokens, chars, index };
    if (stripped !== given) outline.carried = carried;
    if (facts.signed) outline.signed = true;
    entries.push({ message, role, outline, needs });
  }
  for (const { message, place } of system) {
    if (!place?.late) continue;
    const [previous, next] = [entries[place.before - 1], entries[place.before]];
    place.refused = !adapter.takesLateSystem(model, message, previous?.message, next?.message);
  }
  nameTurns(entries, contents, options);
  markStarts(entries);
  return {
    messages: entries.map(({ message }) => message),
    outlines: entries.map(({ outline }) => outline),
    system,
    declared,
    escaped: [...escaped],
  };
}
