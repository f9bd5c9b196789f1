import { beforeAll, expect, test } from 'vitest';
import { MODELS, setUpHosted } from '../../support/hosted.ts';
import { MESSAGES, postHook, registerBot } from '../../support/webhooks.ts';

const hosted = setUpHosted();
let fw;

const pathOf = (user) => `/v1/projects/shop/users/${user}`;
const statusOf = async (...request) => (await fw.call(...request)).status;

async function tell(chat, from, text) {
  const before = hosted.platforms.textsIn(chat).length;
  const more = {
    from: { id: from, is_bot: false, first_name: 'Member' },
    entities: [{ type: 'mention', offset: 0, length: 9 }],
  };
  await postHook(fw, 'desk', 'telegram', MESSAGES.telegram(chat, `@desk_bot ${text}`, more));
  await expect.poll(() => hosted.platforms.textsIn(chat).length).toBeGreaterThan(before);
}

/** Every row of every table of an object or of D1, as text. */
async function dump(query) {
  const tables = await query("select name from sqlite_master where type = 'table' and name not glob '_cf*'");
  return JSON.stringify(await Promise.all(tables.map(({ name }) => query(`select * from "${name}"`))));
}
const dumpOf = (binding, name) => dump((sql) => fw.object(binding, name, 'query', sql));

beforeAll(async () => {
  fw = hosted.foreword;
  await fw.save('project/shop');
  await registerBot(fw, 'desk', 'telegram', { select: { project: 'shop', memory: true, model: MODELS[0] } });
});

test('aliases, export and erasure need an admin or an operator of the project', async () => {
  const requests = [
    ['PUT', pathOf('a'), {}],
    ['GET', `${pathOf('a')}/export`],
    ['DELETE', pathOf('a')],
  ];
  for (const grant of [
    { role: 'caller' },
    { role: 'editor' },
    { role: 'viewer' },
    { role: 'operator', projects: ['other'] },
    { role: 'operator' },
  ]) {
    const key = await fw.newKey(grant);
    const isAllowed = grant.role === 'operator' && !grant.projects;
    for (const [method, path, body] of requests)
      expect((await statusOf(method, path, body, { key })) < 300).toBe(isAllowed);
  }
});

test("a tenant's key reaches only its tenant's people", async () => {
  const tenant = { key: await fw.newKey({ tenant: 'acme', projects: ['shop'] }) };
  await fw.ok('POST', `${pathOf('same')}/memories`, { text: 'Of acme.' }, tenant);
  expect((await fw.ok('GET', `${pathOf('same')}/memories`)).memories).toEqual([]);
  expect((await fw.ok('GET', `${pathOf('same')}/memories?tenant=acme`)).memories).toHaveLength(1);
  expect(await statusOf('GET', `${pathOf('same')}/memories?tenant=rival`, undefined, tenant)).toBe(403);
});

test("neither a chat key nor a later request chooses a session's user", async () => {
  const chat = { key: await fw.newKey({ role: 'chat', name: 'app', defaults: { project: 'shop', model: MODELS[0] } }) };
  const app = { key: await fw.newKey({ name: 'app' }) };
  await fw.call('PUT', '/v1/sessions/chosen', { user: 'victim' }, chat);
  expect((await fw.ok('GET', pathOf('victim'))).sessions).toEqual([]);
  const session = await hosted.open({ project: 'shop', user: 'victim' }, app);
  expect(await statusOf('POST', `/v1/sessions/${session.id}/messages`, { text: 'Hi' }, chat)).toBe(403);
  expect(await statusOf('PUT', `/v1/sessions/${session.id}`, { project: 'shop', user: 'another' }, app)).toBe(409);
});

test('an alias belongs to one person, even when two ask at once, and a refused list joins none', async () => {
  const statuses = await Promise.all(
    ['one', 'two'].map((user) => statusOf('PUT', pathOf(user), { aliases: ['wanted'] })),
  );
  expect(statuses.sort()).toEqual([200, 409]);
  expect(await statusOf('PUT', pathOf('three'), { aliases: ['free', 'wanted'] })).toBe(409);
  expect(await fw.ok('GET', pathOf('free'))).toMatchObject({ user: 'free', aliases: [] });
});

test("an export holds all of a person's words, and an erasure that a kill interrupts leaves none", async () => {
  await fw.ok('PUT', pathOf('leaver'), { aliases: ['telegram:71'] });
  const web = await hosted.open({ project: 'shop', memory: true, user: 'leaver' });
  await web.say('SECRET-web');
  await fw.save('chat/desk:71', { project: 'shop', blocks: { instructions: 'SECRET-old' } });
  await fw.save('chat/desk:71', { blocks: { instructions: 'SECRET-layer' } });
  await tell('71', 71, 'SECRET-private');
  await tell('-70', 71, 'SECRET-group');
  await tell('-70', 72, 'KEPT-group');
  await fw.ok('POST', `${pathOf('telegram:71')}/memories`, { text: 'SECRET-note' });

  const exported = (await fw.call('GET', `${pathOf('leaver')}/export`)).text;
  for (const place of ['web', 'old', 'layer', 'private', 'group', 'note'])
    expect(exported).toContain(`SECRET-${place}`);
  expect(exported).not.toContain('KEPT');

  await fw.faults({ d1: 'down' });
  expect(await statusOf('DELETE', pathOf('telegram:71'))).toBe(503);
  await fw.restart();
  const erasures = async () => (await fw.ok('GET', '/v1/audit?action=person.erase&target=leaver')).entries;
  await expect.poll(erasures, { timeout: 30_000 }).toHaveLength(1);

  const group = await dumpOf('SESSIONS', 'bot:desk/telegram:-70');
  const rest = [
    dump(fw.d1),
    dumpOf('SESSIONS', `root/${web.id}`),
    dumpOf('SESSIONS', 'bot:desk/telegram:71'),
    dumpOf('PEOPLE', 'shop//leaver'),
    dumpOf('PEOPLE', 'shop//telegram:71'),
  ];
  expect([group, ...(await Promise.all(rest))].join().match(/SECRET-\w+/g)).toBeNull();
  expect(group).toContain('KEPT-group');
  await tell('71', 71, 'Who am I?');
  await tell('-70', 72, 'And now?');
  expect(JSON.stringify(hosted.model.requests.slice(-2).map(({ text }) => text))).not.toContain('SECRET');
});

test('a resolve at an old revision stops serving a chat layer once it is erased', async () => {
  const { revision } = await fw.save('chat/pinned', { project: 'shop', blocks: { brief: 'Allergic to quince.' } });
  await fw.ok('PUT', '/v1/sessions/pinned', { project: 'shop', user: 'pinned', chat: 'pinned' });
  const resolved = async () =>
    (await fw.call('POST', '/v1/resolve', { project: 'shop', chat: 'pinned', revision })).text;
  expect(await resolved()).toContain('quince');
  await fw.ok('DELETE', pathOf('pinned'));
  expect(await resolved()).not.toContain('quince');
});
