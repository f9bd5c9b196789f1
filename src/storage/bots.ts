import { and, desc, eq, exists, gt, lte, notInArray, sql } from 'drizzle-orm';
import { HOUR_MS } from '../core/constants.ts';
import { type AuditRow, insertAudit } from './audit.ts';
import type { Database } from './database.ts';
import { readD1Page, rowBytes } from './long-page.ts';
import { botChatIds, botNotices, bots, botThreadHours } from './schema/bots.ts';

export type BotRow = typeof bots.$inferSelect;
export type NoticeRow = typeof botNotices.$inferSelect;

const NOTICES_KEPT = 50;

export async function selectBot(db: Database, name: string): Promise<BotRow | undefined> {
  return (await db.select().from(bots).where(eq(bots.name, name)))[0];
}

export function selectBots(db: Database, limit: number, after = '') {
  const where = gt(bots.name, after);
  return readD1Page(
    limit,
    (count) =>
      db
        .select({ bytes: rowBytes(bots) })
        .from(bots)
        .where(where)
        .orderBy(bots.name)
        .limit(count),
    (count) => db.select().from(bots).where(where).orderBy(bots.name).limit(count),
    (row) => row.name,
  );
}

export const upsertBot = (db: Database, row: BotRow) =>
  db.insert(bots).values(row).onConflictDoUpdate({ target: bots.name, set: row });

/** Replaces a bot and records that, unless it has changed since `updatedAt`. Gives whether it did. */
export async function replaceBot(db: Database, row: BotRow, updatedAt: number, entry: AuditRow): Promise<boolean> {
  const unchanged = and(eq(bots.name, row.name), eq(bots.updatedAt, updatedAt));
  const [, replaced] = await db.batch([
    insertAudit(db, entry, exists(db.select({ name: bots.name }).from(bots).where(unchanged))),
    db.update(bots).set(row).where(unchanged).returning({ name: bots.name }),
  ]);
  return replaced.length > 0;
}

export const deleteBot = (db: Database, name: string, entry: AuditRow) =>
  db.batch([
    insertAudit(db, entry),
    db.delete(bots).where(eq(bots.name, name)),
    db.delete(botNotices).where(eq(botNotices.bot, name)),
    db.delete(botThreadHours).where(eq(botThreadHours.bot, name)),
    db.delete(botChatIds).where(eq(botChatIds.bot, name)),
  ]);

export async function selectFirstChat(db: Database, bot: string, lastingId: string): Promise<string | undefined> {
  const rows = await db
    .select()
    .from(botChatIds)
    .where(and(eq(botChatIds.bot, bot), eq(botChatIds.lastingId, lastingId)));
  return rows[0]?.chat;
}

/** Gives the chat that is stored, which is another if someone was first. */
export async function keepFirstChat(db: Database, row: typeof botChatIds.$inferInsert): Promise<string> {
  const target = [botChatIds.bot, botChatIds.lastingId];
  const [kept] = await db
    .insert(botChatIds)
    .values(row)
    .onConflictDoUpdate({ target, set: { bot: row.bot } })
    .returning();
  return kept?.chat ?? row.chat;
}

export function selectNotices(db: Database, bot: string): Promise<NoticeRow[]> {
  return db.select().from(botNotices).where(eq(botNotices.bot, bot)).orderBy(desc(botNotices.at));
}

export async function upsertNotice(db: Database, row: NoticeRow): Promise<void> {
  const { bot, kind, chat, at } = botNotices;
  const alike = and(eq(bot, row.bot), eq(kind, row.kind));
  const latest = db.select({ chat }).from(botNotices).where(alike).orderBy(desc(at)).limit(NOTICES_KEPT);
  await db.batch([
    db
      .insert(botNotices)
      .values(row)
      .onConflictDoUpdate({ target: [bot, kind, chat], set: row }),
    db.delete(botNotices).where(and(alike, notInArray(chat, latest))),
  ]);
}

/** Counts a message, and gives how many came before it in the chat's hour. */
export async function addThreadMessage(db: Database, name: string, id: string, now: number): Promise<number> {
  const { bot, chat, start, messages } = botThreadHours;
  const [, [row]] = await db.batch([
    db.delete(botThreadHours).where(and(eq(bot, name), eq(chat, id), lte(start, now - HOUR_MS))),
    db
      .insert(botThreadHours)
      .values({ bot: name, chat: id, start: now, messages: 1 })
      .onConflictDoUpdate({ target: [bot, chat], set: { messages: sql`${messages} + 1` } })
      .returning({ messages }),
  ]);
  return (row?.messages ?? 1) - 1;
}
