import { and, eq, gt, or, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { readD1Page, rowBytes } from './long-page.ts';
import { keys } from './schema/keys.ts';

export type KeyRow = typeof keys.$inferInsert;

export const selectKey = (db: Database, hashOrId: string) =>
  db
    .select()
    .from(keys)
    .where(or(eq(keys.hash, hashOrId), eq(keys.id, hashOrId)));

export function selectKeys(db: Database, limit: number, after = '', name?: string) {
  const where = and(gt(keys.id, after), name === undefined ? undefined : sql`${keys.grant} ->> 'name' = ${name}`);
  return readD1Page(
    limit,
    (count) =>
      db
        .select({ bytes: rowBytes(keys) })
        .from(keys)
        .where(where)
        .orderBy(keys.id)
        .limit(count),
    (count) => db.select().from(keys).where(where).orderBy(keys.id).limit(count),
    (row) => row.id,
  );
}

/** Every origin that a key lists. */
export async function selectKeyOrigins(db: Database): Promise<string[]> {
  const rows = await db.all<{ value: string }>(
    sql`select distinct value from ${keys}, json_each(${keys.grant}, '$.origins')`,
  );
  return rows.map(({ value }) => value);
}

export const insertKey = (db: Database, row: KeyRow) => db.insert(keys).values(row);

export const markUsed = (db: Database, id: string, day: string) =>
  db.update(keys).set({ lastUsed: day }).where(eq(keys.id, id));

export const deleteKey = (db: Database, id: string) => db.delete(keys).where(eq(keys.id, id));
