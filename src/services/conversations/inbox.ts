import { isRead } from '../../core/attachment.ts';
import { HOUR_MS } from '../../core/constants.ts';
import type { Base } from '../../core/types.ts';
import type { ConversationRow } from '../../storage/conversation/store.ts';
import type { InboxMessage } from '../../storage/conversation/types.ts';
import { countThreadMessage, recordChatProblem } from '../bots/chats.ts';
import { isOvertakenBy, withdrawApprovals } from './approvals/status.ts';
import { albumDueAt } from './attachments/album.ts';
import { completeMessage, isIncomplete } from './attachments/complete.ts';
import { readCommand, runCommand } from './commands.ts';
import {
  type Conversation,
  findOrOpenSession,
  loadWords,
  type Notice,
  noticeText,
  type Words,
} from './conversation.ts';
import { overheardLine, turnText, userRow } from './message-text.ts';
import { readAheadOfTurn } from './read-ahead.ts';
import { personToRemember, rememberTurn } from './remember.ts';
import { nextTurn, recordMessages, recordReply } from './transcript.ts';
import { newTurn } from './turn/machine.ts';
import { markUnanswered } from './waiting.ts';

const MAX_MESSAGES_PER_TURN = 20;
const MAX_CHARS_PER_TURN = 20_000;
const MAX_OVERHEARD = 20;

type MessageKind = 'overheard' | 'paused' | 'capped' | 'command' | 'unreadable' | 'question';

/** The hour of `messages_per_hour` that a message falls in, with the count before it. */
function hourOf({ hour }: ConversationRow, message: InboxMessage) {
  return hour && message.receivedAt < hour.start + HOUR_MS ? hour : { start: message.receivedAt, messages: 0 };
}

/** `ahead` counts the messages that go before this one in the same turn. */
function kindOf(row: ConversationRow, message: InboxMessage, base: Base | undefined, ahead = 0): MessageKind {
  if (message.answer === 'no' || (message.answer === 'if-joined' && !row.joined)) return 'overheard';
  if (row.paused) return 'paused';
  const cap = message.address && row.bot?.messagesPerHour;
  if (cap && hourOf(row, message).messages + ahead >= cap) return 'capped';
  if (readCommand(message.text, base)) return 'command';
  return message.text.trim() || message.attachments?.some((each) => isRead(each) || each.source)
    ? 'question'
    : 'unreadable';
}

/** Records messages that were meant for the bot, and gives their turn. Those from a platform count toward its cap. */
function accept(conversation: Conversation, messages: InboxMessage[]): number {
  const last = messages.at(-1);
  if (last?.address) {
    const row = conversation.store.get();
    const { start, messages: before } = hourOf(row, last);
    const hour = { start, messages: before + (row.paused ? 0 : messages.length) };
    conversation.store.update({ joined: true, address: last.address, hour });
  }
  return recordMessages(conversation, messages);
}

/** Records a message and replies with the notice, if one is given. `write` runs in the same transaction. */
async function answerWithoutModel(
  conversation: Conversation,
  message: InboxMessage,
  notice?: Notice,
  write?: (turn: number) => void,
) {
  const text = notice && (await noticeText(conversation, notice));
  conversation.store.transaction(() => {
    const turn = accept(conversation, [message]);
    if (text) recordReply(conversation, turn, { text, by: 'foreword' }, message.address);
    write?.(turn);
  });
}

/** Only the first message past the cap gets a notice, unless the platform waits for a reply to each. */
async function refuseOverCap(conversation: Conversation, message: InboxMessage, messagesBefore: number): Promise<void> {
  const { bot } = conversation.store.get();
  const isFirst = messagesBefore === bot?.messagesPerHour;
  await answerWithoutModel(conversation, message, isFirst || message.awaitsReply ? 'notice_capped' : undefined);
  if (!isFirst || !message.address) return;
  const detail = `The chat passed messages_per_hour (${bot.messagesPerHour}). The rest of its hour goes unanswered.`;
  conversation.recordFailure({ code: 'rate_limited', detail });
  await recordChatProblem(conversation.runtime, bot.name, 'failed', message.address.chat, detail);
}

