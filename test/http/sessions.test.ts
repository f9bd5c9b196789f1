import { afterAll, afterEach, expect, test } from 'vitest';
import { DIALECTS, exchange, openChat, warningCodes } from '../support/dialects.ts';
import { startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());
afterEach(() => fw.faults({}));

const d = DIALECTS.openai;
const DAY = 86_400_000;
const brief = (project, text, more = {}) => fw.save(`project/${project}`, { blocks: { brief: text }, ...more });
const tables = (name) =>
  fw.object('SESSIONS', name, 'query', "select name from sqlite_master where name not like '\\_%' escape '\\'");
const listed = async (query = '', options = {}) =>
  (await fw.ok('GET', `/v1/sessions?${query}`, undefined, options)).sessions;
const ids = async (query, options) => (await listed(query, options)).map(({ id }) => id);

async function chatOn(project, selection = {}) {
  await brief(project, 'First brief.');
  return openChat(fw, 'openai', { project, ...selection });
}

test('a session keeps its prefix, its blocks and its Surface line through an edit and a restart', async () => {
  const { path, session, send } = await chatOn('airline', { surface: 'chat:telegram' });
  const first = await send(exchange(d, 'One'));
  await brief('airline', 'Second brief.');
  await fw.restart();
  const resumed = await fw.call('PUT', path, { surface: 'web' });
  expect(resumed.status).toBe(200);
  expect(resumed.body).toMatchObject({
    text: session.text,
    surface: 'chat:telegram',
    refresh: 'frozen',
    drifted: true,
  });
  const next = await send(exchange(d, 'One', 'Two'), { surface: 'web' });
  expect(next.texts[0]).toBe(first.texts[0]);
  expect(next.block).toContain('Current surface: This reply is read on web');
  expect(next.cache.extends_previous).toBe(true);
});

test('a stored prefix and stored wording outlive the release that made them', async () => {
  const { id, path, send } = await chatOn('release');
  await send(exchange(d, 'One'));
  const rewrite = (from, to) => fw.object('SESSIONS', `root/${id}`, 'documents', [from, to]);
  await rewrite('Surface: ', 'Surface: as of old, ');
  await rewrite('"turn.heading.state"', '"turn.retired"');
  await rewrite('Now: {{', 'Time of old: {{');
  await fw.object('SESSIONS', `root/${id}`, 'reset');
  const sent = await send(exchange(d, 'One', 'Two'), { context: { state: 'Ready' } });
  expect((await fw.ok('GET', path)).text).toContain('Surface: as of old, unknown');
  expect(sent.block).toMatch(/Time of old: .*\nState: Ready/);
  await brief('release', 'Second brief.');
  expect((await fw.ok('POST', `${path}/rebase`)).text).toContain('Surface: as of old, unknown');
});

test('a rebase adopts edits, and the next report names the layer and its note', async () => {
  const { path, send } = await chatOn('rebase');
  await send(exchange(d, 'One'));
  await brief('elsewhere', 'Unrelated.');
  expect((await fw.ok('GET', path)).drifted).toBe(false);
  const { revision } = await brief('rebase', 'Second brief.', { note: 'Shorter refunds' });
  expect(await fw.ok('POST', `${path}/rebase`)).toMatchObject({
    revision,
    drifted: false,
    text: expect.stringContaining('Second brief.'),
  });
  const { cache } = await send(exchange(d, 'One', 'Two'));
  expect(cache.reason).toBe('prefix_changed');
  expect(cache.detail).toContain(`project/rebase (revision ${revision}: "Shorter refunds")`);
});

test.each(['frozen', 'every-turn'])('nothing changes in the middle of a turn of a %s session', async (refresh) => {
  const { path, send } = await chatOn(`mid-${refresh}`, { refresh });
  await send([d.user('One')]);
  await brief(`mid-${refresh}`, 'Second brief.');
  if (refresh === 'frozen') await fw.ok('POST', `${path}/rebase`);
  await send([d.user('A side call')]);
  const stepped = [d.user('One'), d.call('a', 'find'), d.result('a', 'find', 'Found.')];
  const step = await send(stepped);
  expect(step.system).toContain('First brief.');
  expect(step.cache.extends_previous).toBe(true);
  expect((await send([...stepped, d.user('Two')])).system).toContain('Second brief.');
});

