import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMerger } from '../../../src/providers/upstream/merge-deltas.ts';
import { ReplyCopy } from '../../../src/providers/upstream/reply-copy.ts';
import { MOCK_FORMATS } from '../../support/mock-model-formats.ts';

function streamOf(format, chunks, calls = []) {
  const usage = { input: 9, cached: 0, cacheWritten: 0, output: 3 };
  const events = MOCK_FORMATS[format].events({ text: chunks.join(''), chunks, calls, usage, model: 'm', sent: {} });
  return events
    .map(
      ({ event, data }) =>
        `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`,
    )
    .join('');
}

function replyIn(format, stream) {
  const copy = new ReplyCopy(format, () => 0);
  copy.begin(200, true);
  copy.push(stream);
  return copy.end();
}

test.each(Object.keys(MOCK_FORMATS))(
  'a merged %s stream holds the same reply, however it is cut and flushed',
  (format) => {
    const calls = [{ id: 'call_1', name: 'track', args: { text: 'a' } }];
    const steps = fc.array(fc.tuple(fc.integer({ min: 1, max: 400 }), fc.boolean()));
    fc.assert(
      fc.property(fc.array(fc.string({ unit: 'grapheme', minLength: 1 }), { minLength: 1 }), steps, (chunks, cuts) => {
        const stream = streamOf(format, chunks, calls);
        const merger = createMerger(format);
        let [at, merged] = [0, ''];
        for (const [length, flushes] of cuts) {
          merged += merger.push(stream.slice(at, at + length)) + (flushes ? merger.flush() : '');
          at += length;
        }
        merged += merger.push(stream.slice(at)) + merger.end();
        expect(replyIn(format, merged)).toEqual(replyIn(format, stream));
      }),
    );
  },
);

test.each(['openai', 'openai-responses', 'anthropic'])(
  'a thousand pieces of %s that come at once become one',
  (format) => {
    const count = (chunks) => createMerger(format).push(streamOf(format, chunks)).split('\n\n').length;
    expect(count(Array(1000).fill('word '))).toBe(count(['word ']));
  },
);
