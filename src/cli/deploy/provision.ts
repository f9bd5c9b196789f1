// Finds or creates what a Worker is bound to. Each step is safe to repeat after a deploy that failed.
import { readdirSync } from 'node:fs';
import { Failure, messageOf } from '../failure.ts';
import { warn } from '../terminal.ts';
import { type CloudflareApi, Refusal } from './cloudflare-api.ts';
import type { Place } from './place.ts';

const CODES = { outage: 10001, bucketExists: 10004, noWorker: 10007 };

export interface Binding {
  name: string;
  type: string;
  text?: string;
  namespace_id?: string;
}

export interface Database {
  uuid: string;
  name: string;
  jurisdiction?: string | null;
}

/** The deployed Worker's bindings and the names of its secrets, or nothing before the first upload. */
export async function findWorker(api: CloudflareApi, name: string) {
  const path = `/workers/scripts/${name}`;
  try {
    const { bindings } = await api.call<{ bindings: Binding[] }>('GET', `${path}/settings`);
    const secrets = await api.call<{ name: string }[]>('GET', `${path}/secrets`);
    return { bindings, secrets: secrets.map((secret) => secret.name) };
  } catch (error) {
    // Any other failure must stop the deploy: a replaced secret key makes stored credentials unreadable.
    if (error instanceof Refusal && error.apiCode === CODES.noWorker) return undefined;
    throw error;
  }
}

export async function findDatabase(api: CloudflareApi, name: string, id?: string): Promise<Database | undefined> {
  const uuid = id ?? (await api.find<Database>('/d1/database', (database) => database.name === name))?.uuid;
  return uuid ? api.call<Database>('GET', `/d1/database/${uuid}`) : undefined;
}

export const createDatabase = (api: CloudflareApi, name: string, { location, jurisdiction }: Place) =>
  api.call<Database>('POST', '/d1/database', { name, primary_location_hint: location, jurisdiction });

/** Without replicas every read goes to the primary, which is slower but correct, so a failure does not stop the deploy. */
export async function turnOnReplicas(api: CloudflareApi, { uuid }: Database): Promise<void> {
  await api.call('PUT', `/d1/database/${uuid}`, { read_replication: { mode: 'auto' } }).catch((error) => {
    warn(`D1's read replication could not be turned on, so every read may go to the primary. ${messageOf(error)}`);
  });
}

/** Wrangler ends with success when its question about migrations is answered with no. */
export async function requireMigrated(api: CloudflareApi, { uuid }: Database, folder: string): Promise<void> {
  const query = { sql: 'SELECT name FROM d1_migrations' };
  const [answer] = await api.call<{ results: { name: string }[] }[]>('POST', `/d1/database/${uuid}/query`, query);
  const applied = new Set(answer?.results.map(({ name }) => name));
  const pending = readdirSync(folder).filter((name) => name.endsWith('.sql') && !applied.has(name));
  if (pending.length === 0) return;
  throw new Failure('failed', `The Worker was not uploaded, because it needs these migrations: ${pending.join(', ')}.`);
}

/** Gives the namespace's id. The title is the one that Wrangler would choose, so one that it made is found too. */
export async function provisionNamespace(api: CloudflareApi, worker: string, binding: string): Promise<string> {
  const path = '/storage/kv/namespaces';
  const title = `${worker}-${binding.toLowerCase().replaceAll('_', '-')}`;
  const existing = await api.find<{ id: string; title: string }>(path, (namespace) => namespace.title === title);
  return (existing ?? (await api.call<{ id: string }>('POST', path, { title }))).id;
}

/** Says whether the bucket can be used. */
export async function provisionBucket(api: CloudflareApi, name: string, { location, jurisdiction }: Place) {
  const headers = jurisdiction ? { 'cf-r2-jurisdiction': jurisdiction } : {};
  try {
    await api.call('POST', '/r2/buckets', { name, locationHint: jurisdiction ? undefined : location }, headers);
  } catch (error) {
    const code = error instanceof Refusal ? error.apiCode : undefined;
    if (code === CODES.bucketExists) return true;
    // Deploying without the bucket during an outage would cut sessions off from their files.
    if (!code || code === CODES.outage) throw error;
    warn(
      `R2 is not available to this account or token (code ${code}), so photos and PDFs are off. Turn R2 on, and deploy again.`,
    );
    return false;
  }
  return true;
}