test("a when-idle session adopts edits after an hour's pause", async () => {
  const { send } = await chatOn('idle', { refresh: 'when-idle' });
  await brief('idle', 'Second brief.');
  for (const texts of [['One'], ['One', 'Two']]) {
    await fw.advance(59 * 60_000);
    expect((await send(exchange(d, ...texts))).system).toContain('First brief.');
  }
  await fw.advance(61 * 60_000);
  expect((await send(exchange(d, 'One', 'Two', 'Three'))).system).toContain('Second brief.');
});

test('an urgent save reaches a frozen session, and no other edit comes with it', async () => {
  const { send } = await chatOn('urgent', { locale: 'fi' });
  await send(exchange(d, 'One'));
  await brief('urgent', 'Second brief.');
  await fw.save('locale/fi', { blocks: { guardrails: 'Never quote prices.' }, urgent: true, note: 'Wrong prices' });
  const { system, cache } = await send(exchange(d, 'One', 'Two'));
  expect(system).toMatch(/Never quote prices\..*First brief\./s);
  expect(cache.detail).toContain('Wrong prices');
});

test('a session that cannot adopt says why, and a rebase can supply the missing variable', async () => {
  const { path, send } = await chatOn('needy', { refresh: 'every-turn' });
  await brief('needy', 'Greet {{who}}.', { variables: { who: null } });
  const sent = await send(exchange(d, 'One'));
  expect(sent.system).toContain('First brief.');
  expect(warningCodes(sent)).toContain('refresh_failed');
  expect((await fw.call('POST', `${path}/rebase`)).status).toBe(422);
  expect((await fw.ok('POST', `${path}/rebase`, { variables: { who: 'Ada' } })).text).toContain('Greet Ada.');
});

test('a frozen turn reads neither D1 nor KV, and open sessions go on while both are down', async () => {
  const frozen = await chatOn('outage');
  const eager = await chatOn('outage', { refresh: 'every-turn' });
  await expect.poll(ids).toContain(eager.id);
  await frozen.send(exchange(d, 'One'));
  await fw.operations();
  await frozen.send(exchange(d, 'One', 'Two'));
  expect((await fw.operations()).filter((operation) => !operation.includes('revisions'))).toEqual([]);
  await fw.faults({ d1: 'down', kv: 'down' });
  await fw.advance(10_000);
  await fw.object('SESSIONS', `root/${frozen.id}`, 'reset');
  expect((await frozen.send(exchange(d, 'One', 'Two', 'Three'))).cache.extends_previous).toBe(true);
  expect((await eager.send(exchange(d, 'One'))).report.stale).toBe(true);
  expect(await fw.ok('GET', frozen.path)).toMatchObject({ stale: true, text: frozen.session.text });
  expect((await fw.call('POST', `${frozen.path}/rebase`)).status).toBe(503);
  expect((await fw.call('PUT', '/v1/sessions/during-outage', {})).status).toBe(503);
});

test('a turn that would adopt edits does not wait for a database that hangs', async () => {
  const { send } = await chatOn('hung', { refresh: 'every-turn' });
  await fw.faults({ d1: 'hung' });
  const { report } = await send([d.user('One')]);
  expect(report.warnings).toContainEqual({ code: 'stale', detail: expect.stringContaining('in time') });
});

test('racing opens have one winner', async () => {
  const surfaces = ['web', 'cli', 'desktop', 'server', 'worker', 'background'];
  const replies = await Promise.all(surfaces.map((surface) => fw.call('PUT', '/v1/sessions/race', { surface })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 201]);
  expect(new Set(replies.map(({ body }) => body.text)).size).toBe(1);
});

