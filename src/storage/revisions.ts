import { and, between, desc, eq, gt, lte, sql } from 'drizzle-orm';
import { type NewVersion, writeVersions } from './commit.ts';
import { type Database, withDatabase } from './database.ts';
import { isWithin, type Reach } from './layers.ts';
import { revisions, versions } from './schema/history.ts';

export type RevisionRow = typeof revisions.$inferSelect;

interface RevisionFilter extends Reach {
  limit: number;
  before: number;
  layer?: string;
}

const LAYERS_NAMED = 20;

/** Revisions newest first, each with those of its layers that are within reach. `isShared` marks one that wrote several. */
export async function selectRevisions(db: Database, filter: RevisionFilter) {
  const { limit, before, layer = filter.only } = filter;
  const visible = isWithin(filter, sql`v.id`, sql`v.project`);
  const changes = sql`from versions as v where v.revision = r.revision and ${visible}`;
  const source = layer
    ? sql`(select v.revision from versions as v where v.id = ${layer} and v.revision < ${before} and ${visible}
        order by v.revision desc limit ${limit}) as picked cross join revisions as r where r.revision = picked.revision`
    : sql`revisions as r where r.revision < ${before} and exists (select 1 ${changes})`;
  const rows = await db.all<RevisionRow & { ids: string; count: number; isShared: 0 | 1 }>(sql`select
    r.revision, r.note, r.author, r.created_at as createdAt, r.last_urgent as lastUrgent,
    (select json_group_array(id) from (select v.id ${changes} order by v.id limit ${LAYERS_NAMED})) as ids,
    (select count(*) ${changes}) as count,
    exists (select 1 from versions where revision = r.revision limit 1 offset 1) as isShared
    from ${source} order by r.revision desc limit ${limit}`);
  return rows.map((row) => ({ ...row, ids: JSON.parse(row.ids) as string[] }));
}

/** What one revision wrote, by id, with the size of each version and of the one before it. */
export function selectChanged(db: Database, revision: number, limit: number, reach: Reach, after = '') {
  const visible = isWithin(reach, sql`${versions.id}`, sql`${versions.project}`);
  const bytesBefore = sql<number>`coalesce((select earlier.bytes from versions as earlier
    where earlier.id = versions.id and earlier.revision < ${revision} order by earlier.revision desc limit 1), 0)`;
  return db
    .select({ id: versions.id, bytes: versions.bytes, bytesBefore })
    .from(versions)
    .where(and(eq(versions.revision, revision), gt(versions.id, after), visible))
    .orderBy(versions.id)
    .limit(limit);
}

/** Every version after a given one, oldest first, without its text. */
export function selectHistory(db: Database, limit: number, after: { revision: number; id: string }) {
  return db
    .select({ id: versions.id, urgent: versions.urgent, bytes: versions.bytes, by: revisions })
    .from(versions)
    .innerJoin(revisions, eq(revisions.revision, versions.revision))
    .where(sql`(${versions.revision}, ${versions.id}) > (${after.revision}, ${after.id})`)
    .orderBy(versions.revision, versions.id)
    .limit(limit);
}

export const selectRevisionRange = (db: Database, first: number, last: number) =>
  db
    .select()
    .from(revisions)
    .where(between(revisions.revision, first, last));

/** Stores exported history under its own numbers. `added` are the revisions that the store lacks. */
export async function insertHistory(db: Database, added: RevisionRow[], list: NewVersion[]): Promise<void> {
  await db.batch([
    db.insert(revisions).select(sql`select value ->> 'revision', value ->> 'note', value ->> 'author',
      value ->> 'createdAt', value ->> 'lastUrgent' from json_each(${JSON.stringify(added)})`),
    ...writeVersions(db, list),
  ]);
}

/** For each layer, the last save or deletion at or before the given revision. */
export function readEditNotes(d1: D1Database, wanted: { layer: string; through: number }[]) {
  return withDatabase(d1, async (db) => {
    const [first, ...others] = wanted.map(({ layer, through }) =>
      db
        .select({ revision: versions.revision, note: revisions.note })
        .from(versions)
        .innerJoin(revisions, eq(revisions.revision, versions.revision))
        .where(and(eq(versions.id, layer), lte(versions.revision, through)))
        .orderBy(desc(versions.revision))
        .limit(1),
    );
    const found = first ? await db.batch([first, ...others]) : [];
    return wanted.map(({ layer }, at) => ({ layer, ...found[at]?.[0] }));
  });
}
