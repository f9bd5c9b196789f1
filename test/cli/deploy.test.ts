import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/build/sources.js';
import { placeObjects } from '../../workers/place-objects.ts';
import { LOOPBACK_ONLY, workspace } from './support/foreword-cli.ts';
import { startMockCloudflare } from './support/mock-cloudflare.ts';

/** Wrangler keeps logins and logs in the home folder, so each test has its own. */
function deployer(env = {}) {
  const here = workspace();
  const isolated = { ...LOOPBACK_ONLY, HOME: here.cwd, XDG_CONFIG_HOME: here.cwd, WRANGLER_CACHE_DIR: here.cwd };
  const deploy = (args = [], more = {}) => here.start(['deploy', ...args], { ...isolated, ...env, ...more }).done;
  return { here, deploy };
}

test('a dry run needs no account and connects nowhere', async () => {
  const { here, deploy } = deployer();
  const { code, stdout, stderr } = await deploy(['--dry-run']);
  expect([code, stdout]).toEqual([0, 'The Worker is ready to deploy. Nothing was sent.\n']);
  expect(stderr).toContain('env.SESSIONS');
  expect(here.list('.')).not.toContain('outside-connections.log');
});

test('the first deploy provisions, migrates and then uploads with both secrets; the second keeps them, and the place', async () => {
  const { account, env } = await startMockCloudflare();
  const { here, deploy } = deployer(env);
  const first = await deploy(['--jurisdiction', 'eu', '--location', 'weur']);
  expect(first.code, first.stderr).toBe(0);
  expect([...new Set(account.steps)]).toEqual(['create database', 'create cache', 'migrate', 'upload']);
  expect(account.databases).toMatchObject([
    { jurisdiction: 'eu', location: 'weur', read_replication: { mode: 'auto' } },
  ]);
  expect(account.uploads[0].compatibility_flags).toContain('global_fetch_strictly_public');
  expect(account.migrations).toEqual(readdirSync(join(root, 'migrations/d1')).filter((name) => name.endsWith('.sql')));
  expect(account.uploads[0].bindings).toContainEqual({ type: 'd1', name: 'DB', id: account.databases[0].uuid });
  const built = readdirSync(join(root, 'dist/worker'));
  expect(account.uploads[0].modules).toEqual(expect.arrayContaining(built));
  const secrets = { ...account.secrets };
  expect(first.stdout).toContain(secrets.FOREWORD_ADMIN_KEY);
  expect(secrets.FOREWORD_SECRET_KEY).toHaveLength(43);
  expect(first.stdout + first.stderr).not.toContain(secrets.FOREWORD_SECRET_KEY.slice(0, 12));

  account.steps.length = 0;
  const second = await deploy([], { FOREWORD_SECRET_KEY: 'another-secret' });
  expect(account.steps).toEqual(['upload']);
  expect(account.secrets).toEqual(secrets);
  expect(Object.fromEntries(account.bindings.map((binding) => [binding.name, binding]))).toMatchObject({
    FILES: { jurisdiction: 'eu' },
    OBJECT_JURISDICTION: { text: 'eu' },
    OBJECT_LOCATION: { text: 'weur' },
  });
  expect(account.uploads[1].keep_bindings).toContain('secret_text');
  expect(second.stderr).toContain('FOREWORD_SECRET_KEY is already set');
  expect(second.stdout).toBe('Deployed foreword.\n');
  expect(here.list('.')).not.toContain('outside-connections.log');
});

test('no code is uploaded until its migrations are applied, and the next deploy uses what the first made', async () => {
  const { account, env } = await startMockCloudflare();
  const others = Array.from({ length: 100 }, (_, at) => ({ id: `id-${at}`, title: `other-${at}` }));
  Object.assign(account, { skipsMigrations: true, buckets: undefined, namespaces: others, failing: /^PUT .*\/d1\// });
  const { deploy } = deployer(env);
  const declined = await deploy(['--jurisdiction', 'eu']);
  expect([declined.code, account.steps]).toEqual([1, ['create database', 'create cache']]);
  expect(declined.stderr).toContain('needs these migrations');

  account.skipsMigrations = false;
  const { code, stderr } = await deploy();
  expect([code, account.databases.length, account.namespaces.length], stderr).toEqual([0, 1, 101]);
  expect(account.bindings).toContainEqual({ type: 'plain_text', name: 'OBJECT_JURISDICTION', text: 'eu' });
  expect(stderr).toContain('read replication could not be turned on');
  expect(stderr).toContain('photos and PDFs are off');
  expect(account.bindings.map(({ name }) => name)).not.toContain('FILES');
});

test.each([
  ['deployed Worker has no jurisdiction', { uploads: [{}] }],
  [
    'deployed Worker has the jurisdiction fedramp',
    { uploads: [{}], bindings: [{ name: 'OBJECT_JURISDICTION', text: 'fedramp' }] },
  ],
  ['database has no jurisdiction', { databases: [{ name: 'foreword', uuid: 'made-before' }] }],
])('a jurisdiction is refused when the %s', async (cause, existing) => {
  const { account, env } = await startMockCloudflare();
  Object.assign(account, existing);
  const { code, stderr } = await deployer(env).deploy(['--jurisdiction', 'eu']);
  expect([code, account.steps, stderr]).toEqual([1, [], expect.stringContaining(cause)]);
});

test("a deploy uses Wrangler's login without logging it, and stops when it cannot learn which secrets exist", async () => {
  const { account, env } = await startMockCloudflare();
  Object.assign(account, { uploads: [{}], failing: /\/secrets$/ });
  const { here, deploy } = deployer({ CLOUDFLARE_API_BASE_URL: env.CLOUDFLARE_API_BASE_URL });
  const folder = join(here.cwd, '.wrangler');
  mkdirSync(join(folder, 'config'), { recursive: true });
  const login = `oauth_token = "${env.CLOUDFLARE_API_TOKEN}"\nexpiration_time = "2999-01-01T00:00:00Z"\n`;
  writeFileSync(join(folder, 'config/default.toml'), login);
  const { code, stderr } = await deploy(['--name', 'staging']);
  expect([code, account.steps]).toEqual([1, []]);
  expect(stderr).toContain('Cloudflare refused GET /workers/scripts/staging/secrets');
  const logs = readdirSync(join(folder, 'logs')).map((name) => readFileSync(join(folder, 'logs', name), 'utf8'));
  expect(logs.join()).not.toContain(env.CLOUDFLARE_API_TOKEN);
});

test('objects are asked for within the jurisdiction and near the location', () => {
  const namespaceIn = (jurisdiction?) => ({
    jurisdiction: namespaceIn,
    getByName: (name, options) => [jurisdiction, name, options?.locationHint],
  });
  const asked = (place) => placeObjects(namespaceIn(), place).getByName('a');
  expect(asked({})).toEqual([undefined, 'a', undefined]);
  expect(asked({ OBJECT_LOCATION: 'oc' })).toEqual([undefined, 'a', 'oc']);
  expect(asked({ OBJECT_JURISDICTION: 'eu', OBJECT_LOCATION: 'weur' })).toEqual(['eu', 'a', 'weur']);
});
