import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { ADMIN_KEY, startForeword } from '../support/foreword.ts';

const server = await startForeword();
afterAll(() => server.stop());
afterEach(() => vi.useRealTimers().restoreAllMocks());

/** A client with its defaults, whose next requests get the replies in `failures`. */
function connect(options = {}) {
  const failures = [];
  const through = async (url, init) => (failures.length ? new Response('', failures.shift()) : fetch(url, init));
  return { failures, client: createClient({ url: server.url, key: ADMIN_KEY, fetch: through, ...options }) };
}

const succeeds = (work) =>
  work.then(
    () => true,
    () => false,
  );

test.each([
  [
    'failures that a read outlasts',
    2,
    (n) => {
      const { client, failures } = connect();
      failures.push(...Array(n).fill({ status: 503, headers: { 'retry-after': '0.001' } }));
      return succeeds(client.resolve());
    },
  ],
  [
    'selections whose last good prefix is remembered',
    200,
    async (n) => {
      const { client, failures } = connect({ retries: 0 });
      for (let at = 0; at < n; at++) await client.resolve({ chat: `c${at}` });
      failures.push({ status: 503 });
      return succeeds(client.resolve({ chat: 'c0' }));
    },
  ],
  [
    'milliseconds of an outage that the last good prefix covers',
    299_999,
    async (n) => {
      vi.useFakeTimers({ toFake: ['Date'] });
      const { client, failures } = connect({ retries: 0 });
      await client.resolve();
      vi.advanceTimersByTime(n);
      failures.push({ status: 503 });
      return succeeds(client.resolve());
    },
  ],
  [
    'seconds of Retry-After that are waited out',
    5,
    async (n) => {
      const { client, failures } = connect();
      failures.push({ status: 429, headers: { 'retry-after': String(n) } });
      vi.useFakeTimers({ toFake: ['setTimeout'], shouldAdvanceTime: true });
      const outcome = succeeds(client.resolve());
      await vi.advanceTimersByTimeAsync(n * 1000);
      return outcome;
    },
  ],
])('%s: %i fit, and one more does not', async (_, most, fits) => {
  expect([await fits(most), await fits(most + 1)]).toEqual([true, false]);
});

test('an attempt is given ten seconds', async () => {
  const timeout = vi.spyOn(AbortSignal, 'timeout');
  await connect().client.resolve();
  expect(timeout.mock.calls).toEqual([[10_000]]);
});
