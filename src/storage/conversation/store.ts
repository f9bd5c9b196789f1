import { and, asc, between, count, desc, eq, gt, gte, inArray, isNull, lt, lte, sql } from 'drizzle-orm';
import type { SessionDatabase, SessionDb } from '../session/database.ts';
import {
  chatTokens,
  conversation,
  conversationFailures,
  history,
  inbox,
  outbox,
  transcript,
} from '../session-schema/conversation.ts';
import { approvalsOf } from './approvals.ts';
import { byUserOf } from './by-user.ts';
import { eventsOf } from './events.ts';
import { upgradeTurn } from './turn.ts';
import type { InboxMessage, OverheardLine } from './types.ts';
import { waitingOf } from './waiting.ts';

export type ConversationRow = typeof conversation.$inferSelect;
export type HistoryRow = typeof history.$inferSelect;
export type TranscriptRow = typeof transcript.$inferSelect;
export type NewTranscriptRow = typeof transcript.$inferInsert;
export type StoredToken = typeof chatTokens.$inferSelect;
export type OutboxRow = typeof outbox.$inferSelect;
export type ConversationStore = ReturnType<typeof conversationStore>;

/** Gives the database, or throws once the session has been erased. */
type Connect = () => SessionDb;

const FAILURES_KEPT = 20;
const { placeholder } = sql;

/** Building a query costs more than running it, so those that every turn runs many times are built once. */
function prepared<Query>(db: Connect, build: (db: SessionDb) => { prepare(): Query }): () => Query {
  let query: Query | undefined;
  return () => {
    const connection = db();
    query ??= build(connection).prepare();
    return query;
  };
}

const preparedQueries = (db: Connect) => ({
  addMessage: prepared(db, (on) =>
    on
      .insert(inbox)
      .values({ id: placeholder('id'), position: placeholder('position'), message: placeholder('message') })
      .onConflictDoNothing(),
  ),
  waiting: prepared(db, (on) =>
    on
      .select({ message: inbox.message })
      .from(inbox)
      .where(isNull(inbox.turn))
      .orderBy(asc(inbox.position), asc(inbox.seq))
      .limit(placeholder('limit')),
  ),
  history: prepared(db, (on) =>
    on
      .select()
      .from(history)
      .where(between(history.turn, placeholder('first'), placeholder('last')))
      .orderBy(asc(history.turn), asc(history.seq)),
  ),
  firstReply: prepared(db, (on) => on.select().from(outbox).orderBy(asc(outbox.seq)).limit(1)),
});

type Queries = ReturnType<typeof preparedQueries>;

/** 0.1.0 stored only a line's text. */
const upgradeLine = (line: OverheardLine | string) => (typeof line === 'string' ? { text: line } : line);

const upgradeMessage = ({ media, ...message }: InboxMessage): InboxMessage =>
  media ? { ...message, attachments: [{ label: media }] } : message;

/** The conversation's one row, which is kept in memory. Change it only through `update`. */
function rowOf(db: Connect, hasTables: () => boolean) {
  let cached: ConversationRow | undefined;
  function find() {
    if (!hasTables()) return undefined;
    if (cached) return cached;
    const row = db().select().from(conversation).get();
    cached = row && {
      ...row,
      running: row.running && upgradeTurn(row.running),
      overheard: row.overheard.map(upgradeLine),
    };
    return cached;
  }
  return {
    /** Unlike every other query, it does not create the tables. */
    find,
    /** Creates the row unless it exists. */
    begin({ owner, id }: { owner: string; id: string }) {
      cached = find() ?? db().insert(conversation).values({ owner, id }).returning().get();
      return cached;
    },
    /** For use after `begin`. */
    get: () => find() as ConversationRow,
    update(changes: Partial<ConversationRow>) {
      db().update(conversation).set(changes).run();
      cached &&= { ...cached, ...structuredClone(changes) };
    },
    transaction<Result>(work: () => Result): Result {
      try {
        return db().transaction(work as () => never);
      } catch (error) {
        cached = undefined;
        throw error;
      }
    },
  };
}

const removeTurns =
  (db: Connect, table: typeof inbox | typeof transcript | typeof history) => (first: number, last: number) =>
    db()
      .delete(table)
      .where(between(table.turn, first, last))
      .run();

const inboxOf = (db: Connect, queries: Queries) => ({
  /** Does nothing when the id is known. */
  add: (message: InboxMessage, position: number) => queries.addMessage().run({ id: message.id, position, message }),
  find: (id: string) => db().select({ turn: inbox.turn }).from(inbox).where(eq(inbox.id, id)).get(),
  waiting: (limit: number) =>
    queries
      .waiting()
      .all({ limit })
      .flatMap(({ message }) => (message ? upgradeMessage(message) : [])),
  /** For a message that still waits. */
  replace: (message: InboxMessage) =>
    db()
      .update(inbox)
      .set({ message })
      .where(and(eq(inbox.id, message.id), isNull(inbox.turn)))
      .run(),
  countWaiting: () => db().select({ rows: count() }).from(inbox).where(isNull(inbox.turn)).get()?.rows ?? 0,
  take: (ids: string[], turn: number) =>
    db().update(inbox).set({ turn, message: null }).where(inArray(inbox.id, ids)).run(),
  remember: (id: string, turn: number) => db().insert(inbox).values({ id, turn, position: 0 }).run(),
  remove: removeTurns(db, inbox),
});

