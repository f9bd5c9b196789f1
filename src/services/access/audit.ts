import type { AuditPage, AuditQuery } from '../../schemas/audit.ts';
import { type AuditRow, selectAudit } from '../../storage/audit.ts';
import { withDatabase } from '../../storage/database.ts';
import { newId } from '../runtime/ids.ts';
import { numberCursor } from '../runtime/paging.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Principal } from './permissions.ts';

export interface Change {
  /** The kind of thing and what was done to it, as `key.create`. */
  action: `${string}.${string}`;
  /** The thing's name or id. */
  target: string;
  project?: string;
  /** Never a secret, a whole URL or a person's words. */
  detail?: Record<string, unknown>;
}

/**
 * Describes a change for the audit log. Store it in the batch that makes the change:
 *
 * `db.batch([insertAudit(db, auditEntry(runtime, principal, { action: 'bot.delete', target: name })), …])`
 */
export function auditEntry(runtime: Runtime, actor: Pick<Principal, 'id' | 'name'>, change: Change): AuditRow {
  const { action, target, project = null, detail = {} } = change;
  const at = runtime.now();
  return { id: newId('audit', at), at, actor: actor.name, actorId: actor.id, action, target, project, detail };
}

/** What an entry may say of an address. Its path and query may hold a secret. */
export const hostOf = (url: string) => new URL(url).host;

export async function listAudit(
  runtime: Runtime,
  { limit, cursor, since, until, ...rest }: AuditQuery,
): Promise<AuditPage> {
  const timeOf = (text?: string) => (text === undefined ? undefined : Date.parse(text));
  const filter = { ...rest, since: timeOf(since), until: timeOf(until), after: numberCursor(cursor) };
  const { items, next_cursor } = await withDatabase(runtime.d1, (db) => selectAudit(db, limit, filter));
  const entries = items.map(({ entry: { id, at, actor, actorId, ...change } }) => ({
    id,
    at: new Date(at).toISOString(),
    actor,
    actor_id: actorId,
    ...change,
  }));
  return { entries, next_cursor };
}
