import { ForewordError } from '../../core/errors.ts';
import { tryJson } from '../../core/json.ts';
import { createFramer, dataOf } from './frames.ts';
import { PROVIDERS } from './providers.ts';
import { createRedactor } from './redact.ts';
import { REPLIES } from './replies.ts';
import { type ReplyCopy, isEventStream as sendsEvents } from './reply-copy.ts';
import { createWatcher, type Seen, type WatchOptions } from './watch.ts';

interface ReplyOptions extends Omit<WatchOptions, 'status' | 'isEventStream'> {
  secrets: string[];
  /** A stream is then held until its first bytes show that it is sound. */
  hasFallback?: boolean;
  /** The caller asked for a stream. */
  streams: boolean;
  signal: AbortSignal;
  /** Gets the reply as the provider sent it. */
  copy?: ReplyCopy;
  /** Lets work go on after the caller has gone. */
  defer(work: Promise<void>): void;
  /** Called once, however the reply ends. */
  onEnd(seen: Seen): void;
}

/** The default reader gives 4 KB at a time, and a new buffer for each. A read still returns whatever has arrived. */
const READ_BYTES = 32 * 1024;
/** A longer frame passes in pieces. */
const MAX_HELD = 1024 * 1024;
/** For a chat key, a frame must be held whole to be checked for the prompt, and it may carry an image. */
const MAX_CONCEALED = 8 * MAX_HELD;

const isReadable = (data: string) => data.trim() === '[DONE]' || tryJson(data) !== undefined;

/** Gives the text to send on, a chunk at a time. `next` throws when the reply is broken. */
function openReply(response: Response, options: ReplyOptions) {
  const { endpoint, streams } = options;
  const isEventStream = sendsEvents(response, streams);
  options.copy?.begin(response.status, isEventStream);
  // Without `alt=sse` Gemini streams one JSON array, which repeats nothing of the request.
  const isArray = response.ok && streams && !isEventStream && endpoint.format === 'gemini';
  const concealer = isArray ? undefined : options.concealer;
  const framer = createFramer(isEventStream, isArray ? 0 : concealer ? MAX_CONCEALED : MAX_HELD);
  const { seen, pass } = createWatcher({ ...options, concealer, isEventStream, status: response.status });
  const redact = createRedactor(...options.secrets);
  const isLive = isEventStream || isArray;
  const decoder = new TextDecoder();
  const reader = response.body?.getReader({ mode: 'byob' });
  let buffer: ArrayBufferLike = new ArrayBuffer(READ_BYTES);
  let isMidFrame = false;

  function rest(): string {
    const piece = framer.end();
    // A cut-off event is dropped, or the client would fail to parse it and never see the error event that follows.
    if (isEventStream && piece.opens && !seen.complete && !isReadable(dataOf(piece.text))) return '';
    isMidFrame ||= piece.text !== '';
    return pass(piece);
  }

  async function read(): Promise<{ chunk: string; done: boolean }> {
    const { value } = (await reader?.read(new Uint8Array(buffer))) ?? {};
    if (!value?.length) return { chunk: '', done: true };
    buffer = value.buffer;
    return { chunk: decoder.decode(value, { stream: true }), done: false };
  }

  async function next(): Promise<{ text: string; done: boolean }> {
    for (;;) {
      const { chunk, done } = await read();
      if (chunk) options.copy?.push(chunk);
      const pieces = chunk ? framer.push(chunk) : [];
      const passed = pieces.map(pass).join('');
      if (pieces.length) isMidFrame = !pieces.at(-1)?.closes;
      const text = redact(done ? passed + rest() : passed, done);
      seen.complete ||= done && !isLive;
      if (text || done) return { text, done };
    }
  }

  let ended = false;
  function end(): void {
    if (ended) return;
    ended = true;
    reader?.cancel().catch(() => {});
    options.onEnd(seen);
  }
  options.signal.addEventListener('abort', end);

  const format = REPLIES[endpoint.format];

  /** An error event; or, after part of a JSON body, an error that also keeps the body from parsing. */
  function errorText(message: string): string {
    const failure = { status: 502, code: 'upstream_failed', message };
    if (!isEventStream) return `\n${JSON.stringify(PROVIDERS[endpoint.provider].errorBody(failure))}`;
    return (isMidFrame ? '\n\n' : '') + format.errorEvent(failure, seen.events);
  }

  return { seen, isLive, next, end, errorText };
}

const BROKEN = "The provider's reply broke off before its end. Try again.";

type Reply = ReturnType<typeof openReply>;

const messageOf = (error: unknown) => (error instanceof ForewordError ? error.message : BROKEN);

/**
 * Each write waits for the client, so a slow reader slows the provider and nothing piles up. No byte is added to a sound
 * stream, not even a keep-alive comment, which some clients cannot parse. When a client hangs up in the middle of a
 * write, workerd drops a stream that it pulls from without a word, but it does fail a write.
 */
function toStream(reply: Reply, first: string, { defer }: ReplyOptions): ReadableStream<Uint8Array> {
  const { readable, writable } = new IdentityTransformStream();
  const writer = writable.getWriter();
  const encoder = new TextEncoder();
  async function pump(): Promise<void> {
    for (let [text, done] = [first, false]; ; ) {
      if (text) await writer.write(encoder.encode(text));
      if (done) return;
      // workerd ends a failed stream as cleanly as a whole one, so the failure has to be in the text.
      ({ text, done } = await reply.next().then(
        (next) =>
          next.done && !reply.seen.complete && !reply.seen.failed
            ? { ...next, text: next.text + reply.errorText(BROKEN) }
            : next,
        (error) => ({ text: reply.errorText(messageOf(error)), done: true }),
      ));
    }
  }
  defer(
    pump()
      .finally(reply.end)
      .then(() => writer.close())
      .catch(() => {}),
  );
  return readable;
}

/** The body to answer with: the provider's own, without its key, and never ending cleanly unless it is whole. */
export async function relayBody(response: Response, options: ReplyOptions): Promise<string | ReadableStream | null> {
  const reply = openReply(response, options);
  if (reply.isLive && !options.hasFallback) return toStream(reply, '', options);
  const { text, done } = await reply.next().catch((cause) => {
    reply.end();
    throw new ForewordError('upstream_failed', messageOf(cause), { cause });
  });
  // A reply that is cancelled ends as cleanly as a whole one.
  const hasFailed = options.signal.aborted || (response.ok && (reply.seen.failed || (done && !reply.seen.complete)));
  if (options.hasFallback && hasFailed) {
    reply.end();
    throw new ForewordError('upstream_failed', BROKEN);
  }
  if (!done) return toStream(reply, text, options);
  reply.end();
  return text || null;
}
