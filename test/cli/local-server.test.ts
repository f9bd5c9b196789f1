import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/build/sources.js';
import { startLocalServer } from '../../src/cli/local-server.ts';
import { removeEmptyObjects } from '../../src/cli/serve/state-folder.ts';
import { startForeword } from '../support/foreword.ts';

test('the server starts when wrangler.toml asks for the module registry that the pinned workerd crashes on', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'foreword-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(root, 'migrations'), join(folder, 'migrations'), { recursive: true });
  const config = readFileSync(join(root, 'wrangler.toml'), 'utf8');
  const flagged = config.replace('compatibility_flags = [', '$&"new_module_registry", ');
  expect(flagged).not.toBe(config);
  writeFileSync(join(folder, 'wrangler.toml'), flagged);

  const options = { state: join(folder, 'state'), port: 0, bundle: join(root, 'dist/worker'), settings: {} };
  const { url, miniflare } = await startLocalServer({ root: folder, ...options });
  const { status } = await fetch(`${url}/health`).finally(() => miniflare.dispose());
  expect(status).toBe(200);
});

test('the file of an object that stores nothing is removed, and that of a session stays', async () => {
  const foreword = await startForeword();
  await foreword.ok('PUT', '/v1/sessions/open', {});
  expect((await foreword.call('GET', '/v1/sessions/unknown')).status).toBe(404);
  await foreword.kill();
  const sessions = () =>
    readdirSync(join(foreword.state, 'do/foreword-Session')).filter((name) => /^\w{64}\.sqlite$/.test(name));
  expect(sessions()).toHaveLength(2);
  removeEmptyObjects(foreword.state);
  expect(sessions()).toHaveLength(1);
  await foreword.restart();
  expect((await foreword.call('GET', '/v1/sessions/open')).status).toBe(200);
  await foreword.stop();
});
