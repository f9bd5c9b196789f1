import { ForewordError } from '../../core/errors.ts';
import type { Payer } from '../../core/types.ts';
import type { Card } from '../../schemas/card.ts';
import type { Answer } from '../../schemas/conversation.ts';
import type { TranscriptRow } from '../../storage/conversation/store.ts';
import type { Failure } from '../../storage/conversation/types.ts';
import { admitModel } from '../models/call.ts';
import { conversationModel } from '../models/choose.ts';
import type { SessionRef } from '../sessions/ref.ts';
import { findApproval, removeApprovals } from './approvals/status.ts';
import { keepUploads, type Upload } from './attachments/keep.ts';
import { readCommand } from './commands.ts';
import { type Conversation, loadWords, requireSession, type Waiter, type Words } from './conversation.ts';
import { hadEffect, withoutSummary } from './history.ts';
import { runLoop } from './loop.ts';
import { readAheadOfTurn } from './read-ahead.ts';
import { newTurnRecord } from './record.ts';
import { unrememberFrom } from './remember.ts';
import { answeringTurn, stopAnswer } from './stop.ts';
import { hidesCitations, repliesIn, shownReply } from './transcript.ts';
import { setAside } from './turn/approval-step.ts';

/** Whoever waits for a reply over HTTP. */
export interface Reader {
  /** The id of the session token that the request came with. */
  token?: string;
  /** Whether they may see warnings and causes. People in a chat may not. */
  maySeeCauses: boolean;
  /** The conversation decides this. */
  hidesCitations?: boolean;
}

/** A message whose sender waits for the answer. */
export interface Question extends Reader {
  id: string;
  text: string;
  payer: Payer;
  uploads?: Upload[];
  /** Removes the earlier message of this id, with all that followed it, and answers again. */
  again?: boolean;
}

/** With a `failure`, the answer is the apology. */
export interface AskResult {
  answer: Answer;
  failure?: Failure;
}

/** A reply that a request waits for. */
export interface AwaitedReply extends Pick<Reader, 'hidesCitations'> {
  /** The id of the message that is being answered. */
  message: string;
  /** The id of its turn's record, if that is known before the reply. */
  turn?: string;
  /** Undefined until the reply is stored. */
  result(): AskResult | undefined;
}

/** A turn's reply as its reader gets it. A turn that has ended without one was paused. */
export function resultOfReply(
  conversation: Conversation,
  turn: number,
  reply: TranscriptRow | undefined,
  { maySeeCauses, hidesCitations }: Reader,
): AskResult | undefined {
  if (!reply && conversation.store.get().running?.turn === turn) return undefined;
  if (!reply) return { answer: { id: `unanswered-${turn}`, text: '', citations: [], cards: [], paused: true } };
  const answer: Answer = { id: reply.id, ...shownReply(reply, hidesCitations), cards: reply.cards as Card[] };
  if (reply.by === 'foreword' && !reply.failure && conversation.store.get().paused) answer.paused = true;
  if (reply.record) answer.turn = reply.record;
  if (reply.approval) answer.approval = findApproval(conversation, reply.approval);
  if (maySeeCauses && reply.model) answer.model = reply.model;
  if (maySeeCauses && reply.warnings?.length) answer.warnings = reply.warnings;
  if (!reply.failure) return { answer };
  return { answer, failure: maySeeCauses ? reply.failure : { code: reply.failure.code, detail: reply.text } };
}

export function resultOf(conversation: Conversation, question: Reader & { id: string }): AskResult | undefined {
  const turn = conversation.store.inbox.find(question.id)?.turn;
  if (!turn) return undefined;
  const [reply] = repliesIn(conversation, turn);
  return resultOfReply(conversation, turn, reply, question);
}

function messagesLeft({ store }: Conversation, token: string): number {
  const left = store.tokens.find(token)?.messagesLeft;
  if (!left) throw new ForewordError('rate_limited', 'This token has used its max_messages. Ask for a new token.');
  return left;
}

function removeTurns(conversation: Conversation, first: number, last: number, words: Words): void {
  const { store } = conversation;
  const { running } = store.get();
  if (running && running.turn <= last) {
    if (running.state.name !== 'awaiting_approval' || conversation.loop) {
      throw new ForewordError('session_conflict', 'A later message is being answered. Try again when it is done.');
    }
    setAside(conversation, running.turn, running.state, words);
    store.update({ running: null });
  }
  if (store.transcript.hasOperatorReply(first, last)) {
    throw new ForewordError('session_conflict', 'A person has replied since this message. Send a new one instead.');
  }
  store.inbox.remove(first, last);
  store.transcript.remove(first, last);
  removeApprovals(conversation, store.approvals.between(first, last));
  // What an MCP tool did cannot be undone, so such turns stay in the model's history.
  const from = Math.max(first, store.get().compactedThrough + 1);
  if (!hadEffect(store.history.between(from, last))) store.history.remove(from, last);
}

