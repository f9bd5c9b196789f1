import { citationsIn, withoutCitations } from '../../core/cards/citations.ts';
import type { Base } from '../../core/types.ts';
import type { Card } from '../../schemas/card.ts';
import type { NewTranscriptRow } from '../../storage/conversation/store.ts';
import type { InboxMessage, ReplyAddress } from '../../storage/conversation/types.ts';
import { replyAsText } from '../cards/as-text.ts';
import type { Conversation } from './conversation.ts';

type Reply = Pick<NewTranscriptRow, 'text' | 'cards' | 'by' | 'model' | 'warnings' | 'failure' | 'approval'> & {
  id?: string;
};

/** Customers are shown no `[source:…]` marks: not by a bot, not in a browser that holds a token, and never under `support`. */
export const hidesCitations = ({ store }: Conversation, base: Base, token?: string) =>
  Boolean(token || base === 'support' || store.find()?.bot);

/** A reply is stored as the model wrote it, and its citations are taken from there. */
export function shownReply({ text, by }: Pick<Reply, 'text' | 'by'>, hidden = false) {
  if (by !== 'model') return { text, citations: [] };
  return { text: hidden ? withoutCitations(text) : text, citations: citationsIn(text) };
}

/** A turn has several replies if it asked for an approval. */
export const repliesIn = ({ store }: Conversation, turn: number) =>
  store.transcript.ofTurn(turn).filter(({ role }) => role === 'assistant');

export function nextTurn({ store }: Conversation): number {
  const turn = store.get().lastTurn + 1;
  store.update({ lastTurn: turn });
  return turn;
}

/** Moves messages from the inbox into the transcript, as one new turn. */
export function recordMessages(conversation: Conversation, messages: InboxMessage[]): number {
  const { store } = conversation;
  const turn = nextTurn(conversation);
  store.inbox.take(
    messages.map(({ id }) => id),
    turn,
  );
  for (const { id, text, attachments = [], speaker, user, receivedAt } of messages) {
    const files = attachments.filter((each) => each.id);
    const others = attachments.flatMap(({ id, label, facts = '' }) => (id ? [] : `[${label}] ${facts}`.trim()));
    const shown = { text: [text, ...others].filter(Boolean).join('\n'), files: files.length > 0 ? files : null };
    store.transcript.add({ turn, id, role: 'user', ...shown, author: speaker, user, createdAt: receivedAt });
  }
  return turn;
}

/** Puts a reply in the transcript and, where it has an address, in the outbox. Call it inside a transaction. */
export function recordReply(conversation: Conversation, turn: number, reply: Reply, address?: ReplyAddress | null) {
  const { store, runtime } = conversation;
  const { id = crypto.randomUUID() } = reply;
  if (address) {
    const markdown = replyAsText(shownReply(reply, true).text, (reply.cards ?? []) as Card[]);
    store.outbox.add({ turn, message: id, address, markdown, apology: reply.failure !== undefined });
  }
  const { running } = store.get();
  const record = running?.turn === turn ? running.message.record : null;
  return store.transcript.add({ ...reply, id, turn, record, role: 'assistant', createdAt: runtime.now() });
}
