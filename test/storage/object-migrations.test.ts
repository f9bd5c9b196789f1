import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/build/sources.js';
import { setUpHosted } from '../support/hosted.ts';

const hosted = setUpHosted();
const sqlOf = (folder) => readFileSync(join(root, 'migrations', folder, '0000_initial.sql'), 'utf8');
const SESSION_TABLES = ['documents', 'requests'];

const schemaOf = (session) =>
  session.object('query', "select type, name, sql from sqlite_master where name not glob '_*' order by name");
const tablesOf = async (session) =>
  (await schemaOf(session)).flatMap(({ type, name }) => (type === 'table' && name !== 'sqlite_sequence' ? name : []));

test('a session that is never hosted has no hosted tables, even after its conversation is read', async () => {
  const session = await hosted.open({ memory: 'tools' });
  const request = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Hi' }] };
  expect((await session.call('POST', '/turns', { format: 'openai', request })).status).toBe(200);
  expect(await session.read('/messages')).toEqual({ messages: [], next_cursor: null });
  const idle = { paused: false, goal: null, summary: null, waiting: 0, unsent: 0, approvals: [], failures: [] };
  expect(await session.read('/conversation')).toEqual(idle);
  expect((await session.call('POST', '/tools/memory_search', { query: 'x' })).status).toBe(200);
  await session.object('ring');
  expect(await tablesOf(session)).toEqual(SESSION_TABLES);
});

test.each([
  ['POST', '/messages', { text: 'Hi' }],
  ['POST', '/replies', { text: 'Hi' }],
  ['POST', '/tokens', {}],
  ['PUT', '/pause', undefined],
])('%s %s creates the ten hosted tables', async (method, route, body) => {
  const session = await hosted.open();
  expect((await session.call(method, route, body)).status).toBeLessThan(300);
  expect(await tablesOf(session)).toHaveLength(SESSION_TABLES.length + 10);
});

test("the two first migrations together make exactly the schema of 0.1.0's one", async () => {
  const [old, current] = [hosted.session('old'), hosted.session('current')];
  await old.object('query', sqlOf('session'));
  await current.object('query', sqlOf('object/session') + sqlOf('object/conversation'));
  expect(await tablesOf(old)).toHaveLength(11);
  expect(await schemaOf(current)).toEqual(await schemaOf(old));
});

test.each([
  ['is new', undefined],
  ['has run the first migration', 'object/requests'],
  ["has a session's four older tables", 'object/session'],
  ['ran the migration of 0.1.0', 'session'],
])('an object that %s runs each later migration once', async (name, folder) => {
  const session = hosted.session(name);
  if (folder) await session.object('query', sqlOf(folder));
  const second = [sqlOf('object/requests'), 'create table extra (n); insert into extra values (1)'];
  const third = [...second, 'insert into extra values (2)'];
  for (const migrations of [second, second, third, third])
    expect(await session.object('migrate', migrations)).toBeNull();
  expect(await session.object('query', 'select n from extra')).toEqual([{ n: 1 }, { n: 2 }]);
});

test('a migration that fails is reported, leaves nothing half made, and is tried again', async () => {
  const session = hosted.session('blocked');
  // The older tables are moved last, so it fails after it has created the new ones.
  await session.object('query', 'create table documents (id); create table turn_blocks (id)');
  const { status, body } = await session.call('PUT', '', {});
  expect([status, body.detail]).toEqual([503, expect.stringMatching(/could not be migrated.*no such column/)]);
  expect(await tablesOf(session)).toEqual(['documents', 'turn_blocks']);
  await session.object('query', 'drop table turn_blocks; drop table documents');
  expect((await session.call('PUT', '', {})).status).toBe(201);
  expect(await tablesOf(session)).toEqual(SESSION_TABLES);
});
