import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { root } from '../../scripts/build/sources.js';
import { createClient } from '../../src/client/index.ts';
import { ADMIN_KEY, startForeword } from '../support/foreword.ts';
import { startMockModel } from '../support/mock-model.ts';

let server;
let model;
beforeAll(async () => {
  model = await startMockModel();
  server = await startForeword({ ...model.settings, FOREWORD_DEFAULT_MODEL: 'openai:gpt-4o' });
});
afterAll(() => Promise.all([server.stop(), model.stop()]));

const turn = { format: 'openai', request: { messages: [{ role: 'user', content: 'Hi.' }] } };

test('a session opens itself, stays frozen until a rebase, and opens again once it is gone', async () => {
  const session = createClient({ url: server.url, key: ADMIN_KEY }).session('user:a+b@c', { project: 'desk' });
  const system = async () => (await session.turn(turn)).request.messages[0].content;
  await server.save('project/desk', { blocks: { brief: 'Old brief.' } });
  expect(await system()).toContain('Old brief.');
  await server.save('project/desk', { blocks: { brief: 'New brief.' } });
  expect([await system(), (await session.get()).drifted]).toEqual([expect.stringContaining('Old brief.'), true]);
  expect((await session.rebase()).text).toContain('New brief.');
  await session.delete();
  await expect(session.get()).rejects.toMatchObject({ status: 404 });
  expect(await system()).toContain('New brief.');
});

test('a hosted message whose answer was lost is retried without a second model call', async () => {
  let lost = false;
  async function lossy(url, init) {
    const response = await fetch(url, init);
    if (lost || !url.endsWith('/messages')) return response;
    lost = true;
    throw new TypeError('fetch failed');
  }
  model.script('Only once.');
  const answer = await createClient({ url: server.url, key: ADMIN_KEY, fetch: lossy }).session('chat').message('Hi.');
  expect([answer.text, lost, model.requests.length]).toEqual(['Only once.', true, 1]);
});

test('the built client and middleware need no other package, and stay under 10 KB gzipped together', async () => {
  const contents = "export * from 'foreword/client'; export * from 'foreword/client/ai-sdk';";
  const bundle = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  expect(Object.keys(bundle.metafile.inputs).sort()).toEqual([
    '<stdin>',
    'dist/client/ai-sdk.js',
    'dist/client/index.js',
  ]);
  expect(gzipSync(bundle.outputFiles[0].contents).length).toBeLessThan(10_000);
});

test('a recorded turn is scored by the id in its answer, and a later score replaces the first', async () => {
  await server.save('project/scored');
  await server.ok('PUT', '/v1/projects/scored/recording', { days: 1 });
  const client = createClient({ url: server.url, key: await server.newKey() });
  const { turn: id } = await client.assemble({ ...turn, select: { project: 'scored' } });
  expect(await client.feedback(id, { score: 1 })).toEqual({ score: 1 });
  await client.feedback(id, { score: -1, comment: 'Wrong.' });
  expect((await server.ok('GET', `/v1/turns/${id}`)).feedback).toEqual({ score: -1, comment: 'Wrong.' });
  await expect(client.feedback('turn/../keys', { score: 1 })).rejects.toMatchObject({ status: 404 });
});
