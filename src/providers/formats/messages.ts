// Reads the requests and replies of every format as plain messages. It refuses nothing: what it does not know is `other`.
import { asJson, isJson, type Json, objectsIn, tryJson } from '../../core/json.ts';
import type { Message, Part } from '../../core/messages.ts';
import type { Format } from '../../core/types.ts';
import { ADAPTERS } from './adapters.ts';

const stringOf = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

const said = (type: 'text' | 'reasoning', content: unknown): Part[] =>
  typeof content === 'string' && content ? [{ type, content }] : [];

function call(id: unknown, name: unknown, input: unknown): Part {
  const parsed = typeof input === 'string' ? (tryJson(input || '{}') ?? input) : (input ?? {});
  return { type: 'tool_call', id: stringOf(id ?? name), name: stringOf(name), arguments: parsed };
}

function result(id: unknown, output: unknown): Part {
  const textOf = (part: Json) => stringOf(part.text ?? `[${stringOf(part.type)}]`);
  const response = Array.isArray(output) ? objectsIn(output).map(textOf).join('\n') : stringOf(output);
  return { type: 'tool_call_response', id: stringOf(id), response };
}

/** The formats' parts differ in their fields, so one function can tell them all apart. */
function readPart(part: Json): Part[] {
  if (part.type === 'tool_use') return [call(part.id, part.name, part.input)];
  if (part.type === 'tool_result') return [result(part.tool_use_id, part.content)];
  if (part.type === 'thinking') return said('reasoning', part.thinking);
  const called = part.functionCall ?? part.function_call;
  if (isJson(called)) return [call(called.name, called.name, called.args)];
  const answered = part.functionResponse ?? part.function_response;
  if (isJson(answered)) return [result(answered.name, answered.response)];
  const text = part.text ?? part.refusal;
  if (typeof text === 'string') return said(part.thought ? 'reasoning' : 'text', text);
  return [{ type: 'other', kind: stringOf(part.type ?? Object.keys(part)[0]) }];
}

const readContent = (content: unknown): Part[] =>
  typeof content === 'string' ? said('text', content) : objectsIn(content).flatMap(readPart);

function readChatMessage(message: Json): Part[] {
  const { role, content, refusal, tool_calls, function_call } = message;
  if (role === 'tool' || role === 'function') return [result(message.tool_call_id ?? message.name, content)];
  const calls = [...objectsIn(tool_calls), ...(function_call ? [{ function: function_call } as Json] : [])];
  return [
    ...said('reasoning', message.reasoning_content ?? message.reasoning),
    ...readContent(content ?? refusal),
    ...calls.map(({ id, ...kinds }) => {
      const { name, arguments: json, input } = asJson(kinds.function ?? kinds.custom);
      return call(id, name, json ?? input);
    }),
  ];
}

function readItem(item: Json): Part[] {
  const { type, call_id } = item;
  if (item.role) return readContent(item.content);
  if (type === 'reasoning') return objectsIn(item.summary).flatMap(({ text }) => said('reasoning', text));
  if (type === 'function_call' || type === 'custom_tool_call')
    return [call(call_id, item.name, item.arguments ?? item.input)];
  if (type === 'function_call_output' || type === 'custom_tool_call_output') return [result(call_id, item.output)];
  return [{ type: 'other', kind: stringOf(type ?? 'item_reference') }];
}

const FORMATS: Record<Format, { parts(message: Json): Part[]; answer(reply: Json): Json[] }> = {
  openai: { parts: readChatMessage, answer: ({ choices }) => [asJson(objectsIn(choices)[0]?.message)] },
  'openai-responses': { parts: readItem, answer: ({ output }) => objectsIn(output) },
  anthropic: { parts: ({ content }) => readContent(content), answer: (reply) => [reply] },
  gemini: {
    parts: ({ parts }) => readContent(parts),
    answer: ({ candidates }) => [asJson(objectsIn(candidates)[0]?.content)],
  },
};

/** For a request that Foreword has assembled. System text outside the list of messages comes first. */
export function requestMessages(format: Format, request: Json): Message[] {
  const adapter = ADAPTERS[format];
  const { parts } = FORMATS[format];
  const { system, messages } = adapter.read(request, '');
  const leading = system
    .map(({ message }) => readContent(message[adapter.content.field]))
    .filter(({ length }) => length);
  return [
    ...leading.map((each): Message => ({ role: 'system', parts: each })),
    ...messages.map((message): Message => {
      const { role } = adapter.describe(message);
      return { role: role === 'model' ? 'assistant' : role, parts: parts(message) };
    }),
  ];
}

/** The first choice of a whole reply. There is no message in an error. */
export function replyMessages(format: Format, reply: unknown): Message[] {
  const { parts, answer } = FORMATS[format];
  const all = answer(asJson(reply)).flatMap(parts);
  return all.length > 0 ? [{ role: 'assistant', parts: all }] : [];
}

/** Why the model stopped, in the provider's word. */
export function finishReasonIn(reply: unknown): string | undefined {
  const { choices, candidates, stop_reason, incomplete_details, status } = asJson(reply);
  const [{ finish_reason, finishReason } = {}] = objectsIn(choices ?? candidates);
  const reason = finish_reason ?? finishReason ?? stop_reason ?? asJson(incomplete_details).reason ?? status;
  return typeof reason === 'string' ? reason : undefined;
}
