import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The projects whose turns are recorded. The records themselves are in objects. */
export const recording = sqliteTable('recording', {
  project: text().primaryKey(),
  days: integer().notNull(),
  sample: real().notNull(),
  shards: integer(),
  setAt: integer('set_at').notNull(),
});
