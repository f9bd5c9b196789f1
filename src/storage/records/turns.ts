import { and, asc, desc, eq, gt, gte, inArray, isNull, lt, or, type SQL, sql } from 'drizzle-orm';
import type { DrizzleSqliteDODatabase as Db } from 'drizzle-orm/durable-sqlite';
import { allTermsOf } from '../../core/search/terms.ts';
import { among } from '../database.ts';
import { erasures, pieces, turns } from './schema.ts';

export type TurnRow = typeof turns.$inferSelect;
export type NewTurnRow = Omit<TurnRow, 'step' | 'replaced' | 'score' | 'comment'>;

/** Places in one shard are this far apart, and each of a day's shards has its own remainder. */
export const PLACE_STRIDE = 16;

export interface RowFilter {
  /** Places from the first, and below the second. */
  from: number;
  before: number;
  search?: string;
  score?: number;
  owners?: string[];
  /** Null is for the records of no tenant. */
  tenant?: string | null;
  session?: string;
  users?: string[];
  revision?: number;
  model?: string;
  warning?: string;
  /** Only turns that a model answered in full. */
  answered?: boolean;
}

const INSERTED = [
  ...['place', 'id', 'step', 'replaced', 'startedAt', 'holder', 'owner', 'tenant', 'session', 'user', 'revision'],
  ...[
    'model',
    'history',
    'earlierHistory',
    'messageCount',
    'score',
    'comment',
    'summary',
    'request',
    'prompt',
    'details',
  ],
] as (keyof TurnRow)[];
const INSERT = `insert or ignore into turns (${INSERTED.join()}) values (${INSERTED.map(() => '?').join()})`;

/**
 * The index of words also holds a tag for each value that a list filters by, so that a rare value needs no scan and no
 * index of its own. No word has the mark. Different values may share a tag, so each row is still checked.
 */
const tagOf = (field: string, value: string | number) =>
  `§${field}§${String(value)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')}`;

function tagsOf({ owner, tenant, session, user, revision, model, summary }: NewTurnRow): string[] {
  const { provider, warnings }: { provider: string | null; warnings: string[] } = JSON.parse(summary);
  const values = Object.entries({ owner, tenant, session, user, revision, model });
  return [
    ...values.flatMap(([field, value]) => (value === null || value === undefined ? [] : tagOf(field, value))),
    ...(provider && model ? [tagOf('model', `${provider}:${model}`)] : []),
    ...warnings.map((code) => tagOf('warning', code)),
  ];
}

/** Whether a call is stored already, or was erased while it was under way. */
export function isSettled(
  storage: SqlStorage,
  { id, startedAt, holder }: Pick<TurnRow, 'id' | 'startedAt' | 'holder'>,
) {
  const select = `select 1 from turns where id = ?1 and startedAt = ?2
    union all select 1 from erasures where holder = ?3 and upTo >= ?2`;
  return storage.exec(select, id, startedAt, holder).toArray().length > 0;
}

/**
 * Stores a call at the first free place from its own. This runs for every turn, so it is plain SQL: Drizzle takes longer
 * to write a statement than SQLite takes to run it. Call it inside a transaction.
 */
export function insertTurn(storage: SqlStorage, row: NewTurnRow, words: string): void {
  const select = 'select place, startedAt, score, comment from turns where id = ? order by startedAt';
  const others = storage.exec<Pick<TurnRow, 'place' | 'startedAt' | 'score' | 'comment'>>(select, row.id).toArray();
  const last = others.at(-1);
  const replaced = last !== undefined && last.startedAt > row.startedAt;
  if (last && !replaced) storage.exec('update turns set replaced = 1 where place = ?', last.place);
  const full = {
    ...row,
    step: others.length + 1,
    replaced: Number(replaced),
    score: last?.score,
    comment: last?.comment,
  };
  while (storage.exec(INSERT, ...INSERTED.map((column) => full[column] ?? null)).rowsWritten === 0)
    full.place += PLACE_STRIDE;
  const terms = [...allTermsOf(words), ...tagsOf(row)].join(' ');
  storage.exec('insert into turn_terms (rowid, terms) values (?, ?)', full.place, terms);
}

export const selectTurn = (db: Db, id: string, step?: number) =>
  db
    .select()
    .from(turns)
    .where(and(eq(turns.id, id), step ? eq(turns.step, step) : eq(turns.replaced, false)))
    .get();

export const selectTurnsById = (db: Db, ids: string[]) =>
  db
    .select()
    .from(turns)
    .where(inArray(turns.id, among(ids)))
    .all();

