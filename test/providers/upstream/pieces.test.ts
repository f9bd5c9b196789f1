import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createConcealer } from '../../../src/providers/upstream/conceal.ts';
import { createFramer, dataOf } from '../../../src/providers/upstream/frames.ts';
import { createRedactor } from '../../../src/providers/upstream/redact.ts';
import { createWatcher } from '../../../src/providers/upstream/watch.ts';

/** A text cut at the given places. */
function cut(text, places) {
  const ends = [...places.map((place) => place % (text.length + 1)), text.length].sort((a, b) => a - b);
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

const places = fc.array(fc.nat(), { maxLength: 30, size: 'max' });
const data = fc.array(fc.stringMatching(/^[a-z{}":]{1,30}$/));

it('finds the same events wherever the chunks end, with any line ending', () => {
  fc.assert(
    fc.property(data, fc.constantFrom('\n', '\r\n', '\r'), places, (items, eol, at) => {
      const text = items.map((item) => `event: a${eol}data: ${item}${eol}${eol}`).join('');
      const framer = createFramer(true, 1000);
      const pieces = cut(text, at).flatMap(framer.push);
      expect(pieces.map((piece) => dataOf(piece.text))).toEqual(items);
      expect(framer.end().text).toBe('');
    }),
  );
});

it('gives back every character, and never holds more than its limit', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r'), maxLength: 100, size: 'max' });
  fc.assert(
    fc.property(texts, places, fc.boolean(), fc.nat(10), (text, at, isEventStream, most) => {
      const framer = createFramer(isEventStream, most);
      let given = 0;
      let back = '';
      for (const chunk of cut(text, at)) {
        given += chunk.length;
        for (const piece of framer.push(chunk)) back += piece.text;
        expect(given - back.length).toBeLessThanOrEqual(most);
      }
      expect(back + framer.end().text).toBe(text);
    }),
  );
});

it('redacts a key wherever the chunks cut it', () => {
  const key = 'sk-sk-1/23';
  const texts = fc.array(fc.constantFrom(key, 'sk-', 's', '1/23', ' ', 'sk-sk-1\\/23')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, places, (text, at) => {
      const redact = createRedactor(key);
      const sent = cut(text, at).map((piece) => redact(piece, false));
      expect(sent.join('') + redact('', true)).toBe(text.replaceAll(/sk-sk-1\\?\/23/g, '[redacted]'));
    }),
  );
});

const numRuns = Number(process.env.PROPERTY_RUNS ?? 500);
const words = (text) => fc.constantFrom(...text.split(' '));
const field = words(
  'type usage usageMetadata choices candidates response message error code finish_reason promptFeedback input instructions ' +
    'prompt_tokens prompt_tokens_details input_tokens cache_read_input_tokens output_tokens promptTokenCount toString __proto__',
);
/** JSON in which the fields that a watcher reads hold anything at all. */
const { reply } = fc.letrec((tie) => ({
  reply: fc.array(fc.tuple(field, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 7, -1, 0.5, 1e300, '', '7', 'error', 'message_stop', 'response.failed'),
    tie('reply'),
    fc.array(tie('value'), { maxLength: 2 }),
  ),
}));
const scrap = fc.oneof(
  { weight: 3, arbitrary: reply.map((value) => `data: ${JSON.stringify(value)}\n\n`) },
  reply.map((value) => JSON.stringify(value)),
  fc.constantFrom('data: [DONE]\n\n', 'data:', ': ping', '\r', '\n', '\ufeff', '"usage"', '{', '}', '\ud83d'),
);
const body = fc.array(scrap, { maxLength: 5 }).map((scraps) => scraps.join(''));
const watched = fc.record({
  endpoint: fc.record({
    format: words('openai openai-responses anthropic gemini'),
    provider: words('openai anthropic gemini'),
  }),
  status: fc.constantFrom(200, 200, 400),
  isEventStream: fc.boolean(),
  expectsUsage: fc.boolean(),
});

function watch(options, chunks, most) {
  const [framer, { seen, pass }] = [createFramer(options.isEventStream, most), createWatcher(options)];
  return { sent: [...chunks.flatMap(framer.push), framer.end()].map(pass).join(''), seen };
}

it('passes any reply on unchanged, and reads only whole counts from it, however little of it is held', () => {
  const property = fc.property(watched, body, places, fc.constantFrom(5, 100_000), (options, text, at, most) => {
    const { sent, seen } = watch(options, cut(text, at), most);
    expect([sent, seen.chars]).toEqual([text, text.length]);
    expect(Object.values(seen.usage ?? {}).filter((count) => !Number.isSafeInteger(count) || count < 0)).toEqual([]);
  });
  fc.assert(property, { numRuns });
});

it('reads the same from any reply for a chat key, wherever the chunks end', () => {
  const concealer = createConcealer({}, {}, 'A prompt that the caller must never see.');
  const property = fc.property(watched, body, places, (options, text, at) => {
    const read = (chunks) => watch({ ...options, concealer, dropsUsageChunk: true }, chunks, 100_000).seen;
    expect(read(cut(text, at))).toEqual(read([text]));
  });
  const options = { endpoint: { format: 'openai', provider: 'openai' }, status: 200, isEventStream: false };
  fc.assert(property, { numRuns, examples: [[options, '{"type":{"toString":1}}', []]] });
});
