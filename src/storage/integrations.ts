import { and, eq, type SQL } from 'drizzle-orm';
import { type AuditRow, writeAudited } from './audit.ts';
import { type Database, withDatabase } from './database.ts';
import type { EventWebhookRow } from './event-webhooks.ts';
import { eventWebhooks } from './schema/event-webhooks.ts';
import { contextWebhooks, mcpServers } from './schema/integrations.ts';

export type McpRow = typeof mcpServers.$inferSelect;
export type WebhookRow = typeof contextWebhooks.$inferSelect;

export interface Integrations {
  servers: McpRow[];
  webhook: WebhookRow | undefined;
  eventWebhook: EventWebhookRow | undefined;
}

export const integrationQueries = (db: Database, project: string | SQL) =>
  [
    db.select().from(mcpServers).where(eq(mcpServers.project, project)).orderBy(mcpServers.server),
    db.select().from(contextWebhooks).where(eq(contextWebhooks.project, project)),
    db.select().from(eventWebhooks).where(eq(eventWebhooks.project, project)),
  ] as const;

export const toIntegrations = ([servers, [webhook], [eventWebhook]]: [
  McpRow[],
  WebhookRow[],
  EventWebhookRow[],
]): Integrations => ({ servers, webhook, eventWebhook });

export const readIntegrations = (d1: D1Database, project: string): Promise<Integrations> =>
  withDatabase(d1, async (db) => toIntegrations([...(await db.batch(integrationQueries(db, project)))]));

export const writeMcpServer = (d1: D1Database, row: McpRow, entry: AuditRow) =>
  writeAudited(d1, entry, (db) =>
    db
      .insert(mcpServers)
      .values(row)
      .onConflictDoUpdate({ target: [mcpServers.project, mcpServers.server], set: row }),
  );

export const deleteMcpServer = (d1: D1Database, project: string, server: string, entry: AuditRow) =>
  writeAudited(d1, entry, (db) =>
    db.delete(mcpServers).where(and(eq(mcpServers.project, project), eq(mcpServers.server, server))),
  );

export const writeWebhook = (d1: D1Database, row: WebhookRow, entry: AuditRow) =>
  writeAudited(d1, entry, (db) =>
    db.insert(contextWebhooks).values(row).onConflictDoUpdate({ target: contextWebhooks.project, set: row }),
  );

export const deleteWebhook = (d1: D1Database, project: string, entry: AuditRow) =>
  writeAudited(d1, entry, (db) => db.delete(contextWebhooks).where(eq(contextWebhooks.project, project)));
