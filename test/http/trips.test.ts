// What a caller waits for from D1, and what a session writes. bench/distance.bench.ts times the same with delays.
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { beforeAll, expect, test } from 'vitest';
import { setUpHosted } from '../support/hosted.ts';

const hosted = setUpHosted();
const request = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Hi' }] };
const keys = {};
const brief = (text) => ({ blocks: { instructions: text } });

beforeAll(async () => {
  const { ok, save, newKey } = hosted.foreword;
  const layers = {
    'project-type/store': brief('TYPE'),
    'project/shop': { type: 'store', config: { model: 'openai:gpt-4o' }, ...brief('PINNED') },
    'tenant/acme': { project: 'shop', ...brief('TENANT') },
    'locale/pt': brief('LANGUAGE'),
    'locale/pt-br': brief('REGION'),
    'surface/chat': brief('ANY CHAT'),
    'agent/billing': { project: 'shop', ...brief('AGENT') },
    'chat/Seven': brief('CHAT'),
  };
  const { revision } = await ok('POST', '/v1/changes', { note: 'test', layers });
  await ok('PUT', '/v1/projects/shop/labels/live', { revision, note: 'test' });
  await save('project/shop', { ...layers['project/shop'], ...brief('UNRELEASED') });
  await ok('PUT', '/v1/providers/local', { format: 'openai', base_url: `${hosted.model.url}/v1` });
  keys.app = await newKey({ defaults: { project: 'shop', locale: 'pt-BR', surface: 'chat:slack' } });
  keys.tenant = await newKey({ projects: ['shop'], tenant: 'acme', defaults: { project: 'shop' } });
  keys.chat = await newKey({ role: 'chat', defaults: { project: 'shop', agent: 'billing' } });
  await ok('PUT', '/v1/sessions/open', {}, { key: keys.app });
});

const readsOf = async () => (await hosted.foreword.operations()).filter((operation) => /^d1 select/.test(operation));

/** After a save and this long, nothing that the isolate knows of keys, the head or versions is of use. */
async function forget() {
  await hosted.foreword.save('chat/other', brief(String(Math.random())));
  await hosted.foreword.advance(600_000);
  await readsOf();
}

const complete = (headers = {}, key = keys.app, fields = {}) =>
  hosted.foreword.ok('POST', '/openai/v1/chat/completions', { ...request, ...fields }, { key, headers });
const inSession = (id) => ({ 'x-foreword-session': id });
const asApp = (method, path, body?) => hosted.foreword.ok(method, path, body, { key: keys.app });

test.each([
  ['a resolve', () => asApp('GET', '/v1/resolve?chat=Seven'), ['TYPE', 'LANGUAGE', 'REGION', 'ANY CHAT', 'CHAT']],
  ['a resolve by POST', () => asApp('POST', '/v1/resolve', { agent: 'Billing', cards: true }), ['AGENT']],
  ["the root key's resolve", () => hosted.foreword.ok('GET', '/v1/resolve?project=shop&tenant=acme'), ['TENANT']],
  [
    'an assembly',
    () => asApp('POST', '/v1/assemble', { format: 'openai', request, select: { chat: 'Seven' } }),
    ['CHAT'],
  ],
  ['a gateway call', () => complete({ 'x-foreword-select': '{"agent":"billing"}' }), ['TYPE', 'AGENT']],
  ["a chat key's call", () => complete({ 'x-foreword-project': 'other' }, keys.chat), ['AGENT']],
  ['a call to a named provider', () => complete({}, keys.app, { model: 'local:small' }), []],
  ['opening a session in the gateway', () => complete({ ...inSession('new'), 'x-foreword-user': 'ada' }), ['TYPE']],
  ["opening a tenant's session", () => complete(inSession('new'), keys.tenant), ['TENANT']],
  ['opening a session by PUT', () => asApp('PUT', '/v1/sessions/put', { chat: 'Seven' }), ['CHAT']],
  ['resuming a session', () => complete(inSession('open')), []],
  ['a hosted turn', () => asApp('POST', '/v1/sessions/open/messages', { text: 'Hi' }), []],
])('%s reads D1 once', async (_, work, texts) => {
  await forget();
  const seen = JSON.stringify([await work(), hosted.model.last()?.body]);
  expect(await readsOf()).toHaveLength(1);
  for (const text of ['PINNED', ...texts]) expect(seen).toContain(text);
});

