// Pages of rows that can be long. Such a page ends early, with a cursor, where it would be too large to send.
import { getTableColumns, sql, type Table } from 'drizzle-orm';
import { toPage } from './database.ts';

/** An object's answer may take 32 MiB. */
const OBJECT_PAGE_BYTES = 32_000_000;
/** A row may take 2 MB, so this bounds how much is read past the end of a page. */
const ROWS_AT_ONCE = 10;
const FIELD_BYTES = 16;

/** What a value takes in an object's answer. V8 keeps a text at two bytes a character unless all of it is Latin-1. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length * (/[\u0100-\uffff]/.test(value) ? 2 : 1);
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + FIELD_BYTES + sizeOf(field), 0);
}

/** A page of an object's table. `read` gives the next rows after the last one so far, and `show` makes an item of one. */
export function readObjectPage<Row, Item>(
  limit: number,
  read: (last: Row | undefined, count: number) => Row[],
  cursorOf: (row: Row) => string | number,
  show: (row: Row) => Item,
) {
  const rows: Row[] = [];
  const items: Item[] = [];
  const page = () => ({ items, next_cursor: toPage(rows, items.length, cursorOf).next_cursor });
  for (let bytes = 0; ; ) {
    const batch = read(rows.at(-1), ROWS_AT_ONCE);
    for (const row of batch) {
      rows.push(row);
      if (items.length === limit) return page();
      const item = show(row);
      bytes += sizeOf(item);
      if (bytes > OBJECT_PAGE_BYTES && items.length > 0) return page();
      items.push(item);
    }
    if (batch.length < ROWS_AT_ONCE) return page();
  }
}

/** D1's answer, its parsed rows and the reply are all in memory at once. */
const D1_PAGE_BYTES = 16_000_000;

/** A column for `readD1Page`: the length of all that a row holds. */
export const rowBytes = (table: Table) =>
  sql<number>`${sql.join(
    Object.values(getTableColumns(table)).map((column) => sql`coalesce(length(cast(${column} as blob)), 0)`),
    sql` + `,
  )}`;

/** How many of the rows make a page of at most `maxBytes`. The first always does. */
export function rowsWithin(rows: readonly { bytes: number }[], limit: number, maxBytes: number): number {
  let bytes = 0;
  const over = rows.findIndex((row) => {
    bytes += row.bytes;
    return bytes > maxBytes;
  });
  return over < 0 ? limit : Math.min(Math.max(over, 1), limit);
}

/** A page of a D1 table. Both functions read the first `count` rows of the same query: one their sizes, one the rows. */
export async function readD1Page<Row>(
  limit: number,
  sizes: (count: number) => PromiseLike<{ bytes: number }[]>,
  read: (count: number) => PromiseLike<Row[]>,
  cursorOf: (row: Row) => string | number,
) {
  const count = rowsWithin(await sizes(limit), limit, D1_PAGE_BYTES);
  return toPage(await read(count + 1), count, cursorOf);
}
