import type { PageQuery } from '../../schemas/common.ts';
import type { StoredToken } from '../../storage/conversation/store.ts';
import type { AdmittedPress, MessageBatch } from '../bots/webhook.ts';
import type { Match } from '../people/held-session.ts';
import type { PersonRef } from '../people/ref.ts';
import type { Remote } from '../runtime/call-object.ts';
import type { SessionHost } from '../sessions/object/host.ts';
import type { SessionRef } from '../sessions/ref.ts';
import type { TurnQuery } from '../tools/memory-tools.ts';
import type { Decision } from './approvals/decide.ts';
import type { Question, Reader } from './ask.ts';
import { joinAlbum } from './attachments/album.ts';
import type { Upload } from './attachments/keep.ts';
import { type Conversation, createConversation, findOrOpenSession, requireSession } from './conversation.ts';
import type { SocketHost } from './sockets.ts';

export type ConversationApi = ReturnType<typeof createConversationApi>;
export type ConversationStub = Remote<
  Omit<ConversationApi, 'alarm' | 'deliverEvents' | 'sendToMemory' | 'acceptSocket' | 'close'>
>;

/** Stores a bot's messages, skipping any that are already known, and makes sure that the loop will run. */
async function receive(
  conversation: Conversation,
  { ref, bot, messages }: MessageBatch,
  uploads: Upload[],
): Promise<void> {
  const { store, runtime, people } = conversation;
  const payer = { id: ref.owner, daily_tokens: bot.dailyTokens };
  const shared = { payer, receivedAt: runtime.now(), requestId: runtime.requestId() };
  if (JSON.stringify(store.begin(ref).bot) !== JSON.stringify(bot)) store.update({ bot });
  const [first] = messages;
  if (first && uploads.length > 0 && !store.inbox.find(first.id)) {
    // Files are erased with a session, so there must be one.
    await findOrOpenSession(conversation);
    const { keepUploads } = await import('./attachments/keep.ts');
    Object.assign(first, await keepUploads(conversation, { ...first, payer }, uploads));
  }
  store.transaction(() => {
    for (const { order, ...incoming } of messages) {
      const message = { ...incoming, ...shared };
      if (!joinAlbum(store, message)) store.inbox.add(message, order);
    }
  });
  for (const user of messages.flatMap((message) => [message.user, message.quotedUser]))
    if (user) people.add(ref, bot.selection, user, user !== bot.user);
  // A running loop reads the inbox again before it ends, and has already set an alarm in case it crashes.
  if (!conversation.loop) await conversation.wakeAt(runtime.now());
}

/** What a session's object does for a hosted conversation. All but `receive` loads on first use, to keep webhooks fast. */
export function createConversationApi(host: SessionHost, socketHost: SocketHost) {
  const conversation = createConversation(host, socketHost);
  const operator = (ref: SessionRef) => requireSession(conversation, ref).then(() => import('./operator.ts'));
  return {
    /** `uploads` are the files of the widget's one message. */
    receive: (batch: MessageBatch, uploads: Upload[] = []) => receive(conversation, batch, uploads),
    widgetState: async (page: PageQuery) => (await import('./operator.ts')).readForWidget(conversation, page),
    acceptSocket: conversation.sockets.accept,
    ask: async (ref: SessionRef, question: Question) => (await import('./ask.ts')).ask(conversation, ref, question),
    stream: async (ref: SessionRef, question: Question) =>
      (await import('./ui-stream.ts')).streamAnswer(conversation, ref, question),
    resume: async (ref: SessionRef, reader: Reader) =>
      (await import('./ui-stream.ts')).resumeAnswer(conversation, ref, reader),
    stop: async (ref: SessionRef, token?: string) => {
      await requireSession(conversation, ref, token);
      return (await import('./stop.ts')).stopAnswer(conversation);
    },
    file: async (ref: SessionRef, id: string, token?: string) => {
      await requireSession(conversation, ref, token);
      return (await import('./operator.ts')).readFile(conversation, id);
    },
    decide: async (ref: SessionRef, decision: Decision, reader: Reader) =>
      (await import('./approvals/decide.ts')).decideAndWait(conversation, ref, decision, reader),
    streamDecision: async (ref: SessionRef, decision: Decision, reader: Reader) =>
      (await import('./ui-stream.ts')).streamDecision(conversation, ref, decision, reader),
    press: async (press: AdmittedPress['press']) =>
      (await import('./approvals/decide.ts')).takePress(conversation, press),
    transcript: async (ref: SessionRef, page: PageQuery, reader: Reader) => {
      const { base } = await requireSession(conversation, ref, reader.token);
      return (await import('./operator.ts')).readTranscript(conversation, page, base, reader);
    },
    noteScore: async (record: string, score: number) =>
      void (conversation.store.find() && conversation.store.transcript.setScore(record, score)),
    addToken: async (ref: SessionRef, token: StoredToken) => (await operator(ref)).addToken(conversation, ref, token),
    describe: async (ref: SessionRef) => (await operator(ref)).describe(conversation),
    setPaused: async (ref: SessionRef, paused: boolean) => (await operator(ref)).setPaused(conversation, ref, paused),
    reply: async (ref: SessionRef, id: string, text: string) =>
      (await operator(ref)).replyAsBot(conversation, ref, id, text),
    inboxEntry: async (ref: SessionRef) => (await import('./waiting.ts')).inboxEntryOf(conversation, ref),
    readCompacted: async (wanted: TurnQuery) =>
      (await import('./compacted-turns.ts')).readCompacted(conversation, wanted),
    erasePerson: async (person: PersonRef, match?: Match) =>
      (await import('./person.ts')).erasePerson(host, conversation, person, match),
    exportPerson: async (person: PersonRef, match?: Match) =>
      (await import('./person.ts')).exportPerson(host, conversation, person, match),
    alarm: async () => (await import('./loop.ts')).runLoop(conversation),
    deliverEvents: async () => (await import('./events/deliver.ts')).deliverEvents(conversation),
    sendToMemory: async () => (await import('./remember.ts')).sendToMemory(conversation),
    close: conversation.close,
  };
}
