import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

// Cloudflare bills each row that is written, and an index's row too. So there are two tables, and no index.

/**
 * JSON that may be larger than a row: the session's state, its contracts, their rendered prefixes, and the last request
 * of each conversation. Drizzle cannot say WITHOUT ROWID, so the migration adds that by hand.
 */
export const documents = sqliteTable(
  'documents',
  { name: text().notNull(), chunk: integer().notNull(), body: text().notNull() },
  (table) => [primaryKey({ columns: [table.name, table.chunk] })],
);

/** Each request's report, and the turn block if it was issued one. Of two blocks for a turn, the newer is replayed. */
export const requests = sqliteTable('requests', {
  id: integer().primaryKey(),
  /** Names its conversation, by the first message. */
  root: text(),
  turn: text(),
  digest: text(),
  usage: text(),
  block: text(),
  report: text(),
});
