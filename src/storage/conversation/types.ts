import type { Attachment } from '../../core/attachment.ts';
import type { ErrorCode } from '../../core/errors.ts';
import type { BotPlatform, Payer, Selection } from '../../core/types.ts';
import type { PersonRef } from '../person/store.ts';

/** A channel's address. Only the channel reads its other fields. */
export interface ReplyAddress {
  chat: string;
  /** A reply has gone to this address already, and the next must not replace it. */
  answered?: boolean;
}

/** A button under a message. The platform sends `value` back when it is pressed. */
export interface Button {
  label: string;
  value: string;
  primary?: boolean;
}

export interface StoredCard {
  id: string;
  shape: string;
  data: unknown;
}

export interface Failure {
  code: ErrorCode;
  detail: string;
}

export interface BotBinding {
  name: string;
  platform: BotPlatform;
  selection: Selection;
  messagesPerHour: number;
  /** A web bot's cap. */
  dailyTokens?: number;
  /** Whether it remembers senders whom no `PUT` has named. */
  remember?: boolean;
  /** The person that a private chat is with. */
  user?: string;
}

export interface InboxMessage {
  id: string;
  text: string;
  payer: Payer;
  receivedAt: number;
  /** The request that brought the message, for the log lines of its turn. */
  requestId?: string;
  /** The id under which its turn is recorded. Null once it is settled that it is not. */
  record?: string | null;
  answer: 'yes' | 'if-joined' | 'no';
  /** Absent when the sender waits for the answer over HTTP. */
  address?: ReplyAddress;
  /** The message gets a turn of its own, and some reply. */
  awaitsReply?: boolean;
  attachments?: Attachment[];
  /** The label of an attachment, as 0.1.0 stored it. */
  media?: string;
  /** While it is set, more of the album may arrive. */
  album?: string;
  /** The id of a message that is still to be looked up and put in `quote`. */
  refersTo?: string;
  quote?: string;
  speaker?: string;
  /** Who wrote a bot's message, and who wrote its `quote`, as `PLATFORM:ID`. */
  user?: string;
  quotedUser?: string;
  edited?: boolean;
}

/** The person whose turn it is. */
export interface Sender {
  /** The id as it was sent, such as `telegram:55`. */
  id: string;
  /** The joined id: that of the person whose alias `id` is, or else `id` itself. */
  user: string;
  /** Whether a `PUT` has named the person. */
  named: boolean;
  /** Whether others read the conversation too. */
  inGroup: boolean;
}

/** A turn whose messages have not reached the person's memory yet. */
export interface TurnToRemember {
  turn: number;
  person: PersonRef;
  payer: Payer;
  /** Set if the turn was removed: the items to delete, instead of any to store. */
  removed?: string[];
}

/** A line of a group that was not meant for the bot. */
export interface OverheardLine {
  text: string;
  user?: string;
  quotedUser?: string;
}

/** Other people's words in a turn's message, noted so that each person's can be erased. */
export interface Borrowed {
  heard: OverheardLine[];
  /** The users whom the message quotes. */
  quoted: string[];
}
