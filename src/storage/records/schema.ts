import { sql } from 'drizzle-orm';
import { index, integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** One row a model call. Drizzle cannot describe its FTS5 index, `turn_terms`, so the migration creates that by hand. It keeps its terms and has `secure-delete`, or an erased turn's words would stay in it. */
export const turns = sqliteTable(
  'turns',
  {
    /** Its place in time among all the project's records, and its row in `turn_terms`. */
    place: integer().primaryKey(),
    id: text().notNull(),
    /** The calls of a hosted turn share an id. They are counted from 1, and all but the last are `replaced`. */
    step: integer().notNull(),
    replaced: integer({ mode: 'boolean' }).notNull(),
    startedAt: integer().notNull(),
    holder: text().notNull(),
    owner: text().notNull(),
    tenant: text(),
    session: text(),
    user: text(),
    revision: integer().notNull(),
    model: text(),
    /** Digests of the history up to this turn and up to the one before, which link requests that have no session. */
    history: text(),
    earlierHistory: text(),
    messageCount: integer().notNull(),
    score: integer(),
    comment: text(),
    /** JSON: what a list shows. */
    summary: text().notNull(),
    /** The digests of its three texts in `pieces`. */
    request: text().notNull(),
    prompt: text().notNull(),
    details: text().notNull(),
  },
  (table) => [
    uniqueIndex('turns_by_id').on(table.id, table.startedAt),
    index('turns_by_holder').on(table.holder),
    index('turns_by_score').on(table.score).where(sql`score is not null`),
  ],
);

/** The pieces that texts are made of. Each holder has its own, so that erasing one leaves none of its words. */
export const pieces = sqliteTable(
  'pieces',
  {
    holder: text().notNull(),
    digest: text().notNull(),
    /** Whether the body is the digests of other pieces, and not text. */
    isList: integer({ mode: 'boolean' }).notNull(),
    body: text().notNull(),
  },
  (table) => [uniqueIndex('pieces_by_digest').on(table.holder, table.digest)],
);

/** A record that was under way at an erasure must not be stored after it. */
export const erasures = sqliteTable('erasures', { holder: text().primaryKey(), upTo: integer().notNull() });
