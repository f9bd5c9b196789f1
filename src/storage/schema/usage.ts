import { integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** One row a UTC day for each key, project, tenant, model and revision. Only that key's Meter object writes it. */
export const usage = sqliteTable(
  'usage',
  {
    day: text().notNull(),
    key: text().notNull(),
    /** Empty for no project or tenant, and -1 for no revision, because a primary key treats nulls as distinct. */
    project: text().notNull(),
    tenant: text().notNull().default(''),
    model: text().notNull(),
    revision: integer().notNull(),
    requests: integer().notNull(),
    estimated: integer().notNull(),
    input: integer().notNull(),
    cached: integer().notNull(),
    cacheWritten: integer('cache_written').notNull(),
    output: integer().notNull(),
    /** Dollars at that day's prices. Null for a model with no price. */
    cost: real(),
    /** Scores given that day, less those that were changed. */
    positive: integer().notNull().default(0),
    negative: integer().notNull().default(0),
    /** Records that could not be written. */
    unrecorded: integer().notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.day, table.key, table.project, table.tenant, table.model, table.revision] }),
  ],
);
