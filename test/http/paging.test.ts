import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());
const PROJECTS = ['p', 'äpfel', '日本'];
for (const name of PROJECTS) await fw.save(`project/${name}`);
await fw.ok('PUT', '/v1/sessions/s');

const backup = await fw.ok('POST', '/v1/backups');
const { paths } = await fw.ok('GET', '/openapi.json');
const pathOf = (pattern) =>
  pattern
    .replace(/sessions\/\{\w+\}/, 'sessions/s')
    .replace(/revisions\/\{\w+\}/, 'revisions/1')
    .replace(/labels\/\{\w+\}/, 'labels/live')
    .replace(/evals\/\{\w+\}/, 'evals/seed')
    .replace('{user}', 'u')
    .replace('backups/{id}/tables/{table}', `backups/${backup.id}/tables/layers`)
    .replace(/projects\/\{\w+\}/, 'projects/p');
const LISTS = Object.keys(paths)
  .filter((pattern) => pattern.startsWith('/v1/'))
  .filter((pattern) => paths[pattern].get?.parameters?.some(({ name }) => name === 'cursor'))
  .map(pathOf);

const { next_cursor: real } = await fw.ok('GET', '/v1/layers?limit=1');
const MALFORMED = ['garbage', '!!!', '1', 'null', 'project/p', 'MTIz', real.slice(0, -2), real + real];

const expectRefusal = ({ status, body }) =>
  expect([status, body.code, body.detail]).toEqual([400, 'invalid_request', expect.stringMatching(/^cursor: /)]);

test('the OpenAPI document shows the cursor of each list', () => {
  expect(LISTS).toEqual(expect.arrayContaining(['/v1/layers', '/v1/keys', '/v1/sessions', '/v1/sessions/s/reports']));
});

test.each(LISTS)('%s refuses a malformed cursor by name, and takes an empty one for the first page', async (path) => {
  for (const cursor of MALFORMED) expectRefusal(await fw.call('GET', `${path}?cursor=${cursor}`));
  expect((await fw.call('GET', `${path}?cursor=${path === '/v1/turns' ? '&project=p' : ''}`)).status).toBe(200);
});

test('impact refuses a malformed cursor by name', async () => {
  for (const cursor of MALFORMED) expectRefusal(await fw.call('POST', '/v1/impact', { cursor }));
});

test.each(['revisions', 'export', 'usage', 'labels/live/moves', 'sessions/s/reports', 'sessions/s/messages'])(
  "the numbered list %s refuses the layers' cursor",
  async (list) => expectRefusal(await fw.call('GET', `/v1/${list}?cursor=${real}`)),
);

test('a cursor needs no escaping, whatever the names in the list', async () => {
  const ids = [];
  for (let cursor = ''; cursor !== null; ) {
    expect(cursor).toMatch(/^[\w-]*$/);
    const page = await fw.ok('GET', `/v1/layers?limit=1&cursor=${cursor}`);
    ids.push(...page.layers.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  expect(ids).toEqual(PROJECTS.map((name) => `project/${name}`));
});

/** The pages of a list, each as the names of its items. */
async function pagesOf(path, list, name) {
  const pages = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await fw.ok('GET', `${path}?limit=1000&cursor=${cursor}`);
    pages.push(page[list].map((item) => item[name]));
    cursor = page.next_cursor;
  }
  return pages;
}
const numbers = (count) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;

test('a transcript too long for one answer of its object comes in pages', async () => {
  await fw.ok('POST', '/v1/sessions/s/replies', { text: 'Hello' });
  const { owner } = (await fw.ok('GET', '/v1/sessions')).sessions[0];
  const fill = `${numbers(35)} insert into transcript (turn, id, role, text, "createdAt")
    select i + 1, 'm' || i, 'assistant', '’' || hex(zeroblob(250000)), 0 from n`;
  await fw.object('SESSIONS', `${owner}/s`, 'query', fill);
  const pages = await pagesOf('/v1/sessions/s/messages', 'messages', 'id');
  expect(pages.map((page) => page.length)).toEqual([32, 4]);
  expect(pages.flat().slice(1)).toEqual(Array.from({ length: 35 }, (_, at) => `m${at + 1}`));
});

const LONG = "json_object('name', 'n', 'role', 'caller', 'padding', hex(zeroblob(500000)))";

test.each([
  ['keys', 'keys', 'id', `keys (id, hash, "grant", created_at) select 'long' || i, i, ${LONG}, 0`],
  ['audit', 'entries', 'id', `audit select 'long' || i, i, 'a', 'a', 'key.create', 't', null, ${LONG}`],
  [
    'bots',
    'bots',
    'name',
    `bots (name, platform, selection, sealed_credentials, allow, messages_per_hour, updated_at)
    select 'long' || i, 'slack', ${LONG}, '', '[]', 1, 0`,
  ],
])('long rows of %s come in pages', async (path, list, name, rows) => {
  await fw.d1(`${numbers(17)} insert into ${rows} from n`);
  const pages = await pagesOf(`/v1/${path}`, list, name);
  expect(pages.map((page) => page.filter((item) => item.startsWith('long')).length)).toEqual([15, 2]);
  expect(new Set(pages.flat()).size).toBe(pages.flat().length);
});