/** An edit of a message that has no answer yet takes its place. If the model is at work on it, it is stopped. */
async function makeWayForEdit(conversation: Conversation, question: Question): Promise<void> {
  const { store } = conversation;
  const { id, text } = question;
  const waiting = store.byUser.waiting().find((message) => message.id === id);
  if (waiting) return void store.inbox.replace({ ...waiting, text });
  const running = answeringTurn(conversation)?.message;
  if (running?.id !== id || running.text === text) return;
  await stopAnswer(conversation);
  await waitForAnswer(conversation, { message: id, result: () => resultOf(conversation, question) }).catch(() => {});
}

/** A message that is sent again without its files keeps those that it had. */
async function contentOf(conversation: Conversation, { uploads = [], ...question }: Question) {
  if (uploads.length > 0) return keepUploads(conversation, question, uploads);
  const earlier = conversation.store.transcript.find(question.id);
  return { text: question.text, attachments: (earlier?.text === question.text && earlier.files) || undefined };
}

/** Stores the question, unless its id is waiting or has a good answer already, and starts the loop. */
export async function submit(conversation: Conversation, ref: SessionRef, asked: Question): Promise<AwaitedReply> {
  const { store, runtime } = conversation;
  const { id, text, payer, token, again } = asked;
  const { config, base, selection } = await requireSession(conversation, ref, token);
  store.begin(ref);
  const question = { ...asked, hidesCitations: hidesCitations(conversation, base, token) };
  if (again && store.get().paused && store.inbox.find(id)) {
    const detail = 'A person from the team has taken over, so earlier messages stay as they are. Send a new one.';
    throw new ForewordError('session_conflict', detail);
  }
  if (again) await makeWayForEdit(conversation, question);
  const needsTurn = () => {
    const result = resultOf(conversation, question);
    return result ? again || result.failure : !store.inbox.find(id);
  };
  const callsModel = needsTurn() && !store.get().paused && !readCommand(text, base);
  if (callsModel) {
    await readAheadOfTurn(conversation);
    // A refusal here reaches the sender as an error, and stores nothing.
    await admitModel(runtime, { model: conversationModel(runtime.settings, config), payer });
  }
  const words = await loadWords(runtime);
  let record = callsModel ? await newTurnRecord(conversation) : undefined;
  if (token && needsTurn()) messagesLeft(conversation, token);
  const content = needsTurn() ? await contentOf(conversation, asked) : { text };
  store.transaction(() => {
    if (!needsTurn()) {
      record = resultOf(conversation, question)?.answer.turn;
      return;
    }
    if (token) store.tokens.setLeft(token, messagesLeft(conversation, token) - 1);
    const earlier = store.inbox.find(id)?.turn;
    if (earlier && again) {
      unrememberFrom(conversation, earlier, selection, payer);
      if (earlier <= store.get().compactedThrough) store.update(withoutSummary(store.get()));
    }
    if (earlier) removeTurns(conversation, earlier, again ? store.get().lastTurn : earlier, words);
    const received = { receivedAt: runtime.now(), requestId: runtime.requestId() };
    store.inbox.add({ id, ...content, payer, record, answer: 'yes', awaitsReply: true, ...received }, 0);
  });
  // Starting the loop here is faster than waiting for an alarm. The turn goes on if the sender hangs up.
  if (!resultOf(conversation, question)) runtime.defer('conversation', runLoop(conversation));
  const result = () => resultOf(conversation, question);
  return { message: id, turn: record ?? undefined, hidesCitations: question.hidesCitations, result };
}

export function waitForAnswer(conversation: Conversation, awaited: AwaitedReply, onDraft?: Waiter['onDraft']) {
  const { promise, resolve, reject } = Promise.withResolvers<Answer>();
  const waiter: Waiter = {
    message: awaited.message,
    onDraft,
    fail: reject,
    check() {
      if (conversation.signal.aborted) return reject(conversation.signal.reason);
      const result = awaited.result();
      if (result?.failure)
        reject(new ForewordError(result.failure.code, result.failure.detail, { turn: result.answer.turn }));
      else if (result) resolve(result.answer);
    },
  };
  conversation.waiters.add(waiter);
  if (conversation.draft?.message === awaited.message) onDraft?.(conversation.draft.text);
  waiter.check();
  return promise.finally(() => conversation.waiters.delete(waiter));
}

export const ask = async (conversation: Conversation, ref: SessionRef, question: Question) =>
  waitForAnswer(conversation, await submit(conversation, ref, question));
