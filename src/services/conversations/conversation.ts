import { ForewordError } from '../../core/errors.ts';
import { variableValue } from '../../core/layers/variables.ts';
import type { Warning } from '../../core/types.ts';
import { say } from '../../core/wording.ts';
import { type ConversationStore, conversationStore } from '../../storage/conversation/store.ts';
import type { Failure } from '../../storage/conversation/types.ts';
import { type SessionFiles, sessionFiles } from '../../storage/files.ts';
import { asStorageFull } from '../../storage/full.ts';
import { sessionName } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadWording } from '../runtime/wording.ts';
import type { SessionHost } from '../sessions/object/host.ts';
import { notOpen } from '../sessions/object/state.ts';
import type { SessionRef } from '../sessions/ref.ts';
import { createSockets, type SocketHost, type Sockets } from './sockets.ts';

/** An HTTP request that waits for the answer to one message. */
export interface Waiter {
  message: string;
  /** Gets all that the current model call has written so far. */
  onDraft?(text: string): void;
  /** Checks whether the answer has been stored. */
  check(): void;
  fail(error: ForewordError): void;
}

/** One hosted conversation, inside its session's object. Once the session is erased, every query throws. */
export interface Conversation {
  runtime: Runtime;
  session: SessionHost['session'];
  store: ConversationStore;
  /** Aborted when the session is erased. */
  signal: AbortSignal;
  waiters: Set<Waiter>;
  /** For use after the conversation has begun. */
  files(): SessionFiles;
  people: SessionHost['people'];
  sockets: Sockets;
  /** Tells the widget's tabs, if the transcript or what they show beside it has changed. */
  announce(): void;
  /** What the model has written so far in answer to a message. */
  draft?: { message: string; text: string };
  /** Aborted to stop the model in the turn of this number. */
  stopper?: { turn: number; controller: AbortController };
  /** Set while the loop is running. */
  loop?: Promise<void>;
  /** Set while events are being sent. */
  isDelivering?: boolean;
  /** Set while turns are being sent to a person's memory. */
  isRemembering?: boolean;
  ref(): SessionRef;
  /** Sets the alarm that runs the loop, or one that sends events or memories. */
  wakeAt(time: number | null, waker?: 'events' | 'memory'): Promise<void>;
  /** Runs `work` once the current transaction has ended. What it writes before it awaits is stored with that transaction. */
  afterTransaction(name: string, work: () => Promise<unknown>): void;
  /** Adds to the `failures` that an operator can read. */
  recordFailure(failure: Warning): void;
  close(): void;
}

export function createConversation(host: SessionHost, socketHost: SocketHost): Conversation {
  const { runtime, session } = host;
  const erased = new AbortController();
  const { signal } = erased;
  const waiters = new Set<Waiter>();
  const store = conversationStore(host.database, signal);
  const sockets = createSockets(socketHost, runtime.now);
  return {
    runtime,
    session,
    store,
    signal,
    waiters,
    people: host.people,
    sockets,
    announce() {
      const { bot, lastTurn, paused, running } = store.find() ?? {};
      if (bot?.platform === 'web')
        sockets.announce(lastTurn, paused, running?.turn, running?.state.name === 'awaiting_approval');
    },
    files: () => sessionFiles(runtime.files, host.database.storage, sessionName(store.get())),
    ref() {
      const { owner, id } = store.get();
      return { owner, id };
    },
    async wakeAt(time, waker) {
      if (!signal.aborted) await host.wakeAt(waker ?? 'conversation', time);
    },
    afterTransaction: (name, work) => runtime.defer(name, Promise.resolve().then(work)),
    recordFailure({ code, detail }) {
      store.failures.add({ code, detail, createdAt: runtime.now() });
      runtime.log('conversation_failure', { code });
    },
    close() {
      erased.abort(new ForewordError('not_found', 'The session was deleted.'));
      for (const waiter of waiters) waiter.check();
      sockets.announce('closed');
    },
  };
}

/** Throws unless the session is open, is within the key's projects, and knows the request's token. */
export async function requireSession({ session, store }: Conversation, ref: SessionRef, token?: string) {
  const info = await session.find(ref);
  // Tokens are erased with their session, so a new session of the same name does not accept an old token.
  if (token && !(info && store.find() && store.tokens.find(token))) {
    throw new ForewordError('unauthorized', "This token's session has been deleted. Ask for a new token.");
  }
  if (!info) throw notOpen(ref);
  return info;
}

/** Finds the session. A bot's is opened here if need be, so that its webhook does not have to wait for that. */
export async function findOrOpenSession({ session, store, ref }: Conversation) {
  const { bot } = store.get();
  const found = await session.find(ref());
  if (found || !bot) return found;
  return (await session.open(ref(), { selection: bot.selection })).info;
}

/** Describes an exception for the operator. One that is not ours may quote a prompt, so only its class is kept. */
export function failureOf({ runtime, signal }: Conversation, thrown: unknown): Failure & { retryAfter?: number } {
  signal.throwIfAborted();
  const error = asStorageFull(thrown) ?? thrown;
  if (error instanceof ForewordError) return { code: error.code, detail: error.message, retryAfter: error.retryAfter };
  if (runtime.settings.FOREWORD_DEBUG) console.error(error);
  const kind = error instanceof Error ? error.name : typeof error;
  return { code: 'internal_error', detail: `Foreword failed on this turn (${kind}).`, retryAfter: 1 };
}

/** Gives one block of `seeds/conversation/`, with its values filled in. */
export type Words = (name: string, values?: Record<string, string | number>) => string;

export async function loadWords(runtime: Runtime): Promise<Words> {
  const seed = await loadWording(runtime, 'conversation');
  return (name, values) => say(seed, name, values);
}

/** A message that Foreword itself sends in a chat. */
export type Notice =
  | 'apology'
  | `notice_${'unreadable' | 'partly_read' | 'capped' | 'paused' | 'handover' | 'new' | 'goal' | 'goal_cleared'}`
  | `notice_${'approval' | 'operator_approval' | 'approval_closed' | 'not_yours'}`
  | `notice_${'approve' | 'decline' | 'approved' | 'declined'}`;

/** A notice as the layers word it. The shipped wording is the fallback, also when the session could not be opened. */
export async function noticeText({ runtime, session, store, ref }: Conversation, name: Notice): Promise<string> {
  if (!store.find()) return (await loadWords(runtime))(name);
  const edited = await session
    .contract(ref())
    .then(({ contract }) => variableValue(contract, name))
    .catch(() => undefined);
  return edited?.trim() || (await loadWords(runtime))(name);
}
