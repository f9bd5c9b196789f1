import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { RefreshPolicy } from '../../core/types.ts';

/** For listing only. A session's own object is the truth about it. */
export const sessions = sqliteTable(
  'sessions',
  {
    owner: text().notNull(),
    id: text().notNull(),
    project: text(),
    surface: text().notNull(),
    refresh: text().$type<RefreshPolicy>().notNull(),
    createdAt: integer('created_at').notNull(),
    /** Since when something in its conversation has waited for a person. */
    waitingSince: integer('waiting_since'),
    tenant: text(),
  },
  (table) => [
    primaryKey({ columns: [table.owner, table.id] }),
    index('sessions_by_project').on(table.project, table.owner, table.id),
    index('sessions_by_tenant').on(table.tenant, table.owner, table.id).where(sql`tenant is not null`),
    index('sessions_by_time').on(table.createdAt, table.owner, table.id),
    index('sessions_waiting').on(table.waitingSince, table.owner, table.id).where(sql`waiting_since is not null`),
  ],
);
