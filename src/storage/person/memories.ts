import { and, count, desc, eq, gt, inArray, lt, lte, min, or, type SQL, sql } from 'drizzle-orm';
import type { DrizzleSqliteDODatabase as Db } from 'drizzle-orm/durable-sqlite';
import type { Ranked } from '../../core/search/rank.ts';
import { queryTermsOf, termsOf } from '../../core/search/terms.ts';
import { signsOf } from '../../core/search/vectors.ts';
import { among } from '../database.ts';
import { memories } from './schema/memories.ts';

const { seq, id, text, user, session, createdAt, embeddedBy } = memories;
const ITEM = { seq, id, text, user, session, createdAt };

export type MemoryRow = Pick<typeof memories.$inferSelect, keyof typeof ITEM>;
export type NewMemory = Omit<MemoryRow, 'seq'>;

const select = (db: Db, where?: SQL) => db.select(ITEM).from(memories).where(where);

export const findMemory = (db: Db, wanted: string) => select(db, eq(id, wanted)).get();

export const memoriesAt = (db: Db, seqs: number[]) => select(db, inArray(seq, among(seqs))).all();

/** Newest first, from those stored after `since`. `before` is the last row of the page before. */
export function latestRows(db: Db, since: number, limit: number, before?: Pick<MemoryRow, 'createdAt' | 'seq'>) {
  const earlier = before && sql`(${createdAt}, ${seq}) < (${before.createdAt}, ${before.seq})`;
  return select(db, and(gt(createdAt, since), earlier))
    .orderBy(desc(createdAt), desc(seq))
    .limit(limit)
    .all();
}

export const rowsOfUser = (db: Db, limit: number, storedUnder?: string) =>
  select(db, storedUnder === undefined ? undefined : eq(user, storedUnder))
    .limit(limit)
    .all();

export const countRows = (db: Db, since = 0) =>
  db.select({ rows: count() }).from(memories).where(gt(createdAt, since)).get()?.rows ?? 0;

export const oldestTime = (db: Db) =>
  db
    .select({ at: min(createdAt) })
    .from(memories)
    .get()?.at ?? undefined;

/** A text that is there already keeps its row, and counts as new again. Call it inside a transaction. */
export function writeMemory(db: Db, row: NewMemory): void {
  const known = findMemory(db, row.id);
  if (known) {
    if (row.createdAt > known.createdAt)
      db.update(memories).set({ createdAt: row.createdAt, session: row.session }).where(eq(id, row.id)).run();
    return;
  }
  const added = db.insert(memories).values(row).returning({ seq }).get();
  db.run(sql`insert into memory_terms (rowid, terms) values (${added.seq}, ${termsOf(row.text).join(' ')})`);
}

/** Call it inside a transaction. */
function remove(db: Db, where: SQL): void {
  db.run(sql`delete from memory_terms where rowid in (select ${seq} from ${memories} where ${where})`);
  const removed = db.delete(memories).where(where).returning({ seq }).all();
  // Until it is merged, the index only marks a row's terms as deleted.
  if (removed.length > 0) db.run(sql`insert into memory_terms (memory_terms) values ('optimize')`);
}

export const removeMemories = (db: Db, ids: string[]) => remove(db, inArray(id, among(ids)));

export const removeUpTo = (db: Db, time: number) => remove(db, lte(createdAt, time));

/** The rows that share a term with the query, best first by BM25. The later one wins a tie, since it may correct the other. */
export function matchWords(db: Db, query: string, limit: number): Ranked<number> {
  // A term has only letters, marks and digits, so it cannot end its quotes.
  const anyTerm = queryTermsOf(query)
    .map((term) => `"${term}"`)
    .join(' OR ');
  if (!anyTerm) return [];
  const rows = db.all<{ rowid: number; score: number }>(
    sql`select rowid, -bm25(memory_terms) as score from memory_terms where memory_terms match ${anyTerm} order by score desc, rowid desc limit ${limit}`,
  );
  return rows.map(({ rowid, score }) => [rowid, score]);
}

/** Two ranges, because an index cannot serve `<>`. */
export const notEmbeddedBy = (db: Db, model: string, limit: number) =>
  select(db, or(lt(embeddedBy, model), gt(embeddedBy, model)))
    .limit(limit)
    .all();

export function writeVector(db: Db, at: number, model: string, vector: Int8Array): void {
  db.run(
    sql`update memories set embeddedBy = ${model}, signs = ${signsOf(vector).buffer}, vector = ${vector.buffer} where seq = ${at}`,
  );
}

/** Read from the index alone, so the texts and vectors stay on disk. */
export const signsBy = (db: Db, model: string) =>
  db.values<[number, ArrayBuffer]>(sql`select seq, signs from memories where embeddedBy = ${model}`);

export const vectorsAt = (db: Db, seqs: number[]) =>
  db
    .values<[number, ArrayBuffer]>(sql`select seq, vector from memories where seq in ${among(seqs)} order by seq desc`)
    .map(([at, vector]) => [at, new Int8Array(vector)] as const);
