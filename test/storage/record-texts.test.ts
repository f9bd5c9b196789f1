import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readText, writeText } from '../../src/storage/records/texts.ts';
import { seededRandom } from '../support/random.ts';

const MAX_ROW_BYTES = 2_000_000;

/** The table `pieces`, for its two statements. Like SQLite, it keeps text as UTF-8. */
function createTable() {
  const rows = new Map();
  const table = {
    chars: 0,
    exec(statement, holder, digest, isList, body) {
      const key = `${holder} ${digest}`;
      if (statement.startsWith('select')) return { one: () => rows.get(key) };
      if (rows.has(key)) return { rowsWritten: 0 };
      expect(Buffer.byteLength(body)).toBeLessThan(MAX_ROW_BYTES);
      rows.set(key, { isList, body: Buffer.from(body).toString() });
      table.chars += key.length + body.length;
      return { rowsWritten: 1 };
    },
  };
  return table;
}

const stretch = fc
  .tuple(fc.oneof(fc.string({ unit: 'binary' }), fc.constant(',{"')), fc.constantFrom(1, 1, 40, 400))
  .map(([text, times]) => text.repeat(times));
const texts = fc.array(stretch, { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));

test('any texts come back as they were written, whatever they share', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(texts, fc.boolean()), { minLength: 1, maxLength: 3 }), (written) => {
      const table = createTable();
      const all = written.flatMap(([text, repeats]) => [text, text + written[0][0]].map((each) => [each, repeats]));
      const digests = all.map(([text, repeats]) => writeText(table, 'h', text, { repeats }));
      return digests.every((digest, at) => readText(table, 'h', digest) === all[at][0]);
    }),
  );
});

test.each([true, false])('a text longer than a row comes back whole (repeats: %s)', (repeats) => {
  const table = createTable();
  const text = `a${'😀'.repeat(300_000)}${'東'.repeat(900_000)}`;
  expect(readText(table, 'h', writeText(table, 'h', text, { repeats })) === text).toBe(true);
});

test('a history that gains a turn and is trimmed at its start adds under a twentieth of its length', () => {
  const TURNS = 20;
  fc.assert(
    fc.property(fc.integer(), fc.constantFrom(40, 200, 1000), fc.integer({ min: 1, max: 9 }), (seed, most, trimmed) => {
      const random = seededRandom(seed);
      const message = () => ({ role: 'user', content: `${random()}`.padEnd(random() * most, 'x') });
      const messages = Array.from({ length: 1500 }, message);
      const table = createTable();
      writeText(table, 'h', JSON.stringify({ messages }));
      const first = table.chars;
      for (let turn = 0; turn < TURNS; turn++) {
        messages.splice(0, trimmed);
        messages.push(message(), message());
        writeText(table, 'h', JSON.stringify({ messages }));
      }
      expect((table.chars - first) / TURNS / first).toBeLessThan(0.05);
    }),
    { numRuns: 15 },
  );
});
