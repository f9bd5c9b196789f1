import conversationTables from '../migrations/object/conversation/migrations.js';
import sessionTables from '../migrations/object/requests/migrations.js';
import type { ConversationApi, ConversationStub } from '../src/services/conversations/object.ts';
import type { HeldSessionStub } from '../src/services/people/held-session.ts';
import type { RequestId, Runtime } from '../src/services/runtime/runtime.ts';
import type { SessionApi, SessionStub } from '../src/services/sessions/object/api.ts';
import type { createHost, SessionHost } from '../src/services/sessions/object/host.ts';
import { ServiceObject } from './service-object.ts';

const migrations = { session: sessionTables.migrations, conversation: conversationTables.migrations };

/** One session, with its hosted conversation if it has one. */
export class Session
  extends ServiceObject<ReturnType<typeof createHost>>
  implements SessionStub, ConversationStub, HeldSessionStub
{
  #conversation: ConversationApi | undefined;

  protected async load() {
    const { createHost } = await import('../src/services/sessions/object/host.ts');
    return (runtime: Runtime, storage: DurableObjectStorage) =>
      createHost(runtime, storage, migrations, () => {
        this.#conversation?.close();
        this.#conversation = undefined;
      });
  }

  async #loadConversation(host: SessionHost): Promise<ConversationApi> {
    if (this.#conversation) return this.#conversation;
    const { createConversationApi } = await import('../src/services/conversations/object.ts');
    this.#conversation ??= createConversationApi(host, this.ctx);
    return this.#conversation;
  }

  #inSession<Value>(requestId: RequestId, work: (session: SessionApi, host: SessionHost) => Promise<Value>) {
    return this.serve(requestId, async ({ host, lifecycle }) => {
      await lifecycle.expireIfIdle();
      return work(host.session, host);
    });
  }

  #inConversation<Value>(requestId: RequestId, work: (conversation: ConversationApi) => Promise<Value>) {
    return this.#inSession(requestId, async (_, host) => work(await this.#loadConversation(host)));
  }

  /** It does not wait for an expiry, so that it is done before the call that is sent right behind it. */
  receiveSnapshot(requestId: RequestId, ...args: Parameters<SessionApi['receiveSnapshot']>) {
    return this.serve(requestId, ({ host }) => host.session.receiveSnapshot(...args));
  }
  open(requestId: RequestId, ...args: Parameters<SessionApi['open']>) {
    return this.#inSession(requestId, (session) => session.open(...args));
  }
  openAndView(requestId: RequestId, ...args: Parameters<SessionApi['openAndView']>) {
    return this.#inSession(requestId, (session) => session.openAndView(...args));
  }
  view(requestId: RequestId, ...args: Parameters<SessionApi['view']>) {
    return this.#inSession(requestId, (session) => session.view(...args));
  }
  find(requestId: RequestId, ...args: Parameters<SessionApi['find']>) {
    return this.#inSession(requestId, (session) => session.find(...args));
  }
  erase(requestId: RequestId, ...args: Parameters<SessionApi['erase']>) {
    return this.#inSession(requestId, (session) => session.erase(...args));
  }
  rebase(requestId: RequestId, ...args: Parameters<SessionApi['rebase']>) {
    return this.#inSession(requestId, (session) => session.rebase(...args));
  }
  rebaseWith(requestId: RequestId, ...args: Parameters<SessionApi['rebaseWith']>) {
    return this.#inSession(requestId, (session) => session.rebaseWith(...args));
  }
  previewRebase(requestId: RequestId, ...args: Parameters<SessionApi['previewRebase']>) {
    return this.#inSession(requestId, (session) => session.previewRebase(...args));
  }
  turnBlock(requestId: RequestId, ...args: Parameters<SessionApi['turnBlock']>) {
    return this.#inSession(requestId, (session) => session.turnBlock(...args));
  }
  turn(requestId: RequestId, ...args: Parameters<SessionApi['turn']>) {
    return this.#inSession(requestId, (session) => session.turn(...args));
  }
  contract(requestId: RequestId, ...args: Parameters<SessionApi['contract']>) {
    return this.#inSession(requestId, (session) => session.contract(...args));
  }
  loadTools(requestId: RequestId, ...args: Parameters<SessionApi['loadTools']>) {
    return this.#inSession(requestId, (session) => session.loadTools(...args));
  }
  target(requestId: RequestId, ...args: Parameters<SessionApi['target']>) {
    return this.#inSession(requestId, (session) => session.target(...args));
  }
  keepTarget(requestId: RequestId, ...args: Parameters<SessionApi['keepTarget']>) {
    return this.#inSession(requestId, (session) => session.keepTarget(...args));
  }
  reports(requestId: RequestId, ...args: Parameters<SessionApi['reports']>) {
    return this.#inSession(requestId, (session) => session.reports(...args));
  }
  noteRecord(requestId: RequestId, ...args: Parameters<SessionApi['noteRecord']>) {
    return this.#inSession(requestId, (session) => session.noteRecord(...args));
  }
  recordUsage(requestId: RequestId, ...args: Parameters<SessionApi['recordUsage']>) {
    return this.#inSession(requestId, (session) => session.recordUsage(...args));
  }

  receive(requestId: RequestId, ...args: Parameters<ConversationApi['receive']>) {
    return this.#inConversation(requestId, (conversation) => conversation.receive(...args));
  }
  ask(requestId: RequestId, ...args: Parameters<ConversationApi['ask']>) {
    return this.#inConversation(requestId, (conversation) => conversation.ask(...args));
  }
  stream(requestId: RequestId, ...args: Parameters<ConversationApi['stream']>) {
    return this.#inConversation(requestId, (conversation) => conversation.stream(...args));
  }
  widgetState(requestId: RequestId, ...args: Parameters<ConversationApi['widgetState']>) {
    return this.#inConversation(requestId, (conversation) => conversation.widgetState(...args));
  }
  resume(requestId: RequestId, ...args: Parameters<ConversationApi['resume']>) {
    return this.#inConversation(requestId, (conversation) => conversation.resume(...args));
  }
  stop(requestId: RequestId, ...args: Parameters<ConversationApi['stop']>) {
    return this.#inConversation(requestId, (conversation) => conversation.stop(...args));
  }
  file(requestId: RequestId, ...args: Parameters<ConversationApi['file']>) {
    return this.#inConversation(requestId, (conversation) => conversation.file(...args));
  }
  decide(requestId: RequestId, ...args: Parameters<ConversationApi['decide']>) {
    return this.#inConversation(requestId, (conversation) => conversation.decide(...args));
  }
  streamDecision(requestId: RequestId, ...args: Parameters<ConversationApi['streamDecision']>) {
    return this.#inConversation(requestId, (conversation) => conversation.streamDecision(...args));
  }
  press(requestId: RequestId, ...args: Parameters<ConversationApi['press']>) {
    return this.#inConversation(requestId, (conversation) => conversation.press(...args));
  }
  noteScore(requestId: RequestId, ...args: Parameters<ConversationApi['noteScore']>) {
    return this.#inConversation(requestId, (conversation) => conversation.noteScore(...args));
  }
  transcript(requestId: RequestId, ...args: Parameters<ConversationApi['transcript']>) {
    return this.#inConversation(requestId, (conversation) => conversation.transcript(...args));
  }
  addToken(requestId: RequestId, ...args: Parameters<ConversationApi['addToken']>) {
    return this.#inConversation(requestId, (conversation) => conversation.addToken(...args));
  }
  describe(requestId: RequestId, ...args: Parameters<ConversationApi['describe']>) {
    return this.#inConversation(requestId, (conversation) => conversation.describe(...args));
  }
  setPaused(requestId: RequestId, ...args: Parameters<ConversationApi['setPaused']>) {
    return this.#inConversation(requestId, (conversation) => conversation.setPaused(...args));
  }
  reply(requestId: RequestId, ...args: Parameters<ConversationApi['reply']>) {
    return this.#inConversation(requestId, (conversation) => conversation.reply(...args));
  }
  inboxEntry(requestId: RequestId, ...args: Parameters<ConversationApi['inboxEntry']>) {
    return this.#inConversation(requestId, (conversation) => conversation.inboxEntry(...args));
  }
  readCompacted(requestId: RequestId, ...args: Parameters<ConversationApi['readCompacted']>) {
    return this.#inConversation(requestId, (conversation) => conversation.readCompacted(...args));
  }
  erasePerson(requestId: RequestId, ...args: Parameters<ConversationApi['erasePerson']>) {
    return this.#inConversation(requestId, (conversation) => conversation.erasePerson(...args));
  }
  exportPerson(requestId: RequestId, ...args: Parameters<ConversationApi['exportPerson']>) {
    return this.#inConversation(requestId, (conversation) => conversation.exportPerson(...args));
  }

  /** Opens a widget's socket. The Worker has checked the visitor's token. */
  override async fetch(request: Request): Promise<Response> {
    const conversation = await this.#loadConversation((await this.service()).host);
    const webSocket = conversation.acceptSocket(Number(new URL(request.url).searchParams.get('expires')));
    return new Response(null, { status: 101, webSocket });
  }

  /** A tab only listens. */
  override webSocketMessage(socket: WebSocket): void {
    socket.close(1003);
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close();
  }

  override async alarm(): Promise<void> {
    const { host, alarm, lifecycle } = await this.service();
    alarm.markUnset();
    await lifecycle.expireIfIdle();
    if (alarm.isDue('events')) await (await this.#loadConversation(host)).deliverEvents();
    if (alarm.isDue('memory')) await (await this.#loadConversation(host)).sendToMemory();
    await alarm.ring('conversation', async () => (await this.#loadConversation(host)).alarm());
    await lifecycle.ring();
    await alarm.arm();
  }
}
