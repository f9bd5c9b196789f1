import { type SQL, sql } from 'drizzle-orm';
import { type DrizzleD1Database, drizzle } from 'drizzle-orm/d1';
import { ForewordError } from '../core/errors.ts';
import { asStorageFull } from './full.ts';

export type Database = DrizzleD1Database;

/** A primary key or unique index refused a write: another writer came first. */
export class UniqueViolation extends Error {}

const causes = (error: unknown): string =>
  error instanceof Error ? `${error.cause ? causes(error.cause) : error.message}` : String(error);

/**
 * Runs queries on D1, on its primary unless `replica` is given. Drizzle's errors quote the bound values,
 * so every failure leaves as `storage_unavailable` or `UniqueViolation`.
 *
 * `await withDatabase(runtime.d1, (db) => db.select().from(keys))`
 */
export async function withDatabase<T>(
  d1: D1Database,
  work: (db: Database) => Promise<T>,
  where?: 'replica',
): Promise<T> {
  try {
    return await work(drizzle(where ? (d1.withSession('first-unconstrained') as unknown as D1Database) : d1));
  } catch (cause) {
    if (cause instanceof ForewordError) throw cause;
    if (causes(cause).includes('UNIQUE constraint failed')) throw new UniqueViolation();
    throw (
      asStorageFull(cause) ??
      new ForewordError('storage_unavailable', 'The database did not answer. Try again.', { retryAfter: 1, cause })
    );
  }
}

/** The right side of an `in`, as one parameter however long the list, since D1 binds at most 100. */
export const among = (values: readonly (string | number)[]) =>
  sql`(select value from json_each(${JSON.stringify(values)}))`;

/** Opaque, so that it is safe in an address and `cursorSchema` can tell one that was cut short or made up. */
export const toCursor = (place: string | number) => Buffer.from(JSON.stringify(String(place))).toString('base64url');

/** Shapes rows that were read with `limit + 1` into a page. */
export function toPage<Row>(rows: Row[], limit: number, cursorOf: (row: Row) => string | number) {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last ? toCursor(cursorOf(last)) : null };
}

/** Selects these columns of a query that is written in SQL, so that it can stand in a batch. */
export const columnsNamed = <Row>(...names: (keyof Row & string)[]) =>
  Object.fromEntries(names.map((name) => [name, sql`${sql.identifier(name)}`])) as {
    [Name in keyof Row]: SQL<Row[Name]>;
  };
