import { expect, test } from 'vitest';
import { setUpHosted } from '../support/hosted.ts';

const hosted = setUpHosted();
const statusOf = async (key, route, body?) => (await hosted.foreword.call(...route.split(' '), body, { key })).status;

/** The routes that change something and do not refuse this key for its role. */
async function writesOpenTo(key) {
  const open = [];
  for (const [pattern, methods] of Object.entries((await hosted.foreword.ok('GET', '/openapi.json')).paths)) {
    for (const method of Object.keys(methods).filter((name) => name !== 'get' && pattern.startsWith('/v1/'))) {
      const route = `${method.toUpperCase()} ${pattern.replaceAll(/\{[^}]*\}/g, 'x')}`;
      if ((await statusOf(key, route, { text: 'Hi' })) !== 403) open.push(route);
    }
  }
  return open;
}

test('a viewer reads layers, history, labels, evals and usage, and changes nothing', async () => {
  const key = await hosted.foreword.newKey({ role: 'viewer' });
  for (const list of ['layers', 'revisions', 'labels', 'evals', 'usage'])
    expect(await statusOf(key, `GET /v1/${list}`)).toBe(200);
  for (const list of ['sessions', 'keys', 'audit', 'bots']) expect(await statusOf(key, `GET /v1/${list}`)).toBe(403);
  expect(await writesOpenTo(key)).toEqual(['POST /v1/resolve', 'POST /v1/impact']);
  for (const route of ['POST /v1/resolve', 'POST /v1/impact'])
    expect(await statusOf(key, route, { draft: { shared: {} } })).toBe(403);
});

test("an operator takes over its own projects' conversations, and edits nothing", async () => {
  for (const name of ['mine', 'theirs']) await hosted.foreword.save(`project/${name}`);
  const key = await hosted.foreword.newKey({ role: 'operator', projects: ['mine'] });
  for (const [project, expected] of [
    ['mine', true],
    ['theirs', false],
  ]) {
    const { id, say } = await hosted.open({ project });
    await say('Help');
    for (const [method, route, body] of [
      ['GET', 'messages'],
      ['PUT', 'pause'],
      ['POST', 'replies', { text: 'Hi' }],
      ['DELETE', 'pause'],
    ])
      expect((await statusOf(key, `${method} /v1/sessions/${id}/${route}?owner=root`, body)) < 300, route).toBe(
        expected,
      );
  }
  expect(
    (await writesOpenTo(key)).filter((route) => !/\/(pause|replies|feedback|approvals\/x|users\/x.*)$/.test(route)),
  ).toEqual([]);
  expect(await statusOf(key, 'GET /v1/layers')).toBe(403);
});

test('a key notes its last day of use, and it and its tokens stop when it expires', async () => {
  const fw = hosted.foreword;
  const expires_at = new Date(Date.now() + 60_000).toISOString();
  const { key } = await fw.ok('POST', '/v1/keys', { name: 'brief', role: 'caller', expires_at });
  const listed = async () => (await fw.ok('GET', '/v1/keys?name=brief')).keys;
  expect(await listed()).toMatchObject([{ expires_at, last_used: null }]);
  const session = await hosted.open({}, { key });
  const { token } = (await session.call('POST', '/tokens', {})).body;
  await expect.poll(listed).toMatchObject([{ last_used: expect.stringMatching(/^\d{4}-\d\d-\d\d$/) }]);

  await fw.advance(61_000);
  expect((await fw.call('GET', '/v1/me', undefined, { key })).body.detail).toContain(`expired at ${expires_at}`);
  expect(await statusOf(token, `GET /v1/sessions/${session.id}/messages`)).toBe(401);
  for (const wrong of [expires_at, 'tomorrow', '2030-02-31'])
    expect((await fw.call('POST', '/v1/keys', { name: 'x', role: 'caller', expires_at: wrong })).status).toBe(400);
});
