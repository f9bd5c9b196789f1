// Puts the events of a stream together into the reply that the provider would have sent in one piece.
import { asJson, isJson, type Json, objectsIn, tryJson } from '../../core/json.ts';
import type { Format } from '../../core/types.ts';

/** Adds an event to the reply so far, and says whether it held any of the model's output. */
type Fold = (reply: Json, event: Json) => boolean;

function listIn(object: Json, field: string): Json[] {
  if (!Array.isArray(object[field])) object[field] = [];
  return object[field] as Json[];
}

/** An event's place in a list. Anything but a whole number from 0 counts as the first. */
const positionOf = (index: unknown) => (Number.isInteger(index) ? Math.max(0, index as number) : 0);

function itemWithIndex(list: Json[], index: unknown): Json {
  const found = list.findLast((item) => item.index === index);
  if (found) return found;
  list.push({ index });
  return list.at(-1) as Json;
}

/** The fields that have a value. One named `__proto__` would change the object that it is assigned to. */
const fieldsOf = (object: unknown) =>
  Object.entries(asJson(object)).filter(([name, value]) => value !== null && name !== '__proto__');

const assign = (object: Json, fields: unknown) => Object.assign(object, Object.fromEntries(fieldsOf(fields)));

function append(object: Json | undefined, field: string, more: unknown): void {
  if (object && typeof more === 'string')
    object[field] = (typeof object[field] === 'string' ? object[field] : '') + more;
}

/** Some servers repeat these in every chunk. */
const WHOLE_FIELDS = new Set(['role', 'id', 'type', 'name', 'format']);

function addDelta(message: Json, delta: unknown): void {
  for (const [name, value] of fieldsOf(delta)) {
    if (typeof value === 'string' && WHOLE_FIELDS.has(name)) message[name] ||= value;
    else if (typeof value === 'string') append(message, name, value);
    else if (Array.isArray(value)) for (const item of objectsIn(value)) addItem(listIn(message, name), item);
    else if (isJson(value))
      addDelta(Object.assign(message, { [name]: { ...asJson(message[name]) } })[name] as Json, value);
    else message[name] = value;
  }
}

/** Some servers number no call, or give them all one number, and only a new id tells that another has begun. */
function addItem(list: Json[], item: Json): void {
  const open = list.findLast((each) => isJson(each) && each.index === item.index);
  const isNew = !open || (item.id && open.id && item.id !== open.id) || (item.index === undefined && !item.function);
  if (isNew) list.push({});
  addDelta(isNew ? (list.at(-1) as Json) : open, item);
}

const openai: Fold = (reply, { choices, ...rest }) => {
  assign(reply, { ...rest, object: 'chat.completion' });
  let hasOutput = false;
  for (const { delta, index = 0, logprobs, ...fields } of objectsIn(choices)) {
    const choice = assign(itemWithIndex(listIn(reply, 'choices'), index), fields);
    choice.message = { role: 'assistant', content: null, ...asJson(choice.message) };
    addDelta(choice.message as Json, delta);
    addDelta(choice, { logprobs: logprobs ?? null });
    hasOutput ||= fieldsOf(delta).some(([name, value]) => name !== 'role' && value);
  }
  return hasOutput;
};

/** The last event holds the whole reply. The others matter when the stream stops before it. */
const openaiResponses: Fold = (reply, { type, response, item, part, delta, output_index, content_index }) => {
  const output = listIn(reply, 'output');
  const at = Math.min(positionOf(output_index), output.length);
  const open = isJson(output[at]) ? output[at] : undefined;
  if (isJson(response))
    assign(reply, { ...response, output: objectsIn(response.output).length ? response.output : output });
  else if (isJson(item)) output[at] = item;
  else if (open && type === 'response.content_part.added') listIn(open, 'content').push(asJson(part));
  else if (open && type === 'response.output_text.delta')
    append(objectsIn(open.content)[positionOf(content_index)], 'text', delta);
  else if (type === 'response.function_call_arguments.delta') append(open, 'arguments', delta);
  return delta !== undefined;
};

const anthropic: Fold = (reply, { type, message, content_block, delta, usage, index }) => {
  if (type === 'message_start') assign(reply, message);
  if (type === 'message_delta') assign(reply, { ...asJson(delta), usage: assign({ ...asJson(reply.usage) }, usage) });
  if (type === 'content_block_start') listIn(reply, 'content').push(asJson(content_block));
  const block = objectsIn(reply.content)[positionOf(index)];
  if (block && type === 'content_block_stop' && typeof block.input === 'string')
    block.input = tryJson(block.input || '{}') ?? block.input;
  if (!block || type !== 'content_block_delta') return false;
  const { type: _, partial_json, citation, ...texts } = asJson(delta);
  append(block, 'input', partial_json);
  if (citation) listIn(block, 'citations').push(asJson(citation));
  addDelta(block, texts);
  return true;
};

const gemini: Fold = (reply, { candidates, ...rest }) => {
  assign(reply, rest);
  let hasOutput = false;
  for (const { content, index = 0, ...fields } of objectsIn(candidates)) {
    const candidate = assign(itemWithIndex(listIn(reply, 'candidates'), index), fields);
    candidate.content = { role: 'model', ...asJson(candidate.content) };
    const parts = listIn(candidate.content as Json, 'parts');
    for (const part of objectsIn(asJson(content).parts)) {
      const last = parts.at(-1);
      const continues = last && 'text' in last && 'text' in part && last.thought === part.thought;
      if (continues) addDelta(last, part);
      else parts.push(part);
      hasOutput = true;
    }
  }
  return hasOutput;
};

export const FOLDS: Record<Format, Fold> = { openai, 'openai-responses': openaiResponses, anthropic, gemini };