test('a warm isolate reads once for a new session or chat, and not at all for a turn', async () => {
  await hosted.foreword.stopClock();
  await complete(inSession('open'));
  for (const [headers, reads] of [
    [inSession('warm'), 1],
    [inSession('warm'), 0],
    [{ 'x-foreword-chat': 'unmet' }, 1],
  ]) {
    await readsOf();
    await complete(headers);
    expect(await readsOf()).toHaveLength(reads);
  }
});

test('a key that another isolate revoked is refused, in one trip and however slow its upload', async () => {
  const { d1, advance, newKey, call, url, restart } = hosted.foreword;
  await restart();
  const [first, second] = [await newKey({ name: 'revoked' }), await newKey({ name: 'revoked' })];
  for (const key of [first, second]) expect((await call('GET', '/v1/resolve', undefined, { key })).status).toBe(200);
  await d1(`delete from keys where "grant" ->> 'name' = 'revoked'`);
  await advance(5000);
  const headers = { authorization: `Bearer ${first}`, 'content-length': '2' };
  const upload = httpRequest(`${url}/v1/resolve`, { method: 'POST', headers });
  upload.write('{');
  setTimeout(() => upload.end('}'), 700);
  expect((await once(upload, 'response'))[0].statusCode).toBe(401);

  await readsOf();
  expect((await call('POST', '/v1/sessions/open/turns', { format: 'openai', request }, { key: second })).status).toBe(
    401,
  );
  expect(await readsOf()).toHaveLength(1);
});

test('many sessions reach the index in few writes, and are listed at once', async () => {
  await hosted.foreword.restart();
  await hosted.foreword.ok('GET', '/v1/sessions');
  await hosted.foreword.faults({ d1: 'hung', only: 'insert into "sessions"' });
  await readsOf();
  await Promise.all(Array.from({ length: 80 }, (_, at) => hosted.foreword.ok('PUT', `/v1/sessions/many-${at}`, {})));
  await hosted.foreword.faults({});
  expect((await hosted.foreword.ok('GET', '/v1/sessions?search=many')).sessions).toHaveLength(80);
  const writes = (await hosted.foreword.operations()).filter((operation) =>
    operation.includes('insert into "sessions"'),
  );
  expect(writes.length).toBeLessThanOrEqual(32);
});

test('under FOREWORD_OPEN_FROM_REPLICA an open needs no primary, and sees a save within five seconds', async () => {
  const { ok, d1, advance, restart, stopClock, faults } = hosted.foreword;
  await restart({ FOREWORD_OPEN_FROM_REPLICA: 'true' });
  await stopClock();
  await faults({ primary: 'down' });
  const open = async (id) => JSON.stringify(await asApp('PUT', `/v1/sessions/${id}`, {}));
  expect(await open('r1')).toContain('PINNED');
  // As if another isolate had moved the label.
  await d1('update project_labels set revision = revision + 1');
  await d1(
    "insert into label_moves (name, version, action, note, author, created_at) values ('x', 1, 'move', '', '', 0)",
  );
  expect(await open('r2')).toContain('PINNED');
  await advance(5000);
  expect(await open('r3')).toContain('UNRELEASED');

  await restart();
  await faults({ primary: 'down' });
  expect((await hosted.foreword.call('PUT', '/v1/sessions/r4', {})).status).toBe(503);
  await ok('PUT', '/v1/sessions/open', {}, { key: keys.app });
});