test('resuming with another project is a conflict', async () => {
  const { path } = await chatOn('ours');
  await brief('theirs', 'Other.');
  expect((await fw.call('PUT', path, { project: 'theirs' })).body.code).toBe('session_conflict');
  expect((await fw.call('PUT', path, { project: 'OURS' })).status).toBe(200);
});

test('asking after a session that is not open stores nothing', async () => {
  const path = '/v1/sessions/ghost';
  const turn = { format: 'openai', request: { messages: [d.user('Hi')] } };
  const calls = [
    ['GET', path],
    ['GET', `${path}/reports`],
    ['POST', `${path}/rebase`],
    ['POST', `${path}/turns`, turn],
    ['PUT', path, { project: 'absent' }],
  ];
  for (const call of calls) expect((await fw.call(...call)).status).toBe(404);
  expect((await fw.call('DELETE', path)).status).toBe(204);
  expect(await tables('root/ghost')).toEqual([]);
});

test('a contract larger than a row is stored whole', async () => {
  const text = '🧳"'.repeat(80_000);
  const ids = ['project/large', 'locale/sw', 'agent/large', 'bot/large', 'chat/large', 'surface/worker'];
  for (const [at, id] of ids.entries()) await fw.save(id, { appendices: [{ name: `a${at}`, text }] });
  const { id, path, session } = await openChat(fw, 'openai', {
    project: 'large',
    locale: 'sw',
    agent: 'large',
    bot: 'large',
    chat: 'large',
    surface: 'worker',
    budget: 9_000_000,
  });
  await fw.object('SESSIONS', `root/${id}`, 'reset');
  const { text: stored } = await fw.ok('GET', path);
  expect(stored.split(text)).toHaveLength(7);
  expect(stored === session.text).toBe(true);
  await fw.ok('DELETE', '/v1/layers/surface/worker?note=done');
});

test('reports are paged, newest first', async () => {
  const { path, send } = await openChat(fw, 'openai');
  for (const text of ['One', 'Two', 'Three']) await send([d.user(text)]);
  const first = await fw.ok('GET', `${path}/reports?limit=2`);
  const second = await fw.ok('GET', `${path}/reports?limit=2&cursor=${first.next_cursor}`);
  expect([...first.reports, ...second.reports].map(({ id }) => id)).toEqual([3, 2, 1]);
  expect(second).toMatchObject({ next_cursor: null, discarded: 0 });
  expect((await fw.call('GET', `${path}/reports?cursor=x`)).status).toBe(400);
});

test('a delete forgets everything, and the list catches up if D1 was down', async () => {
  const { id, path } = await openChat(fw, 'openai', { surface: 'cli' });
  await expect.poll(ids).toContain(id);
  await fw.faults({ d1: 'down' });
  expect((await fw.call('DELETE', path)).status).toBe(204);
  await expect.poll(() => fw.logs()).toContain('session_index');
  await fw.faults({});
  await fw.object('SESSIONS', `root/${id}`, 'ring');
  expect(await ids()).not.toContain(id);
  expect(await fw.call('PUT', path, { surface: 'web' })).toMatchObject({ status: 201, body: { surface: 'web' } });
});

test("two owners' sessions never meet, and only admins and editors cross over", async () => {
  await brief('red', 'Red.');
  await brief('blue', 'Blue.');
  const as = async (fields) => ({ key: await fw.newKey(fields) });
  const [ann, bob] = [await as({ name: 'ann' }), await as({ name: 'bob' })];
  const editor = await as({ name: 'ed', role: 'editor', projects: ['red'] });
  const status = async (method, path, options, body?) =>
    (await fw.call(method, `/v1/sessions${path}`, body, options)).status;
  expect(await status('PUT', '/same', ann, { project: 'red' })).toBe(201);
  expect(await status('GET', '/same', bob)).toBe(404);
  expect(await status('PUT', '/same', bob, { project: 'blue' })).toBe(201);
  expect(await status('GET', '/same?owner=ann', bob)).toBe(403);
  expect(await status('GET', '?owner=*', bob)).toBe(403);
  expect(await status('GET', '/same/reports?owner=ann', editor)).toBe(200);
  expect(await status('GET', '/same?owner=bob', editor)).toBe(403);
  expect(await status('DELETE', '/same?owner=ann', editor)).toBe(403);
  expect(await status('POST', '/same/rebase?owner=ann', editor)).toBe(403);
  expect(await status('DELETE', '/same', await as({ name: 'bob', projects: ['red'] }))).toBe(403);
  await expect
    .poll(() => listed('owner=*', editor))
    .toMatchObject([{ id: 'same', owner: 'ann', project: 'red', surface: 'unknown' }]);
  expect(await status('DELETE', '/same?owner=bob', {})).toBe(204);
});