/** Starts a turn for `first` and for the same sender's questions that wait directly behind it. */
function startTurn(conversation: Conversation, first: InboxMessage, words: Words, base?: Base): void {
  const { store } = conversation;
  const row = store.get();
  const waiting = first.awaitsReply ? [] : store.inbox.waiting(MAX_MESSAGES_PER_TURN);
  const messages = [first];
  let chars = first.text.length;
  for (const next of waiting.filter(({ id }) => id !== first.id)) {
    chars += next.text.length;
    if (next.awaitsReply || next.album || isIncomplete(next) || next.user !== first.user || chars > MAX_CHARS_PER_TURN)
      break;
    if (kindOf(row, next, base, messages.length) !== 'question') break;
    messages.push(next);
  }
  store.transaction(() => {
    const turn = accept(conversation, messages);
    for (const { name } of withdrawApprovals(conversation, isOvertakenBy(messages))) {
      store.history.add({
        turn,
        kind: 'check',
        message: { role: 'user', content: words('approval.withdrawn', { name }) },
      });
    }
    store.history.add({ turn, ...userRow(words, messages, row.overheard) });
    const missedSome = messages.some(({ attachments = [] }) => !attachments.every(isRead));
    const running = { ...newTurn(turn, messages.at(-1) ?? first, turnText(words, messages)), missedSome };
    store.update({ overheard: [], running });
  });
}

type Handler = (conversation: Conversation, message: InboxMessage, words: Words, base?: Base) => Promise<void> | void;

const HANDLERS: Record<MessageKind, Handler> = {
  async question(conversation, message, words, base) {
    const { bot } = conversation.store.get();
    const before =
      bot && message.address ? await countThreadMessage(conversation.runtime, bot.name, message.address) : 0;
    if (bot && before >= bot.messagesPerHour) return refuseOverCap(conversation, message, before);
    startTurn(conversation, message, words, base);
  },
  unreadable: (conversation, message) => answerWithoutModel(conversation, message, 'notice_unreadable'),
  async command(conversation, message) {
    const { notice, write } = await runCommand(conversation, message.text);
    await answerWithoutModel(conversation, message, notice, write);
  },
  async paused(conversation, message, words) {
    const person = await personToRemember(conversation, message);
    const notice = message.address && message.awaitsReply ? 'notice_paused' : undefined;
    return answerWithoutModel(conversation, message, notice, (turn) => {
      conversation.store.history.add({ turn, ...userRow(words, [message]) });
      markUnanswered(conversation, turn);
      rememberTurn(conversation, { turn, person, message });
    });
  },
  capped: (conversation, message) =>
    refuseOverCap(conversation, message, hourOf(conversation.store.get(), message).messages),
  overheard(conversation, message, words) {
    const { store } = conversation;
    const overheard = [...store.get().overheard, overheardLine(words, message)].slice(-MAX_OVERHEARD);
    store.transaction(() => {
      store.inbox.take([message.id], nextTurn(conversation));
      store.update({ overheard });
    });
  },
};

/** Handles the first waiting message: a question starts a turn, and anything else is dealt with at once. */
export async function takeMessages(conversation: Conversation): Promise<void> {
  const { runtime, session, store } = conversation;
  const words = await loadWords(runtime);
  const [next] = store.inbox.waiting(1);
  if (next?.address && next.answer !== 'no') await readAheadOfTurn(conversation);
  // A failure is ignored here: a turn tries to open the session again and reports it, and a notice needs no session.
  const base = (await findOrOpenSession(conversation).catch(() => undefined))?.base;
  await session.touch(conversation.ref()).catch(() => {});
  const waiting = store.inbox.waiting(MAX_MESSAGES_PER_TURN);
  const [message] = waiting;
  // Nothing is fetched for a message that no model will read. The messages behind the first may share its turn.
  const isWanted = (each: InboxMessage, ahead: number) =>
    albumDueAt(each) <= runtime.now() && ['question', 'paused'].includes(kindOf(store.get(), each, base, ahead));
  const incomplete = waiting.find((each, ahead) => isIncomplete(each) && isWanted(each, ahead));
  if (incomplete) return completeMessage(conversation, incomplete, words);
  if (message && albumDueAt(message) <= runtime.now())
    await HANDLERS[kindOf(store.get(), message, base)](conversation, message, words, base);
}
