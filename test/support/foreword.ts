import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../scripts/build/sources.js';
import { startLocalServer } from '../../src/cli/local-server.ts';

export const ADMIN_KEY = 'root-key-for-tests';

/** Calls the API at `url()`. An object is sent as JSON and a string as it is; `key: null` sends no key. */
export function apiAt(url, adminKey = ADMIN_KEY) {
  async function call(method, path, body?, { key = adminKey, headers = {}, signal = undefined } = {}) {
    const response = await fetch(url() + path, {
      method,
      signal,
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : text };
  }
  /** Like `call`, but gives the body alone and throws unless the status is 2xx. */
  async function ok(method, path, body?, options?) {
    const reply = await call(method, path, body, options);
    if (reply.status >= 300) throw new Error(`${method} ${path} answered ${reply.status}: ${reply.text}`);
    return reply.body;
  }
  return {
    call,
    ok,
    save: (id, layer = {}) => ok('PUT', `/v1/layers/${id}`, { note: 'test', ...layer }),
    newKey: async (fields) => (await ok('POST', '/v1/keys', { name: 'test', role: 'caller', ...fields })).key,
  };
}

/** Starts the Worker on workerd with empty storage. `test/support/worker.ts` has the controls. */
export async function startForeword(settings = {}, state = mkdtempSync(join(tmpdir(), 'foreword-'))) {
  const logs = [];
  const start = (port, more) =>
    startLocalServer({
      root,
      state,
      port,
      bundle: join(root, 'dist/test-worker'),
      settings: { FOREWORD_ADMIN_KEY: ADMIN_KEY, FOREWORD_SECRET_KEY: 'secret-for-tests', ...settings, ...more },
      onOutput(stdout, stderr) {
        for (const stream of [stdout, stderr]) stream.on('data', (chunk) => logs.push(String(chunk)));
        if (settings.FOREWORD_DEBUG) stderr.pipe(process.stderr);
      },
    });
  let server = await start(0, {});
  const { url } = server;
  async function kill() {
    await server?.miniflare.dispose();
    server = undefined;
  }
  const api = apiAt(() => url);
  const control = (name, value = {}) => api.ok('POST', `/__test/${name}`, JSON.stringify(value));
  return {
    ...api,
    url,
    state,
    logs: () => logs.join(''),
    /**
     * `d1` and `kv` may be `down`, `hung` or `flaky` (by `seed`); `d1` also `lagging`, `kv` also `empty` or `stale`;
     * `objects` and D1's `primary` may be `down`. `only` limits a failure to the operations that hold that text. `{}` mends all.
     */
    faults: (faults) => control('faults', faults),
    /** Moves the Worker's clock on, and gives its time. Alarms keep real time, so ring them with `object`. */
    advance: (ms) => control('advance', ms),
    /** From now on only `advance` moves the clock, and with it every timeout of a second or more. */
    stopClock: () => control('stopClock'),
    /** The D1 and KV operations since the last call. */
    operations: () => control('operations'),
    d1: (sql) => control('d1', sql),
    kvKeys: () => control('kvKeys'),
    cron: () => control('cron'),
    /** `action` is `ring` (run the alarm), `reset`, `query`, `documents` or `migrate`. */
    object: (binding, name, action, sql?) => control('object', { binding, name, action, sql }),
    /** Kills workerd and starts a new one on the same storage and port, with a true clock and no faults. */
    async restart(moreSettings = {}) {
      await kill();
      server = await start(Number(new URL(url).port), moreSettings);
    },
    /** Like `stop`, but leaves the state folder. */
    kill,
    async stop() {
      await kill();
      rmSync(state, { recursive: true, force: true });
    },
  };
}
