import type { Feedback } from '../schemas/record.ts';
import { createResolver, type Selection } from './resolver.ts';
import { turnPath } from './routes.ts';
import { type Assembled, type CallOptions, createSession, type SessionSelection, type Turn } from './session.ts';
import { createTransport, type Method, type RequestOptions, type TransportOptions } from './transport.ts';

export type { Answer } from '../schemas/conversation.ts';
export type { Feedback, RecordedTurn, TurnSummary } from '../schemas/record.ts';
export type { Resolution } from '../schemas/resolution.ts';
export type { Session } from '../schemas/session.ts';
export type { Report, TurnContext } from '../schemas/turn.ts';
export { ForewordError } from './error.ts';
export type { Base, Config, ResolveOptions, Selection } from './resolver.ts';
export type { Assembled, CallOptions, SessionHandle, SessionSelection, Turn } from './session.ts';
export type { Method, Query, Reply, RequestOptions } from './transport.ts';

export interface ClientOptions extends TransportOptions {
  /** For how long after its last good answer `resolve` covers an outage. Default five minutes; 0 turns it off. */
  maxStaleMs?: number;
}

export type Client = ReturnType<typeof createClient>;

/** `const { text } = await createClient({ url, key }).resolve({ project: 'support' })` */
export function createClient(options: ClientOptions) {
  const send = createTransport(options);
  const request = async <T>(method: Method, path: string, more?: RequestOptions) =>
    (await send<T>(method, path, more)).body;

  return {
    /** The prefix for a selection. During an outage it is the last good one, marked `stale`. */
    resolve: createResolver(send, options.maxStaleMs ?? 300_000),
    /** A session, which is opened with `selection` on first use. */
    session: (id: string, selection: SessionSelection = {}) => createSession(send, id, selection),
    /** A turn with no session. */
    assemble: <Request extends object>(turn: Turn<Request> & { select?: Selection }, more?: CallOptions) =>
      request<Assembled<Request>>('POST', '/v1/assemble', { ...more, body: turn, idempotent: true }),
    /** Scores a recorded turn, by the `turn` of its answer. */
    feedback: (turn: string, feedback: Feedback, more?: CallOptions) =>
      request<Feedback>('POST', `${turnPath(turn)}/feedback`, { ...more, body: feedback, idempotent: true }),
    /** Calls any route and gives its body. Throws `ForewordError`. */
    request,
    /** Like `request`, with the status and headers. */
    send,
    /** Every item of a paged list: `for await (const key of client.list('/v1/keys', 'keys'))`. */
    async *list<T>(path: string, plural: string, more: RequestOptions = {}): AsyncGenerator<T> {
      let cursor: string | null = null;
      do {
        const page: Record<string, unknown> = await request('GET', path, { ...more, query: { ...more.query, cursor } });
        yield* page[plural] as T[];
        cursor = page.next_cursor as string | null;
      } while (cursor);
    },
  };
}
