// The trips to D1 that a caller waits for one after another, with D1, KV and objects each behind a delay.
import { mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMockModel } from '../test/support/mock-model.ts';
import { startMockPlatforms } from '../test/support/mock-platforms.ts';
import { MESSAGES, postHook, registerBot } from '../test/support/webhooks.ts';
import type { Finding } from './support/findings.ts';
import { bundleOf, startServer } from './support/servers.ts';

/** On Cloudflare an object is seldom in its caller's isolate. With a second copy of the code, they share no cache here either. */
async function inTwoIsolates(): Promise<string> {
  const folder = await bundleOf('bench/distance/distant-worker.ts');
  const names = readdirSync(folder);
  for (const name of names) {
    const source = join(folder, name);
    const renamed = (text) =>
      text.replace(/"\.\/([^"]+)"/g, (same, file) => (names.includes(file) ? `"./objects-${file}"` : same));
    writeFileSync(
      join(folder, `objects-${name}`),
      name.endsWith('.js') ? renamed(readFileSync(source, 'utf8')) : readFileSync(source),
    );
  }
  renameSync(join(folder, 'index.js'), join(folder, 'worker.js'));
  writeFileSync(
    join(folder, 'index.js'),
    "export { default } from './worker.js';\nexport * from './objects-index.js';\n",
  );
  return folder;
}

/** The most reads of a store that ran one after another and had ended by this time. No reply waits for a write to D1. */
function inSequence(trips, store: string, until: number): number {
  let [count, free] = [0, 0];
  const reads = trips.filter((trip) => trip.store === store && !trip.isWrite && trip.end <= until);
  for (const { start, end } of reads.sort((a, b) => a.end - b.end)) if (start >= free) [count, free] = [count + 1, end];
  return count;
}

export default async function (): Promise<Finding[]> {
  const [model, platforms, bundle] = await Promise.all([startMockModel(), startMockPlatforms(), inTwoIsolates()]);
  const state = mkdtempSync(join(tmpdir(), 'foreword-bench-'));
  const start = (more = {}) => startServer({ ...model.settings, ...platforms.settings, ...more }, { bundle, state });
  let foreword = await start();
  async function newIsolate(more?) {
    await foreword.miniflare.dispose();
    foreword = await start(more);
  }
  const findings: Finding[] = [];
  async function count(name: string, work: () => Promise<unknown>, atMost: number | undefined) {
    await foreword.ok('GET', '/trips');
    let modelCalledAt;
    model.always(() => {
      modelCalledAt ??= Date.now();
    });
    await work();
    const until = modelCalledAt ?? Date.now();
    await sleep(400);
    const trips = await foreword.ok('GET', '/trips');
    const detail = `and ${inSequence(trips, 'KV', until)} to KV, ${inSequence(trips, 'object', until)} to objects`;
    findings.push({ name: `D1 trips of ${name}`, value: inSequence(trips, 'D1', until), atMost, detail });
  }
  const first = (name, work, atMost = 1) => newIsolate().then(() => count(`${name}, in a new isolate`, work, atMost));

  try {
    const layers = {
      'project-type/store': { blocks: { brief: 'A store.' } },
      'project/shop': { type: 'store', config: { model: 'openai:gpt-4o' } },
      'tenant/acme': { project: 'shop', blocks: { instructions: 'For Acme.' } },
      'chat/seven': { blocks: { instructions: 'Be brief.' } },
    };
    await foreword.ok('POST', '/v1/changes', { note: 'Set up', layers });
    await foreword.ok('PUT', '/v1/projects/shop/labels/live', { revision: 1, note: 'Pin' });
    await foreword.ok('PUT', '/v1/providers/local', { format: 'openai', base_url: `${model.url}/v1` });
    await registerBot(foreword, 'helper', 'telegram', { select: { project: 'shop' } });
    const key = await foreword.newKey({ defaults: { project: 'shop', locale: 'pt-br' } });
    const tenantKey = await foreword.newKey({ projects: ['shop'], tenant: 'acme', defaults: { project: 'shop' } });

    const call = (method, path, body?, options = {}) => foreword.ok(method, path, body, { key, ...options });
    const request = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Hello.' }] };
    const complete =
      (headers = {}, options = {}, fields = {}) =>
      () =>
        call('POST', '/openai/v1/chat/completions', { ...request, ...fields }, { headers, ...options });
    const inSession = (id, more = {}) => ({ 'x-foreword-session': id, ...more });
    async function message(waitsForModel: boolean) {
      const before = model.requests.length;
      await postHook(foreword, 'helper', 'telegram', MESSAGES.telegram(String(before + 100), 'Hello.'));
      while (waitsForModel && model.requests.length === before) await sleep(10);
    }

    await first('a resolve with a stored key', () => call('GET', '/v1/resolve'));
    await first('a resolve by POST', () => call('POST', '/v1/resolve', { chat: 'seven' }));
    await first('a gateway call', complete());
    await first('a gateway call that opens a session', complete(inSession('a')));
    await first('a gateway call that resumes a session', complete(inSession('a')));
    await count('a turn of that session, in a warm isolate', complete(inSession('a')), 0);
    await count('a new session, in a warm isolate', complete(inSession('b')), 1);
    await count('a chat id that a warm isolate has not met', complete({ 'x-foreword-chat': 'seven' }), 1);
    await first("a tenant's key that opens a session", complete(inSession('c'), { key: tenantKey }));
    await first(
      'a user with memory',
      complete(inSession('d', { 'x-foreword-user': 'ada', 'x-foreword-select': '{"memory":true}' })),
    );
    await first('a named provider', complete({}, {}, { model: 'local:small' }));
    await first('opening a session by PUT', () => call('PUT', '/v1/sessions/e', { chat: 'seven' }));
    await first('a hosted turn', () => call('POST', '/v1/sessions/e/messages', { text: 'Hello.' }));
    await first("a webhook's acknowledgement", () => message(false));
    await sleep(1500);
    await first("a webhook's message, up to the model call", () => message(true));
    await count("a new chat's webhook up to the model call, in a warm isolate", () => message(true), 1);
    await newIsolate({ FOREWORD_OPEN_FROM_REPLICA: 'true' });
    await complete(inSession('f'))();
    await count('a new session under FOREWORD_OPEN_FROM_REPLICA, in a warm isolate', complete(inSession('g')), 0);
    return findings;
  } finally {
    await Promise.all([foreword.stop(), model.stop(), platforms.stop()]);
  }
}
