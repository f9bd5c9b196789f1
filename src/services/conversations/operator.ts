import { ForewordError } from '../../core/errors.ts';
import type { Base } from '../../core/types.ts';
import type { Card } from '../../schemas/card.ts';
import type { PageQuery } from '../../schemas/common.ts';
import type { ConversationStatus, Transcript, TranscriptMessage } from '../../schemas/conversation.ts';
import type { WidgetState } from '../../schemas/widget.ts';
import type { StoredToken, TranscriptRow } from '../../storage/conversation/store.ts';
import { readObjectPage } from '../../storage/long-page.ts';
import { numberCursor } from '../runtime/paging.ts';
import type { SessionRef } from '../sessions/ref.ts';
import { findApproval, pendingApprovals, toApproval } from './approvals/status.ts';
import type { Reader } from './ask.ts';
import type { Conversation } from './conversation.ts';
import { answeringTurn } from './stop.ts';
import { hidesCitations, nextTurn, recordReply, shownReply } from './transcript.ts';
import { clearWaiting, markAnswered } from './waiting.ts';

const timeOf = (ms: number) => new Date(ms).toISOString();

/** The ids of the replies that the platform has not taken yet. */
const unsentIn = ({ store }: Conversation) => new Set(store.outbox.all().map(({ message }) => message));

export async function readFile(conversation: Conversation, id: string) {
  const stored = conversation.store.find() && conversation.runtime.files && (await conversation.files().get(id));
  if (!stored) throw new ForewordError('not_found', 'This session has no such file.');
  return { type: stored.httpMetadata?.contentType ?? 'application/octet-stream', body: stored.body };
}

function toMessage(
  conversation: Conversation,
  row: TranscriptRow,
  reader: Reader,
  unsent: Set<string | null>,
): TranscriptMessage {
  const { id, role, cards, author, by, createdAt } = row;
  const created_at = timeOf(createdAt);
  return {
    id,
    role,
    ...shownReply(row, reader.hidesCitations),
    cards: cards as Card[],
    author: author ?? undefined,
    by: by ?? undefined,
    model: (!reader.token && row.model) || undefined,
    turn: row.record ?? undefined,
    score: row.score ?? undefined,
    files: row.files?.map(({ id = '', type = '', name, bytes = 0 }) => ({ id, type, name, bytes })),
    delivery: row.undelivered ? 'failed' : unsent.has(id) ? 'sending' : undefined,
    approval: findApproval(conversation, row.approval, reader.maySeeCauses),
    created_at,
  };
}

export function readTranscript(conversation: Conversation, page: PageQuery, base: Base, asking: Reader): Transcript {
  const { store } = conversation;
  const reader = { ...asking, hidesCitations: hidesCitations(conversation, base, asking.token) };
  const after = numberCursor(page.cursor) ?? 0;
  if (!store.find()) return { messages: [], next_cursor: null };
  const unsent = unsentIn(conversation);
  const { items, next_cursor } = readObjectPage<TranscriptRow, TranscriptMessage>(
    page.limit,
    (last, count) => store.transcript.after(last?.seq ?? after, count),
    ({ seq }) => seq,
    (row) => toMessage(conversation, row, reader, unsent),
  );
  return { messages: items, next_cursor };
}

/** A visitor is not told which model answered. */
export function readForWidget(conversation: Conversation, page: PageQuery): WidgetState {
  const { store } = conversation;
  const row = store.find();
  const { messages, next_cursor } = readTranscript(conversation, page, 'support', { maySeeCauses: false });
  return {
    messages: messages.map(({ model: _, delivery: __, ...message }) => message),
    next_cursor,
    answering: Boolean(answeringTurn(conversation) || (row && store.inbox.waiting(1).length > 0)),
    paused: row?.paused ?? false,
  };
}

export function describe(conversation: Conversation): ConversationStatus {
  const { store } = conversation;
  const row = store.find();
  if (!row) return { paused: false, goal: null, summary: null, waiting: 0, unsent: 0, approvals: [], failures: [] };
  const { paused, goal, summary, running } = row;
  const answering = running && running.state.name !== 'awaiting_approval' ? store.transcript.ofTurn(running.turn) : [];
  return {
    paused,
    goal,
    summary,
    waiting: store.inbox.countWaiting() + answering.filter(({ role }) => role === 'user').length,
    unsent: store.outbox.all().reduce((sum, { parts, sent }) => sum + (parts?.length ?? 1) - sent, 0),
    approvals: pendingApprovals(conversation).map((approval) => toApproval(conversation, approval)),
    failures: store.failures
      .latest()
      .map(({ code, detail, createdAt }) => ({ code, detail, created_at: timeOf(createdAt) })),
  };
}

export function setPaused(conversation: Conversation, ref: SessionRef, paused: boolean): ConversationStatus {
  conversation.store.begin(ref);
  conversation.store.transaction(() => {
    conversation.store.update({ paused });
    if (!paused) for (const kind of ['handover', 'messages'] as const) clearWaiting(conversation, { kind });
  });
  conversation.announce();
  return describe(conversation);
}

/** An operator's message, in the bot's name. The model later reads it as its own. */
export async function replyAsBot(conversation: Conversation, ref: SessionRef, id: string, text: string) {
  await conversation.session.touch(ref);
  const { store, runtime } = conversation;
  if (ref.owner.startsWith('bot:') && !store.find()?.address) {
    const detail = 'No one has written to the bot in this chat yet, so there is nowhere to send a reply.';
    throw new ForewordError('session_conflict', detail);
  }
  store.begin(ref);
  // The id is kept in the inbox, so that a repeated request does not send the reply twice.
  const key = `reply ${id}`;
  const row = store.transaction(() => {
    const [earlier] = store.transcript.ofTurn(store.inbox.find(key)?.turn ?? 0);
    if (earlier) return earlier;
    const turn = nextTurn(conversation);
    store.inbox.remember(key, turn);
    store.history.add({ turn, message: { role: 'assistant', content: text } });
    markAnswered(conversation);
    const { address } = store.get();
    return recordReply(conversation, turn, { id, text, by: 'operator' }, address && { ...address, answered: true });
  });
  conversation.announce();
  if (store.outbox.first()) await conversation.wakeAt(runtime.now());
  return toMessage(conversation, row, { maySeeCauses: true }, unsentIn(conversation));
}

export function addToken({ store, runtime }: Conversation, ref: SessionRef, token: StoredToken): void {
  store.begin(ref);
  store.tokens.removeExpired(runtime.now());
  store.tokens.add(token);
}
