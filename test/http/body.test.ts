import { request } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { ADMIN_KEY, startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());

const MIB = 1024 * 1024;
const turn = (more) => `{"format":"openai","request":{"messages":[{"role":"user","content":"Hi"}],${more}}}`;

/** Declares a length and sends no body, so that the answer cannot depend on reading it. */
function declare(path, length, from = { authorization: `Bearer ${ADMIN_KEY}` }) {
  const headers = { ...from, 'content-length': length };
  const call = request(fw.url + path, { method: 'POST', headers, agent: false });
  const response = new Promise((resolve) => call.on('response', resolve).on('error', resolve));
  call.flushHeaders();
  return { call, response };
}

test.each([
  ['/v1/resolve', '{}', 4 * MIB],
  ['/v1/assemble', turn('"model":"m"'), 20 * MIB],
])('%s takes a body of its limit, and refuses one byte more unread', async (path, body, limit) => {
  expect((await fw.call('POST', path, body.padEnd(limit))).status).toBe(200);
  const { call, response } = declare(path, limit + 1);
  expect((await response).statusCode).toBe(413);
  call.destroy();
});

test('a body of no declared length is held to the limit too', async () => {
  const send = (length) =>
    fetch(`${fw.url}/v1/resolve`, {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
      body: new Blob(['{}'.padEnd(length)]).stream(),
      duplex: 'half',
    });
  expect([(await send(4 * MIB)).status, (await send(4 * MIB + 1)).status]).toEqual([200, 413]);
});

test('JSON may nest 100 deep and no more', async () => {
  const nested = (depth) =>
    fw.call('POST', '/v1/assemble', turn(`"extra":${'['.repeat(depth - 2)}${']'.repeat(depth - 2)}`));
  expect((await nested(100)).status).toBe(200);
  for (const depth of [101, 400_000]) expect((await nested(depth)).body.detail).toContain('nested');
});

test('a 64-bit integer keeps its digits', async () => {
  expect((await fw.call('POST', '/v1/assemble', turn('"seed":9007199254740993'))).text).toContain(
    '"seed":9007199254740993',
  );
});

test.each(['[1, -9007199254740993]', '{"a":\n 12345678901234567890123}', '1e400'])('so does %j', async (json) => {
  const { text } = await fw.call('POST', '/v1/assemble', turn(`"extra": ${json}`));
  expect(text).toContain(`"extra":${json.replaceAll(/\s/g, '')}`);
});

test('broken JSON is refused without being quoted, and a byte-order mark is no fault', async () => {
  const { body } = await fw.call('PUT', '/v1/bots/x', '{"credentials": xoxb-secret}');
  expect(body.code).toBe('invalid_request');
  expect(body.detail).not.toContain('xoxb');
  expect((await fw.call('POST', '/v1/resolve', '\ufeff{}')).status).toBe(200);
});

test('a second large body is refused with Retry-After while the first is in flight, and small ones go on', async () => {
  const calls = [declare('/v1/assemble', 20 * MIB), declare('/v1/assemble', 20 * MIB)];
  const refused = await Promise.race(calls.map(({ response }) => response));
  expect([refused.statusCode, refused.headers['retry-after']]).toEqual([503, '1']);
  expect((await fw.call('POST', '/v1/resolve', {})).status).toBe(200);
  for (const { call } of calls) call.destroy();
  await expect
    .poll(
      async () => (await fw.call('POST', '/v1/assemble', turn('"model":"m"').padEnd(8 * MIB)).catch(() => ({}))).status,
    )
    .toBe(200);
});

/** Starts uploads that together are one too many, and gives the others once that one has been refused. */
async function overfill(uploads) {
  const refused = await Promise.race(uploads.map((upload) => upload.response.then(() => upload)));
  expect((await refused.response).statusCode).toBe(503);
  refused.call.destroy();
  return uploads.filter((upload) => upload !== refused);
}
const resolveWith = async (bytes, key?) => (await fw.call('POST', '/v1/resolve', '{}'.padEnd(bytes), { key })).status;

test.each([
  ['one key', () => declare('/v1/resolve', 4 * MIB)],
  ['one address', () => declare('/hooks/any', 4 * MIB, { 'cf-connecting-ip': '192.0.2.1' })],
  ['callers without a key', (at) => declare('/hooks/any', 4 * MIB, { 'cf-connecting-ip': `192.0.2.${at}` })],
])('%s cannot take all the room', async (_, start) => {
  const key = await fw.newKey({});
  await fw.advance(10_000);
  const stalled = await overfill([1, 2, 3, 4, 5, 6].map(start));
  expect(await resolveWith(MIB, key)).toBe(200);
  for (const { call } of stalled) call.destroy();
});

test('an upload that stalls near its end keeps its room for ten seconds, and after that until it is needed', async () => {
  const body = turn('"model":"m"').padEnd(20 * MIB);
  async function stall() {
    await fw.advance(10_000);
    const upload = declare('/v1/assemble', body.length);
    await new Promise((resolve) => upload.call.write(body.slice(0, -1), resolve));
    return async () => {
      upload.call.end(' ');
      return (await upload.response).resume().statusCode;
    };
  }
  let finish = await stall();
  expect(await resolveWith(4 * MIB)).toBe(503);
  await fw.advance(60_000);
  expect([await resolveWith(1000), await finish()]).toEqual([200, 200]);

  finish = await stall();
  expect(await resolveWith(4 * MIB)).toBe(503);
  await fw.advance(10_000);
  expect([await resolveWith(4 * MIB), await finish()]).toEqual([200, 503]);
  expect(fw.logs()).not.toContain('internal_error');
});

test('a huge message with wide characters comes back whole, after its turn block', async () => {
  const content = `${'Some words. '.repeat(1.5 * MIB)}Isn’t it 🙂`;
  const request = { messages: [{ role: 'user', content }] };
  const { body } = await fw.call('POST', '/v1/assemble', { format: 'openai', request });
  const [block, words] = body.request.messages.at(-1).content;
  expect([block.text.startsWith('<turn-context>'), words.text === content]).toEqual([true, true]);
});
