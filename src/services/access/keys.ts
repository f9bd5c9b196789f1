import { ForewordError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { checkLengths } from '../../core/layers/variables.ts';
import type { CreatedKey, Key, KeyList, KeyListQuery, NewKey } from '../../schemas/key.ts';
import { writeAudited } from '../../storage/audit.ts';
import { withDatabase } from '../../storage/database.ts';
import { deleteKey, insertKey, type KeyRow, selectKey, selectKeys } from '../../storage/keys.ts';
import { newId, randomHex } from '../runtime/ids.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { auditEntry } from './audit.ts';
import { forgetOrigins } from './origins.ts';
import type { Principal } from './permissions.ts';
import { withTenantProject } from './tenant-grant.ts';
import { noteRevoked, principalOf } from './verify-key.ts';

const toKey = (row: KeyRow): Key =>
  ({ ...principalOf(row), created_at: new Date(row.createdAt).toISOString(), last_used: row.lastUsed ?? null }) as Key;

/** A key's defaults may hold variables and a person's id, so they stay out of the log. */
function entryFor(runtime: Runtime, principal: Principal, action: 'key.create' | 'key.revoke', row: KeyRow) {
  const { name, role, owner, projects, tenant, expires_at } = principalOf(row);
  const project = projects?.length === 1 ? projects[0] : undefined;
  const detail = { name, role, owner, projects, tenant, expires_at };
  return auditEntry(runtime, principal, { action, target: row.id, project, detail });
}

function checkGrant({ role, projects, tenant, defaults, expires_at }: NewKey, now: number): void {
  if (expires_at && Date.parse(expires_at) <= now)
    throw new ForewordError('invalid_request', `expires_at: ${expires_at} has passed. Give a later time.`);
  checkLengths(defaults?.variables);
  if (role === 'admin' && (projects || tenant)) {
    const detail = `${projects ? 'projects' : 'tenant'}: an admin may do everything. Use the role editor to limit a key.`;
    throw new ForewordError('invalid_request', detail);
  }
  if (tenant && (defaults?.tenant ?? tenant) !== tenant) {
    throw new ForewordError('invalid_request', `defaults.tenant: this key is for the tenant ${tenant}. Leave it out.`);
  }
  const project = defaults?.project;
  if (projects && (project ? !projects.includes(project) : role === 'chat')) {
    throw new ForewordError(
      'invalid_request',
      `defaults.project: name one of the key's projects (${projects.join(', ')}).`,
    );
  }
}

export async function createKey(runtime: Runtime, principal: Principal, asked: NewKey): Promise<CreatedKey> {
  const fields = await withTenantProject(runtime, asked);
  checkGrant(fields, runtime.now());
  const key = `fw_${randomHex(32)}`;
  const createdAt = runtime.now();
  const id = newId('key', createdAt);
  const row = { id, hash: sha256(key), grant: { ...fields, owner: fields.owner ?? fields.name }, createdAt };
  await writeAudited(runtime.d1, entryFor(runtime, principal, 'key.create', row), (db) => insertKey(db, row));
  forgetOrigins(runtime);
  return { ...toKey(row), key };
}

export async function listKeys(runtime: Runtime, { limit, cursor, name }: KeyListQuery): Promise<KeyList> {
  const { items, next_cursor } = await withDatabase(runtime.d1, (db) => selectKeys(db, limit, cursor, name));
  return { keys: items.map(toKey), next_cursor };
}

export async function revokeKey(runtime: Runtime, principal: Principal, id: string): Promise<void> {
  const row = await withDatabase(runtime.d1, (db) => selectKey(db, id).get());
  // The id is not quoted back: a hurried admin may have pasted the key itself.
  if (row?.id !== id) throw new ForewordError('not_found', 'No key has this id. GET /v1/keys lists the ids.');
  await writeAudited(runtime.d1, entryFor(runtime, principal, 'key.revoke', row), (db) => deleteKey(db, id));
  noteRevoked(row);
  forgetOrigins(runtime);
}
