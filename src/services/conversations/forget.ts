// Takes one person's words out of a group's conversation, and leaves the others' in place.
import type { ConversationRow } from '../../storage/conversation/store.ts';
import type { HostedTurn } from '../../storage/conversation/turn.ts';
import type { InboxMessage, OverheardLine } from '../../storage/conversation/types.ts';
import { readCommand } from './commands.ts';
import type { Conversation, Words } from './conversation.ts';
import { withoutSummary } from './history.ts';
import { turnText, userRow } from './message-text.ts';
import { nextTurn } from './transcript.ts';
import { clearWaiting } from './waiting.ts';

const holds = (line: OverheardLine, user: string) => line.user === user || line.quotedUser === user;

const withoutQuote = (message: InboxMessage, user: string): InboxMessage =>
  message.quotedUser === user ? { ...message, quote: undefined, quotedUser: undefined } : message;

/** The turns that the person's messages began, and those that went on with a call that they had asked for. */
export function turnsOf({ store }: Conversation, user: string): number[] {
  const asked = [...store.byUser.approvals()].filter(({ origin }) => origin.message.user === user);
  return [...new Set([...store.byUser.turns(user), ...asked.map(({ turn }) => turn)])];
}

/** The ids of the files that the person has sent. */
export function filesOf(conversation: Conversation, user: string): string[] {
  const { byUser } = conversation.store;
  const answered = [...byUser.transcript(turnsOf(conversation, user))].flatMap(({ files }) => files ?? []);
  const waiting = byUser.waiting().flatMap((message) => (message.user === user && message.attachments) || []);
  return [...answered, ...waiting].flatMap(({ id }) => id ?? []);
}

/** A turn's messages as the transcript has them: without what they quoted. */
const saidIn = ({ store }: Conversation, turn: number) =>
  store.transcript
    .ofTurn(turn)
    .flatMap(({ role, text, author }) => (role === 'user' ? { text, speaker: author ?? undefined } : []));

function forgetUnanswered(conversation: Conversation, user: string): void {
  const { store } = conversation;
  for (const message of store.byUser.waiting()) {
    if (message.user === user) store.inbox.take([message.id], nextTurn(conversation));
    else if (message.quotedUser === user) store.inbox.replace(withoutQuote(message, user));
  }
}

/** Writes again each message of someone else that quoted the person or came with their lines. Gives those turns. */
function forgetBorrowed(conversation: Conversation, words: Words, user: string): number[] {
  const turns: number[] = [];
  for (const { seq, turn, borrowed } of conversation.store.byUser.borrowing()) {
    const heard = borrowed?.heard.filter((line) => !holds(line, user)) ?? [];
    if (heard.length === borrowed?.heard.length && !borrowed.quoted.includes(user)) continue;
    conversation.store.byUser.replaceHistory(seq, userRow(words, saidIn(conversation, turn), heard));
    turns.push(turn);
  }
  return turns;
}

/** What operators were shown. A handover's summary is of the whole conversation, so it goes whoever asked. */
function forgetRequests(conversation: Conversation, user: string): void {
  const { store } = conversation;
  const removed = new Set<string>();
  for (const { id, origin } of store.byUser.approvals()) {
    if (origin.message.user === user) {
      removed.add(id);
      store.approvals.remove(id);
      clearWaiting(conversation, { kind: 'approval', id });
    } else if (origin.message.quotedUser === user) {
      store.approvals.update(id, { origin: { ...origin, message: withoutQuote(origin.message, user) } });
    }
  }
  const blank = { reason: '', summary: '' };
  for (const { seq, data, user: about } of store.byUser.events()) {
    if ('summary' in data) store.events.update(seq, { data: blank });
    else if (about === user || ('approval' in data && removed.has(data.approval.id))) store.events.remove(seq);
  }
  for (const row of store.waiting.all()) {
    const { item } = row;
    if (item.kind === 'handover') store.waiting.put({ ...row, item: { ...item, ...blank } });
    if (item.kind === 'messages' && store.transcript.userMessagesFrom(item.fromTurn).count === 0)
      clearWaiting(conversation, item);
  }
}

function runningWithout(conversation: Conversation, words: Words, user: string, turn: HostedTurn): HostedTurn | null {
  if (turn.message.user === user) return null;
  const { state } = turn;
  const text = turnText(words, saidIn(conversation, turn.turn));
  const message = withoutQuote(turn.message, user);
  return { ...turn, message, state: state.name === 'preparing' ? { ...state, text } : state };
}

function hasSetGoal({ store }: Conversation, turns: number[]): boolean {
  for (const { role, text } of store.byUser.transcript(turns)) {
    const command = role === 'user' ? readCommand(text) : undefined;
    if (command?.name === 'goal' && command.goal === store.get().goal) return true;
  }
  return false;
}

const summaryCovers = ({ forgottenThrough, compactedThrough }: ConversationRow, turns: number[]) =>
  turns.some((turn) => turn > forgottenThrough && turn <= compactedThrough);

/** Removes the person's turns with the answers to them, and their words from everyone else's turns. */
export function forgetWords(conversation: Conversation, words: Words, user: string): void {
  const { store } = conversation;
  store.transaction(() => {
    const turns = turnsOf(conversation, user);
    if (hasSetGoal(conversation, turns)) store.update({ goal: null });
    store.byUser.removeTurns(turns);
    forgetUnanswered(conversation, user);
    forgetRequests(conversation, user);
    const rewritten = forgetBorrowed(conversation, words, user);
    const row = store.get();
    store.update({
      ...(summaryCovers(row, [...turns, ...rewritten]) && withoutSummary(row)),
      overheard: row.overheard.filter((line) => !holds(line, user)),
      handoff: row.handoff && { ...row.handoff, note: '' },
      running: row.running && runningWithout(conversation, words, user, row.running),
    });
  });
}