const transcriptOf = (db: Connect) => ({
  add: (row: NewTranscriptRow) => db().insert(transcript).values(row).returning().get(),
  ofTurn: (turn: number) => db().select().from(transcript).where(eq(transcript.turn, turn)).all(),
  /** Only for a person's message, whose id the inbox has. */
  find: (id: string) =>
    db()
      .select()
      .from(transcript)
      .where(
        and(
          eq(transcript.id, id),
          inArray(transcript.turn, db().select({ turn: inbox.turn }).from(inbox).where(eq(inbox.id, id))),
        ),
      )
      .get(),
  setScore: (record: string, score: number) =>
    db().update(transcript).set({ score }).where(eq(transcript.record, record)).run(),
  markUndelivered: (turn: number, id: string) =>
    db()
      .update(transcript)
      .set({ undelivered: true })
      .where(and(eq(transcript.turn, turn), eq(transcript.id, id)))
      .run(),
  hasOperatorReply: (first: number, last: number) =>
    db()
      .select({ seq: transcript.seq })
      .from(transcript)
      .where(and(between(transcript.turn, first, last), eq(transcript.by, 'operator')))
      .get() !== undefined,
  userMessages: (first: number, last: number) =>
    db()
      .select({ text: transcript.text })
      .from(transcript)
      .where(and(between(transcript.turn, first, last), eq(transcript.role, 'user')))
      .orderBy(asc(transcript.turn), asc(transcript.seq))
      .all(),
  userMessagesFrom(turn: number) {
    const written = and(gte(transcript.turn, turn), eq(transcript.role, 'user'));
    const latest = db()
      .select()
      .from(transcript)
      .where(written)
      .orderBy(desc(transcript.turn), desc(transcript.seq))
      .limit(1)
      .get();
    return {
      count: db().select({ rows: count() }).from(transcript).where(written).get()?.rows ?? 0,
      latest: latest?.text,
    };
  },
  after: (seq: number, limit: number) =>
    db().select().from(transcript).where(gt(transcript.seq, seq)).orderBy(asc(transcript.seq)).limit(limit).all(),
  remove: removeTurns(db, transcript),
});

const historyOf = (db: Connect, queries: Queries) => ({
  add: (row: typeof history.$inferInsert) => db().insert(history).values(row).run(),
  /** By turn first, because an operator may reply while an earlier turn is still under way. */
  between: (first: number, last: number) => queries.history().all({ first, last }),
  setTokens: (seq: number, tokens: number) => db().update(history).set({ tokens }).where(eq(history.seq, seq)).run(),
  remove: removeTurns(db, history),
});

const outboxOf = (db: Connect, queries: Queries) => ({
  add: (row: typeof outbox.$inferInsert) => db().insert(outbox).values(row).run(),
  first: () => queries.firstReply().get(),
  all: () => db().select().from(outbox).all(),
  update: (seq: number, changes: Partial<OutboxRow>) =>
    db().update(outbox).set(changes).where(eq(outbox.seq, seq)).run(),
  remove: (seq: number) => db().delete(outbox).where(eq(outbox.seq, seq)).run(),
});

const tokensOf = (db: Connect) => ({
  add: (row: StoredToken) => db().insert(chatTokens).values(row).onConflictDoNothing().run(),
  find: (id: string) => db().select().from(chatTokens).where(eq(chatTokens.id, id)).get(),
  setLeft: (id: string, messagesLeft: number) =>
    db().update(chatTokens).set({ messagesLeft }).where(eq(chatTokens.id, id)).run(),
  removeExpired: (now: number) => db().delete(chatTokens).where(lt(chatTokens.expiresAt, now)).run(),
});

const failuresOf = (db: Connect) => ({
  add(row: typeof conversationFailures.$inferInsert) {
    const { seq } = db().insert(conversationFailures).values(row).returning().get();
    db()
      .delete(conversationFailures)
      .where(lte(conversationFailures.seq, seq - FAILURES_KEPT))
      .run();
  },
  latest: () => db().select().from(conversationFailures).orderBy(desc(conversationFailures.seq)).all(),
});

/** The tables of one hosted conversation. Every query is synchronous, so none can interleave with another request. */
export function conversationStore(database: SessionDatabase, erased: AbortSignal) {
  const unlessErased = () => {
    erased.throwIfAborted();
    return database;
  };
  const db = () => unlessErased().open('conversation');
  const queries = preparedQueries(db);
  return {
    ...rowOf(db, () => unlessErased().has('conversation')),
    inbox: inboxOf(db, queries),
    transcript: transcriptOf(db),
    history: historyOf(db, queries),
    outbox: outboxOf(db, queries),
    tokens: tokensOf(db),
    failures: failuresOf(db),
    approvals: approvalsOf(db),
    waiting: waitingOf(db),
    events: eventsOf(db),
    byUser: byUserOf(db),
  };
}
