import { createCache } from '../../core/cache.ts';
import { ForewordError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { withDatabase } from '../../storage/database.ts';
import { type KeyRow, markUsed, selectKey } from '../../storage/keys.ts';
import { readAhead } from '../resolve/snapshot.ts';
import { Rechecked } from '../runtime/recheck.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Principal } from './permissions.ts';

const ROOT: Principal = { id: 'root', name: 'root', owner: 'root', role: 'admin', system_messages: 'reject' };
const KEY_SHAPE = /^fw_[0-9a-f]{64}$/;
/** How long a verified key lasts while D1 is down. */
const GRACE_MS = 5 * 60_000;
const TIMEOUT_MS = 400;

/** By hash or id. A revoked key stays as `undefined`, so that a read still in flight cannot bring it back. */
const verified = createCache<Rechecked<Principal | undefined>>({ mib: 4 });

let rootKey: { key: string; hash: string } | undefined;

export const principalOf = (row: KeyRow) => ({ id: row.id, ...row.grant }) as Principal;

export function noteRevoked({ id, hash }: KeyRow): void {
  for (const name of [id, hash]) verified.set(name, new Rechecked(undefined, Number.POSITIVE_INFINITY));
}

const hasExpired = (runtime: Runtime, { expires_at }: Principal) =>
  expires_at !== undefined && Date.parse(expires_at) <= runtime.now();

/** A key is read only when it is used, so this also notes the day of its use. */
async function read(runtime: Runtime, hashOrId: string, withSnapshot = true): Promise<Principal | undefined> {
  const on = (where?: 'replica') => withDatabase(runtime.d1, (db) => selectKey(db, hashOrId).get(), where);
  const snapshot = withSnapshot ? await readAhead(runtime, hashOrId) : undefined;
  // A replica may not have a new key yet.
  const row = (snapshot ? snapshot.key : await on('replica')) ?? (snapshot?.isPrimary ? undefined : await on());
  if (!row) return undefined;
  const principal = principalOf(row);
  const today = new Date(runtime.now()).toISOString().slice(0, 10);
  if (row.lastUsed !== today && !hasExpired(runtime, principal))
    runtime.defer(
      'key_used',
      withDatabase(runtime.d1, (db) => markUsed(db, row.id, today)),
    );
  return principal;
}

async function find(runtime: Runtime, hashOrId: string): Promise<Principal | undefined> {
  const now = runtime.now();
  const entry = verified.get(hashOrId);
  if (entry && now - entry.confirmedAt < GRACE_MS) {
    await entry.recheck(runtime, (isAwaited) => read(runtime, hashOrId, isAwaited), TIMEOUT_MS);
    return entry.value;
  }
  const principal = await read(runtime, hashOrId);
  if (principal && verified.get(hashOrId) === entry)
    verified.set(hashOrId, new Rechecked<Principal | undefined>(principal, now));
  return principal;
}

export async function verifyKey(runtime: Runtime, key: string): Promise<Principal> {
  const root = runtime.settings.FOREWORD_ADMIN_KEY;
  if (!root) throw new ForewordError('unauthorized', 'This deployment has no root key. Set FOREWORD_ADMIN_KEY.');
  const hash = sha256(key);
  // Hashes are compared, so that the time taken says nothing about the root key.
  if (rootKey?.key !== root) rootKey = { key: root, hash: sha256(root) };
  if (hash === rootKey.hash) return ROOT;
  const principal = KEY_SHAPE.test(key) ? await find(runtime, hash) : undefined;
  if (!principal) throw new ForewordError('unauthorized', 'The key is unknown or revoked. Ask an admin for a new one.');
  if (hasExpired(runtime, principal))
    throw new ForewordError('unauthorized', `The key expired at ${principal.expires_at}. Ask an admin for a new one.`);
  return principal;
}

/** The key that minted a session token, unless it has been revoked or has expired. */
export async function principalById(runtime: Runtime, id: string): Promise<Principal | undefined> {
  const principal = id === ROOT.id ? ROOT : await find(runtime, id);
  return principal && !hasExpired(runtime, principal) ? principal : undefined;
}