test('the list of every owner is paged without gaps', async () => {
  const all = await listed('owner=*');
  const paged = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await fw.ok('GET', `/v1/sessions?owner=*&limit=3${cursor && `&cursor=${encodeURIComponent(cursor)}`}`);
    paged.push(...page.sessions);
    cursor = page.next_cursor;
  }
  expect(all.length).toBeGreaterThan(3);
  expect(paged).toEqual(all);
});

test('a chat key opens a session with its defaults, and sees only the id', async () => {
  await brief('widget', 'Secret brief.');
  const chat = { key: await fw.newKey({ name: 'widget', role: 'chat', defaults: { project: 'widget' } }) };
  const path = '/v1/sessions/visitor';
  expect(await fw.ok('PUT', path, { project: 'red' }, chat)).toEqual({ id: 'visitor' });
  expect((await fw.ok('GET', `${path}?owner=widget`)).project).toBe('widget');
  const closed = [
    ['GET', path],
    ['GET', `${path}/reports`],
    ['POST', `${path}/turns`],
    ['POST', `${path}/rebase`],
    ['DELETE', path],
    ['GET', '/v1/sessions'],
    ['POST', '/v1/assemble'],
  ];
  for (const [method, url] of closed) expect((await fw.call(method, url, undefined, chat)).status).toBe(403);
});

test('an idle session is erased but for its surface, and a turn puts that off', async () => {
  const { id, path, send } = await openChat(fw, 'openai', { surface: 'chat:slack' });
  await fw.advance(20 * DAY);
  await send([d.user('One')], { context: { state: 'Private' } });
  await fw.advance(20 * DAY);
  await fw.object('SESSIONS', `root/${id}`, 'ring');
  expect((await fw.call('GET', path)).status).toBe(200);
  await fw.advance(11 * DAY);
  await fw.object('SESSIONS', `root/${id}`, 'ring');
  expect([
    await fw.object('SESSIONS', `root/${id}`, 'documents'),
    await fw.object('SESSIONS', `root/${id}`, 'query', 'select * from requests'),
  ]).toEqual([['{"surface":"chat:slack"}'], []]);
  await expect.poll(ids).not.toContain(id);
  expect((await fw.call('GET', path)).status).toBe(404);
  expect(await fw.call('PUT', path, { surface: 'web' })).toMatchObject({
    status: 201,
    body: { surface: 'chat:slack' },
  });
});

test('the alarm erases a session by itself after the configured time', async () => {
  await fw.restart({ FOREWORD_SESSION_IDLE_DAYS: String(1500 / DAY) });
  const { id } = await openChat(fw, 'openai');
  await expect.poll(ids).toContain(id);
  await expect.poll(ids).not.toContain(id);
});

test('a key limited to projects names one to open a session, but not to resume it', async () => {
  await brief('inside', 'Ours.');
  await brief('outside', 'Theirs.');
  const limited = { key: await fw.newKey({ name: 'resumer', projects: ['inside'] }) };
  const open = async (id, selection, options) =>
    (await fw.call('PUT', `/v1/sessions/${id}`, selection, options)).status;
  expect(await open('ours', {}, limited)).toBe(403);
  expect(await open('ours', { project: 'inside' }, limited)).toBe(201);
  expect(await open('ours', { surface: 'web' }, limited)).toBe(200);
  await open('theirs', { project: 'outside' }, { key: await fw.newKey({ name: 'resumer' }) });
  expect(await open('theirs', {}, limited)).toBe(403);
});
