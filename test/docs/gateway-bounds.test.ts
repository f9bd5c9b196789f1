import { expect, test } from 'vitest';
import { setUpGateway } from '../support/gateway.ts';
import { gate } from '../support/hosted.ts';

const gateway = setUpGateway({ FOREWORD_ANTHROPIC_API_KEY: 'q7'.repeat(4), FOREWORD_GEMINI_API_KEY: 'q7q7q7q' });
const MIB = 1024 * 1024;

async function asChatKey(step, options = {}) {
  gateway.model.script(step);
  return gateway.read('openai', {
    key: await gateway.foreword.newKey({ role: 'chat', defaults: { project: 'support' } }),
    ...options,
  });
}

const reply = (length, frame = (json) => json) => {
  const around = (content) => frame(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }] }));
  return around('z'.repeat(length - around('').length));
};

/** Each function says whether n of the thing still pass. */
test.each([
  ['characters of a reply to a chat key', 8 * MIB, async (n) => (await asChatKey({ body: reply(n) })) === reply(n)],
  [
    'letters of the prompt in an error that a chat key is shown',
    11,
    async (n) => {
      const message = `0${'marmaladezeppelin'.slice(0, n)}0`;
      return (await asChatKey({ status: 400, body: { error: { message } } })).includes(message);
    },
  ],
  [
    'characters of a plain reply after which a break still gets 502',
    MIB,
    async (n) => {
      gateway.model.script({
        raw(response) {
          response.writeHead(200, { 'content-type': 'application/json', 'content-length': 2 * MIB });
          response.write(reply(2 * MIB).slice(0, n), () => response.socket.end());
        },
      });
      const response = await gateway.send('openai');
      expect(await response.text()).toContain('upstream_failed');
      return response.status === 502;
    },
  ],
  [
    "characters of a provider's key that is taken for a placeholder",
    7,
    async (n) => {
      const key = 'q7'.repeat(4).slice(0, n);
      gateway.model.script(`It is ${key}.`);
      return (await gateway.read(n === 7 ? 'gemini' : 'anthropic')).includes(key);
    },
  ],
])('%s: %i pass, and one more does not', async (_, most, passes) => {
  expect([await passes(most), await passes(most + 1)]).toEqual([true, false]);
});

test('an event of 8 Mi characters reaches a chat key, and one that is a read of 32 KiB longer does not', async () => {
  async function passes(n) {
    const event = reply(n, (json) => `data: ${json}\n\n`);
    const raw = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(event);
    return (await asChatKey({ raw }, { stream: true })).includes('zzz');
  }
  expect([await passes(8 * MIB), await passes(8 * MIB + 32 * 1024 + 1)]).toEqual([true, false]);
});

test('an isolate holds 24 MiB of bodies, with 16 bytes for each value of a large one, and not a byte more', async () => {
  // It holds seven values.
  const request = JSON.stringify({ model: 'gpt-4o', messages: [{ role: 'user', content: 'Hi' }], n: 1 });
  // One key may not take it all.
  const send = async (bytes) =>
    gateway.foreword.call('POST', '/openai/v1/chat/completions', request.padEnd(bytes), {
      key: await gateway.foreword.newKey({}),
    });
  const answer = gate();
  gateway.model.always({ wait: answer.opened });
  const held = [];
  for (const bytes of [12 * MIB, 12 * MIB - 2 * 7 * 16 - 1000]) {
    held.push(send(bytes));
    await expect.poll(() => gateway.model.requests.length).toBe(held.length);
  }
  const resolve = (bytes) => gateway.foreword.call('POST', '/v1/resolve', '{}'.padEnd(bytes));
  const [below, above] = [await resolve(1000), await resolve(1001)];
  answer.open();
  await Promise.all(held);
  expect([below.status, above.status, above.headers.get('retry-after')]).toEqual([200, 503, '1']);
});
