import { and, eq, inArray, ne, sql } from 'drizzle-orm';
import { type AuditRow, insertAudit } from './audit.ts';
import { among, type Database, withDatabase } from './database.ts';
import { eventWebhooks } from './schema/event-webhooks.ts';

export type EventWebhookRow = typeof eventWebhooks.$inferSelect;
type Outcome = Pick<EventWebhookRow, 'status'> & Partial<Pick<EventWebhookRow, 'lastDeliveredAt' | 'lastFailure'>>;

const ofProject = (project: string) => eq(eventWebhooks.project, project);

const selectEventWebhook = (db: Database, project: string) => db.select().from(eventWebhooks).where(ofProject(project));

export const readEventWebhook = (d1: D1Database, project: string) =>
  withDatabase(d1, async (db) => ({ webhook: (await selectEventWebhook(db, project)).at(0) }));

/** The webhooks whose last event did not arrive, in the given projects or in all. */
export const readFailingWebhooks = (d1: D1Database, projects: string[] | undefined) =>
  withDatabase(d1, (db) =>
    db
      .select()
      .from(eventWebhooks)
      .where(and(ne(eventWebhooks.status, 'ok'), projects && inArray(eventWebhooks.project, among(projects)))),
  );

export const writeEventWebhook = (d1: D1Database, row: typeof eventWebhooks.$inferInsert, entry: AuditRow) =>
  withDatabase(d1, async (db) => {
    const write = db.insert(eventWebhooks).values(row).onConflictDoUpdate({ target: eventWebhooks.project, set: row });
    const [[saved]] = await db.batch([write.returning(), insertAudit(db, entry)]);
    return saved as EventWebhookRow;
  });

export const deleteEventWebhook = (d1: D1Database, project: string, entry: AuditRow) =>
  withDatabase(d1, (db) => db.batch([db.delete(eventWebhooks).where(ofProject(project)), insertAudit(db, entry)]));

/** A late answer from an earlier URL says nothing of the present one, and only a save ends `stopped`. */
export const writeOutcome = (d1: D1Database, { project, url }: EventWebhookRow, outcome: Outcome) =>
  withDatabase(d1, (db) =>
    db
      .update(eventWebhooks)
      .set(outcome)
      .where(and(ofProject(project), eq(eventWebhooks.url, url), ne(eventWebhooks.status, 'stopped'))),
  );

export const countGivenUp = (d1: D1Database, project: string) =>
  withDatabase(d1, (db) =>
    db
      .update(eventWebhooks)
      .set({ givenUp: sql`${eventWebhooks.givenUp} + 1` })
      .where(ofProject(project)),
  );
