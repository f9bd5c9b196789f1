import type { ModelMessage } from 'ai';
import { index, integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Attachment } from '../../core/attachment.ts';
import type { Json } from '../../core/json.ts';
import type { EventData } from '../conversation/events.ts';
import type { HostedTurn, TurnOrigin } from '../conversation/turn.ts';
import type {
  Borrowed,
  BotBinding,
  Button,
  Failure,
  InboxMessage,
  OverheardLine,
  ReplyAddress,
  StoredCard,
  TurnToRemember,
} from '../conversation/types.ts';
import type { WaitingItem } from '../conversation/waiting.ts';

const seq = () => integer().primaryKey({ autoIncrement: true });
const flag = () => integer({ mode: 'boolean' }).notNull().default(false);
const count = () => integer().notNull().default(0);
const json = <Value>() => text({ mode: 'json' }).$type<Value>();

/** One row. */
export const conversation = sqliteTable('conversation', {
  id: text().primaryKey(),
  owner: text().notNull(),
  bot: json<BotBinding>(),
  /** Where the latest message came from, and so where an operator's reply goes. */
  address: json<ReplyAddress>(),
  paused: flag(),
  /** Whether the bot has been addressed here. */
  joined: flag(),
  /** What a group said to each other since the last turn. */
  overheard: json<OverheardLine[]>().notNull().default([]),
  /** The hour that the cap on messages is counting. */
  hour: json<{ start: number; messages: number }>(),
  lastTurn: count(),
  running: json<HostedTurn>(),
  /** When the session last took up the bot's selection (kept as a digest) and the project's MCP servers. */
  synced: json<{ selection: string; rebases: number; at: number; servers: string[] }>(),
  goal: text(),
  /** `from` is the agent that the conversation began with. */
  handoff: json<{ from?: string; note: string }>(),
  /** Turns up to this one came before `/new`. */
  forgottenThrough: count(),
  /** Turns up to this one are sent as `summary`. */
  compactedThrough: count(),
  summary: text(),
  /** What the last request held besides the history: prefix, tools and turn blocks. */
  overheadTokens: count(),
  /** The ids of what recall has supplied. */
  sources: json<string[]>().notNull().default([]),
  /** Random, so that a later session of the same name has other ids for its MCP calls. */
  callSalt: text(),
  toRemember: json<TurnToRemember[]>().notNull().default([]),
});

/** A row outlives its message, so that a late duplicate is still known. */
export const inbox = sqliteTable(
  'inbox',
  {
    seq: seq(),
    id: text().notNull().unique(),
    position: real().notNull(),
    message: json<InboxMessage>(),
    turn: integer(),
  },
  (table) => [index('inbox_waiting').on(table.turn, table.position)],
);

/** What people wrote and read. */
export const transcript = sqliteTable(
  'transcript',
  {
    seq: seq(),
    turn: integer().notNull(),
    id: text().notNull(),
    role: text({ enum: ['user', 'assistant'] }).notNull(),
    text: text().notNull(),
    cards: json<StoredCard[]>().notNull().default([]),
    author: text(),
    /** The sender of a bot's message. */
    user: text(),
    by: text({ enum: ['model', 'operator', 'foreword'] }),
    /** The target that answered. */
    model: text(),
    warnings: json<{ code: string; detail: string }[]>(),
    /** Set on an apology. */
    failure: json<Failure>(),
    /** The id of the approval that it asks for. */
    approval: text(),
    /** The stored files of a person's message. */
    files: json<Attachment[]>(),
    /** The id of a reply's recorded turn, and the score that its reader gave it. */
    record: text(),
    score: integer(),
    /** The platform did not take the reply, or not all of it. */
    undelivered: flag(),
    createdAt: integer().notNull(),
  },
  (table) => [index('transcript_turn').on(table.turn)],
);

/** What the model wrote and read, before assembly. */
export const history = sqliteTable(
  'history',
  {
    seq: seq(),
    turn: integer().notNull(),
    message: json<ModelMessage>().notNull(),
    /** `effect` is an MCP result, `interrupted` an MCP call of unknown outcome, `check` a correction from Foreword. */
    kind: text({ enum: ['effect', 'interrupted', 'check'] }),
    tokens: integer(),
    borrowed: json<Borrowed>(),
    /** They are read from R2 for each request. */
    files: json<Attachment[]>(),
  },
  (table) => [index('history_turn').on(table.turn)],
);

/** Replies that the platform has not taken in full. */
export const outbox = sqliteTable('outbox', {
  seq: seq(),
  /** The turn that it answers, and its id in the transcript. */
  turn: integer(),
  message: text(),
  address: json<ReplyAddress>().notNull(),
  markdown: text().notNull(),
  apology: flag(),
  /** They go on the last part. */
  buttons: json<Button[]>(),
  /** Kept once split, so that a deploy cannot split a half-sent reply differently. */
  parts: json<string[]>(),
  sent: count(),
  /** Still set after a crash during a send. */
  sending: flag(),
  tries: count(),
  /** When the platform first asked the current part to wait. */
  waitingSince: integer(),
  dueAt: count(),
});

/** MCP calls that need someone's consent. */
export const approvals = sqliteTable(
  'approvals',
  {
    seq: seq(),
    id: text().notNull().unique(),
    /** The turn that asked, or the later one that took up the outcome. */
    turn: integer().notNull(),
    /** Who asked, and where the answer goes. */
    origin: json<TurnOrigin>().notNull(),
    /** The tool as the model names it. */
    name: text().notNull(),
    server: text().notNull(),
    tool: text().notNull(),
    arguments: json<Json>().notNull(),
    approver: text({ enum: ['user', 'operator'] }).notNull(),
    status: text({ enum: ['pending', 'approved', 'declined', 'expired', 'withdrawn'] }).notNull(),
    decidedBy: text({ enum: ['user', 'operator'] }),
    /** What the tool answered, as the model got it. */
    result: json<{ text: string; is_error: boolean }>(),
    /** Set until a turn takes up the outcome, or the approval is withdrawn. */
    open: flag(),
    createdAt: integer().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [index('approvals_open').on(table.open), index('approvals_turn').on(table.turn)],
);

export const chatTokens = sqliteTable('chat_tokens', {
  id: text().primaryKey(),
  messagesLeft: integer().notNull(),
  expiresAt: integer().notNull(),
});

export const conversationFailures = sqliteTable('conversation_failures', {
  seq: seq(),
  code: text().notNull(),
  detail: text().notNull(),
  createdAt: integer().notNull(),
});

/** What waits for a person, as the operators' Inbox shows it. */
export const waiting = sqliteTable('waiting', {
  key: text().primaryKey(),
  item: json<WaitingItem>().notNull(),
  since: integer().notNull(),
});

/** Events that the project's webhook has not taken yet. */
export const events = sqliteTable('events', {
  seq: seq(),
  id: text().notNull(),
  type: text().$type<keyof EventData>().notNull(),
  data: json<EventData[keyof EventData]>().notNull(),
  user: text(),
  createdAt: integer().notNull(),
  tries: count(),
  dueAt: count(),
});