function conditionsOf({ score, owners, tenant, session, users, revision, model, warning, answered }: RowFilter) {
  return and(
    eq(turns.replaced, false),
    score ? eq(turns.score, score) : undefined,
    owners && inArray(turns.owner, owners),
    tenant === null ? isNull(turns.tenant) : tenant ? eq(turns.tenant, tenant) : undefined,
    session ? eq(turns.session, session) : undefined,
    users && inArray(turns.user, among(users)),
    revision === undefined ? undefined : eq(turns.revision, revision),
    model
      ? sql`${model.toLowerCase()} in (lower(${turns.model}), lower((${turns.summary} ->> 'provider') || ':' || ${turns.model}))`
      : undefined,
    warning ? sql`instr(${turns.summary} -> 'warnings', ${JSON.stringify(warning)}) > 0` : undefined,
    answered ? sql`${turns.summary} ->> 'status' = 200 and ${turns.summary} ->> 'error' is null` : undefined,
  );
}

/** One FTS5 clause for each filter that has tags. A tag cannot end its quotes. */
function tagClausesOf({ owners, tenant, session, users, revision, model, warning }: RowFilter): string[] {
  return Object.entries({ owner: owners, tenant, session, user: users, revision, model, warning }).flatMap(
    ([field, wanted]) => {
      const tags = [wanted ?? []].flat().flatMap((value) => (value === '' ? [] : `"${tagOf(field, value)}"`));
      return tags.length > 0 ? `(${tags.join(' OR ')})` : [];
    },
  );
}

/** Newest first. A search walks the index of words in that order, so a common word costs no more than a rare one. */
export function selectTurns(db: Db, filter: RowFilter, limit: number): TurnRow[] {
  const { search, score, from, before } = filter;
  const newest = (where: SQL | undefined) => db.select().from(turns).where(where).orderBy(desc(turns.place));
  const conditions = conditionsOf(filter);
  // In lower case, "PayPal" is one word. A term has only letters, marks and digits, so it cannot end its quotes.
  const terms = allTermsOf(search?.toLowerCase() ?? '').map((term) => `"${term}"`);
  if (search && terms.length === 0) return [];
  const clauses = [...terms, ...tagClausesOf(filter)];
  // Few turns have a score, so its own index is shorter than most tags'.
  if (clauses.length === 0 || (score && !search))
    return newest(and(gte(turns.place, from), lt(turns.place, before), conditions))
      .limit(limit)
      .all();
  const found = sql`(select turn_terms.rowid from turn_terms cross join ${turns} on ${turns.place} = turn_terms.rowid
    where turn_terms match ${clauses.join(' AND ')} and turn_terms.rowid >= cast(${from} as integer)
      and turn_terms.rowid < cast(${before} as integer) and ${conditions}
    order by turn_terms.rowid desc limit ${limit})`;
  return newest(inArray(turns.place, found)).all();
}

export type Thread = Pick<
  TurnRow,
  'place' | 'holder' | 'owner' | 'tenant' | 'session' | 'history' | 'earlierHistory' | 'messageCount'
>;

/** The request before or after one, in its session or else in the conversation that its history shows. */
export function selectNeighbour(db: Db, row: Thread, side: 'before' | 'after'): TurnRow | undefined {
  const [beyond, order] = side === 'before' ? [lt, desc] : [gt, asc];
  const own = row.history ?? '';
  const nextTurn = side === 'before' ? eq(turns.history, row.earlierHistory ?? '') : eq(turns.earlierHistory, own);
  const sameHistory = and(
    eq(turns.owner, row.owner),
    sql`${turns.tenant} is ${row.tenant}`,
    beyond(turns.messageCount, row.messageCount),
    or(eq(turns.history, own), nextTurn),
  );
  return db
    .select()
    .from(turns)
    .where(and(eq(turns.holder, row.holder), beyond(turns.place, row.place), row.session ? undefined : sameHistory))
    .orderBy(order(turns.place))
    .limit(1)
    .get();
}

export const writeFeedback = (db: Db, id: string, score: number, comment: string | null) =>
  db.update(turns).set({ score, comment }).where(eq(turns.id, id)).run();

/** Call it inside a transaction. */
export function eraseHolder(db: Db, holder: string, upTo: number): void {
  db.run(
    sql`delete from turn_terms where rowid in (select ${turns.place} from ${turns} where ${turns.holder} = ${holder})`,
  );
  db.delete(turns).where(eq(turns.holder, holder)).run();
  db.delete(pieces).where(eq(pieces.holder, holder)).run();
  const later = { upTo: sql`max(${erasures.upTo}, ${upTo})` };
  db.insert(erasures).values({ holder, upTo }).onConflictDoUpdate({ target: erasures.holder, set: later }).run();
}
