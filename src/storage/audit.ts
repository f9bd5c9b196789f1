import { and, desc, eq, gte, lt, or, type SQL, sql } from 'drizzle-orm';
import type { BatchItem } from 'drizzle-orm/batch';
import { type Database, withDatabase } from './database.ts';
import { readD1Page, rowBytes } from './long-page.ts';
import { audit } from './schema/audit.ts';

export type AuditRow = typeof audit.$inferSelect;

/**
 * The statement that records a change, for the batch that makes it. With `when`, it records only if that holds, so put
 * it before a delete that may find nothing. An entry whose id is already stored is skipped, which makes a retry safe.
 */
export function insertAudit(db: Database, row: AuditRow, when: SQL = sql`true`) {
  const { id, at, actor, actorId, action, target, project, detail } = row;
  const values = sql`${id}, ${at}, ${actor}, ${actorId}, ${action}, ${target}, ${project}, ${JSON.stringify(detail)}`;
  return db.insert(audit).select(sql`select ${values} where ${when}`).onConflictDoNothing();
}

/** Makes a change of one statement and records it. Both are stored, or neither. */
export async function writeAudited(d1: D1Database, entry: AuditRow, change: (db: Database) => BatchItem<'sqlite'>) {
  await withDatabase(d1, (db) => db.batch([insertAudit(db, entry), change(db)]));
}

export interface AuditFilter {
  /** An action, or the kind of thing that it starts with. */
  action?: string;
  /** A name or an id. */
  actor?: string;
  target?: string;
  project?: string;
  since?: number;
  until?: number;
  /** The `place` of the entry that the page before ended with. */
  after?: number;
}

/** Newest first. Entries of one millisecond stand in the order in which they were stored. */
export function selectAudit(db: Database, limit: number, filter: AuditFilter) {
  const { action, actor, target, project, since, until, after } = filter;
  const place = sql<number>`rowid`;
  const given = <T>(value: T | undefined, test: (value: T) => SQL | undefined) =>
    value === undefined ? undefined : test(value);
  const wanted = and(
    given(action, (name) => sql`instr(${audit.action} || '.', ${`${name}.`}) = 1`),
    given(actor, (name) => or(eq(audit.actor, name), eq(audit.actorId, name))),
    given(target, (name) => eq(audit.target, name)),
    given(project, (name) => eq(audit.project, name)),
    given(since, (time) => gte(audit.at, time)),
    given(until, (time) => lt(audit.at, time)),
    given(after, (last) => sql`(${audit.at}, rowid) < ((select at from audit where rowid = ${last}), ${last})`),
  );
  const order = [desc(audit.at), desc(place)];
  return readD1Page(
    limit,
    (count) =>
      db
        .select({ bytes: rowBytes(audit) })
        .from(audit)
        .where(wanted)
        .orderBy(...order)
        .limit(count),
    (count) =>
      db
        .select({ place, entry: audit })
        .from(audit)
        .where(wanted)
        .orderBy(...order)
        .limit(count),
    (row) => row.place,
  );
}
