import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../failure.ts';
import { packageRoot } from '../package-root.ts';
import { newKey } from '../serve/state-folder.ts';
import { print, printJson, warn } from '../terminal.ts';
import { readWranglerConfig, type WranglerConfig } from '../wrangler-config.ts';
import { type CloudflareApi, cloudflareApi } from './cloudflare-api.ts';
import { choosePlace, type Place } from './place.ts';
import {
  createDatabase,
  findDatabase,
  findWorker,
  provisionBucket,
  provisionNamespace,
  requireMigrated,
  turnOnReplicas,
} from './provision.ts';
import { wranglerFor } from './wrangler.ts';

export interface DeployOptions extends Place {
  name?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** `wrangler.toml` as it reads from any folder. The Worker is built already, and an installed package cannot build. */
function portableConfig(name: string | undefined): WranglerConfig & { build: undefined } {
  const config = readWranglerConfig(packageRoot);
  return {
    ...config,
    name: name ?? config.name,
    build: undefined,
    main: join(packageRoot, config.main),
    base_dir: join(packageRoot, config.base_dir),
    r2_buckets: config.r2_buckets?.map((r2) => ({
      ...r2,
      ...(name && name !== config.name && { bucket_name: `${name}-files` }),
    })),
    d1_databases: config.d1_databases.map((d1) => ({
      ...d1,
      ...(name && name !== config.name && { database_name: name, database_id: undefined }),
      migrations_dir: join(packageRoot, d1.migrations_dir),
    })),
  };
}

/** Fills in the configuration with the account's storage, and creates what is missing. */
async function provision(api: CloudflareApi, config: WranglerConfig, asked: Place) {
  const [d1] = config.d1_databases;
  if (!d1) throw new Failure('failed', 'wrangler.toml names no D1 database.');
  const worker = await findWorker(api, config.name);
  const bound = (name: string) => worker?.bindings.find((binding) => binding.name === name);
  const existing = await findDatabase(api, d1.database_name, d1.database_id);
  const deployed = { jurisdiction: bound('OBJECT_JURISDICTION')?.text, location: bound('OBJECT_LOCATION')?.text };
  const place = choosePlace(asked, worker && deployed, existing);
  config.account_id = api.account;
  config.vars = { ...config.vars, OBJECT_JURISDICTION: place.jurisdiction, OBJECT_LOCATION: place.location };

  const database = existing ?? (await createDatabase(api, d1.database_name, place));
  d1.database_id = database.uuid;
  await turnOnReplicas(api, database);
  for (const kv of config.kv_namespaces)
    kv.id ??= bound(kv.binding)?.namespace_id ?? (await provisionNamespace(api, config.name, kv.binding));
  const buckets = [];
  for (const r2 of config.r2_buckets ?? []) {
    const jurisdiction = r2.jurisdiction ?? place.jurisdiction;
    if (await provisionBucket(api, r2.bucket_name, { ...place, jurisdiction })) buckets.push({ ...r2, jurisdiction });
  }
  config.r2_buckets = buckets;
  return { d1, database, deployedSecrets: worker?.secrets ?? [] };
}

/** Values for the secrets that the Worker lacks. `.dev.vars` is for local runs, so it is not read. */
function missingSecrets(deployed: string[]): Record<string, string> {
  const secrets: Record<string, string> = {};
  for (const [name, prefix] of Object.entries({ FOREWORD_ADMIN_KEY: 'fw_', FOREWORD_SECRET_KEY: '' })) {
    const supplied = process.env[name]?.trim();
    if (!deployed.includes(name)) secrets[name] = supplied || newKey(prefix);
    else if (supplied)
      warn(`${name} is already set on the Worker and stays as it is. "wrangler secret put" replaces it.`);
  }
  return secrets;
}

/** Provisions, migrates and deploys, in an order that never runs new code on an old schema. */
export async function deploy({ name, dryRun = false, json, ...place }: DeployOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'foreword-deploy-'));
  const write = (file: string, value: unknown) => {
    writeFileSync(join(folder, file), JSON.stringify(value), { mode: 0o600 });
    return join(folder, file);
  };
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  // Ctrl+C must not leave the secrets file behind.
  process.on('SIGINT', () => {
    removeFolder();
    process.exit(130);
  });
  try {
    const config = portableConfig(name);
    const wrangler = wranglerFor(write('wrangler.json', config));
    let key: string | undefined;
    if (dryRun) {
      wrangler.run('deploy', '--dry-run');
    } else {
      const api = cloudflareApi(wrangler, config.account_id);
      const { d1, database, deployedSecrets } = await provision(api, config, place);
      write('wrangler.json', config);
      wrangler.run('d1', 'migrations', 'apply', d1.binding, '--remote');
      await requireMigrated(api, database, d1.migrations_dir);
      const secrets = missingSecrets(deployedSecrets);
      key = process.env.FOREWORD_ADMIN_KEY?.trim() ? undefined : secrets.FOREWORD_ADMIN_KEY;
      try {
        wrangler.run(
          'deploy',
          ...(Object.keys(secrets).length ? ['--secrets-file', write('secrets.json', secrets)] : []),
        );
      } catch (error) {
        // Wrangler can fail after the upload, and a later deploy would keep a key that nobody has seen.
        if (key) warn(`If the Worker was uploaded, its admin key is ${key}`);
        throw error;
      }
    }
    if (json) printJson({ name: config.name, dry_run: dryRun, key });
    else print(dryRun ? 'The Worker is ready to deploy. Nothing was sent.' : `Deployed ${config.name}.`, 'bold');
    if (key && !json) print(`Admin key, shown only now: ${key}`);
  } finally {
    removeFolder();
  }
}
