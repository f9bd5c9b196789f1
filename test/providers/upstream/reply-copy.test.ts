import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FORMATS } from '../../../src/core/constants.ts';
import { finishReasonIn, replyMessages } from '../../../src/providers/formats/messages.ts';
import { ReplyCopy } from '../../../src/providers/upstream/reply-copy.ts';
import { MOCK_FORMATS } from '../../support/mock-model-formats.ts';

const words = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n\n', 'data: [DONE]', '"', '😀', ' '));
const cuts = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });

const answers = fc
  .record({
    chunks: fc.array(words, { maxLength: 6 }),
    args: fc.array(fc.dictionary(fc.constantFrom('a', 'b'), words, { noNullPrototype: true }), { maxLength: 3 }),
  })
  .map(({ chunks, args }) => ({
    chunks,
    text: chunks.join(''),
    calls: args.map((each, at) => ({ id: `call_${at}`, name: `tool_${at % 2}`, args: each })),
    usage: { input: 9, cached: 0, cacheWritten: 0, output: 3 },
    model: 'm',
    sent: {},
  }));

/** Cuts a text or bytes into pieces of these sizes, taken in turn. */
function piecesOf(whole, sizes) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length)
    pieces.push(whole.slice(at, at + sizes[pieces.length % sizes.length]));
  return pieces;
}

/** The mocks send a call's arguments in one event, and providers in many. */
function splitArguments({ event, data }, sizes) {
  const each = (text, make) => piecesOf(text, sizes).map((piece, at) => ({ event, data: make(piece, at) }));
  const call = data.choices?.[0]?.delta.tool_calls?.[0];
  if (call) {
    return each(call.function.arguments, (piece, at) => {
      const part = at ? { index: call.index, function: {} } : call;
      const tool_calls = [{ ...part, function: { ...part.function, arguments: piece } }];
      return { ...data, choices: [{ index: 0, delta: { tool_calls } }] };
    });
  }
  if (data.delta?.partial_json)
    return each(data.delta.partial_json, (partial_json) => ({ ...data, delta: { ...data.delta, partial_json } }));
  if (event === 'response.function_call_arguments.delta') return each(data.delta, (delta) => ({ ...data, delta }));
  return [{ event, data }];
}

const streamOf = (events, end = '\n') =>
  events
    .map(
      ({ event, data }) =>
        `${event ? `event: ${event}${end}` : ''}data: ${data === '[DONE]' ? data : JSON.stringify(data)}${end}${end}`,
    )
    .join('');

async function copyOf(format, body, sizes, type = 'text/event-stream') {
  const copy = new ReplyCopy(format, () => 0);
  copy.begin(200, type.includes('event-stream'));
  const decoder = new TextDecoder();
  for (const piece of piecesOf(new TextEncoder().encode(body), sizes))
    copy.push(decoder.decode(piece, { stream: true }));
  return copy.end();
}

test.each(FORMATS)('a stream of %s, cut anywhere, gives the messages of the whole reply', async (format) => {
  const ends = fc.constantFrom('\n', '\r\n', '\r');
  await fc.assert(
    fc.asyncProperty(answers, cuts, cuts, ends, async (answer, sizes, argumentSizes, end) => {
      const whole = MOCK_FORMATS[format].whole(answer);
      const small = argumentSizes.map((size) => 1 + (size % 9));
      const events = MOCK_FORMATS[format].events(answer).flatMap((event) => splitArguments(event, small));
      const { reply, complete } = await copyOf(format, streamOf(events, end), sizes);
      expect(replyMessages(format, reply)).toEqual(replyMessages(format, whole));
      expect([complete, finishReasonIn(reply)]).toEqual([true, finishReasonIn(whole)]);
      expect(replyMessages(format, reply)[0]?.parts.length ?? 0).toBe(answer.calls.length + Number(answer.text !== ''));
      expect((await copyOf(format, JSON.stringify(whole), sizes, 'application/json')).reply).toEqual(whole);
    }),
    { numRuns: 40 },
  );
});

test('a Responses stream that lacks its closing events gives the same messages from its deltas', async () => {
  const format = 'openai-responses';
  await fc.assert(
    fc.asyncProperty(answers, cuts, async (answer, sizes) => {
      const events = MOCK_FORMATS[format].events(answer).filter(({ event }) => !/\.(done|completed)$/.test(event));
      const { reply, complete } = await copyOf(
        format,
        streamOf(events.flatMap((each) => splitArguments(each, [3]))),
        sizes,
      );
      expect(replyMessages(format, reply)).toEqual(replyMessages(format, MOCK_FORMATS[format].whole(answer)));
      expect(complete).toBe(false);
    }),
    { numRuns: 30 },
  );
});

const NAMES =
  `__proto__ constructor prototype toString valueOf type index id delta message content content_block choices
  candidates parts text tool_calls function output output_index content_index response item part citation citations
  input partial_json logprobs usage error`.split(/\s+/);
const keys = fc.constantFrom(...NAMES);
const { odd } = fc.letrec((tie) => ({
  odd: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, 1, -1, 0.5, 1e9, '', 'x', 'length', [null], ['x'], { toString: 1 }),
    fc.array(tie('odd'), { maxLength: 2 }),
    fc.array(fc.tuple(keys, tie('odd')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

const objectsUnder = (value) =>
  typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(objectsUnder)] : [];

/** Random JSON seldom gets past the first check of a type, so these are real streams with fields replaced or added. */
function damage(events, changes) {
  const copies = JSON.parse(JSON.stringify(events));
  const objects = copies.flatMap(({ data }) => objectsUnder(data));
  for (const [at, field, value] of changes) {
    const object = objects[at % objects.length];
    const own = Object.keys(object);
    const name = typeof field === 'number' ? (own[field % own.length] ?? 0) : field;
    Object.defineProperty(object, name, { value, enumerable: true, configurable: true });
  }
  return copies;
}

const builtIns = () =>
  [Object, Object.prototype, Array.prototype, Function.prototype, Object.prototype.toString].map(Reflect.ownKeys);

test.each(FORMATS)('no events make a copy of %s throw, or change a prototype', (format) => {
  const before = builtIns();
  const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(), keys), odd), { minLength: 8, maxLength: 20 });
  fc.assert(
    fc.property(answers, changes, (answer, changed) => {
      const copy = new ReplyCopy(format, () => 0);
      copy.begin(200, true);
      copy.push(streamOf(damage(MOCK_FORMATS[format].events(answer), changed)));
      const { reply } = copy.end();
      replyMessages(format, reply);
      finishReasonIn(reply);
      const isPlain = (object) => [Object.prototype, Array.prototype].includes(Object.getPrototypeOf(object));
      return objectsUnder(reply).every(isPlain);
    }),
    { numRuns: 500 },
  );
  expect(builtIns()).toEqual(before);
});

test('an event that is nested too deeply to fold ends the copy, and not the stream', async () => {
  const deep = `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`;
  const { isCut, reply } = await copyOf('openai', `data: {"choices":[{"delta":${deep}}]}\n\n`, [100_000]);
  expect([isCut, reply]).toEqual([true, null]);
});
