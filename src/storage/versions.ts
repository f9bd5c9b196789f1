import { sql } from 'drizzle-orm';
import type { Database } from './database.ts';

/** A version without its text. */
export interface VersionRef {
  id: string;
  revision: number;
  urgent: 0 | 1;
  type: string | null;
  project: string | null;
  /** Null when the version records a deletion. */
  digest: string | null;
  bytes: number;
}

/** A layer's id and the revision to read it at. */
export type Wanted = readonly [id: string, upTo: number];

export const allAt = (ids: readonly string[], revision: number): Wanted[] => ids.map((id) => [id, revision]);

export const NEWEST = Number.MAX_SAFE_INTEGER;

/**
 * Each layer's version at its revision, or its newest urgent version within `urgent` if that is later.
 * The ids travel as one JSON value, since D1 binds at most 100.
 */
export function selectRefs(db: Database, wanted: readonly Wanted[], urgent = { after: 0, upTo: 0 }) {
  return db.all<VersionRef>(sql`select v.id, v.revision, v.urgent, v.type, v.project, v.digest, v.bytes
    from json_each(${JSON.stringify(wanted)}) as w cross join versions as v
    where v.id = w.value ->> 0 and v.revision = max(
      coalesce((select max(revision) from versions where id = w.value ->> 0 and revision <= w.value ->> 1), 0),
      coalesce((select max(revision) from versions where id = w.value ->> 0 and urgent = 1
        and revision > ${urgent.after} and revision <= ${urgent.upTo}), 0))
    order by w.key`);
}

export interface LayerVersion<Body> {
  id: string;
  revision: number;
  /** Null when the version records a deletion. */
  body: Body | null;
}

/** For `selectVersions`: a layer without its text. Each block that it has holds one letter. */
export const OUTLINE = sql`json_set(
  json_remove(v.body, '$.appendices', '$.skills', '$.variables', '$.long_variables'),
  '$.blocks', json((select json_group_object(key, 'x') from json_each(v.body, '$.blocks'))))`;

/** For `selectVersions`: the names of the variables that an active layer requires. */
export const REQUIRED_NAMES = sql`(select json_group_array(key) from json_each(v.body, '$.variables')
  where type = 'null' and v.body ->> 'active')`;

/** Each layer's version at its revision, with its text or else the given part of it. */
export async function selectVersions<Body>(
  db: Database,
  wanted: readonly Wanted[],
  part = sql`v.body`,
): Promise<LayerVersion<Body>[]> {
  const rows = await db.all<LayerVersion<string>>(sql`select v.id, v.revision, ${part} as body
    from json_each(${JSON.stringify(wanted)}) as w cross join versions as v
    where v.id = w.value ->> 0
      and v.revision = (select max(revision) from versions where id = w.value ->> 0 and revision <= w.value ->> 1)
    order by w.key`);
  return rows.map((row) => ({ ...row, body: JSON.parse(row.body ?? 'null') }));
}

/** Whether a project was untrusted when it last had a layer. */
export async function wasUntrusted(db: Database, id: string): Promise<boolean> {
  const [row] = await db.all<{ trusted: number }>(sql`select body ->> 'trusted' as trusted from versions
    where id = ${id} and digest is not null order by revision desc limit 1`);
  return row?.trusted === 0;
}

/** The layers, chats and tenants aside, that were saved after one revision and up to another. */
export async function selectIdsSavedBetween(db: Database, after: number, upTo: number): Promise<string[]> {
  const rows = await db.all<{ id: string }>(sql`select distinct id from versions indexed by versions_by_revision
    where revision > ${after} and revision <= ${upTo} and substr(id, 1, 5) <> 'chat/' and substr(id, 1, 7) <> 'tenant/'
    order by id`);
  return rows.map(({ id }) => id);
}

/** The newest urgent save, after a revision, of a project's layer or one that it owns. It is 0 if there is none. */
export async function lastUrgentOf(db: Database, project: string, after: number): Promise<number> {
  const [row] = await db.all<{ revision: number }>(sql`select revision from versions indexed by versions_by_revision
    where revision > ${after} and urgent = 1 and (id = ${`project/${project}`} or project = ${project})
    order by revision desc limit 1`);
  return row?.revision ?? 0;
}
