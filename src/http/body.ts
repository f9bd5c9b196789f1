import { LIMITS } from '../core/constants.ts';
import { ForewordError } from '../core/errors.ts';
import { holdOf, MAX_HOLD_BYTES, passRoom, releaseRoom, type Sender, takeRoom } from './body-room.ts';
import { decompress } from './decompress.ts';
import { jsonBytes } from './json-bytes.ts';
import { narrowJson } from './narrow-json.ts';
import { parseJson } from './parse-json.ts';
import type { AppContext } from './route.ts';

/** How long a whole body keeps its room, if its request is dropped without a word. */
const HOLD_MS = 120_000;
/** An upload keeps its room while each such time brings a twelfth of it, which is the pace of two minutes in all. */
const STALL_MS = 10_000;
const STALL_SHARE = STALL_MS / HOLD_MS;
/** A body up to this size is read in one step, and a larger one in steps of this size. */
const READ_BYTES = 64 * 1024;
/** A parsed value takes as much memory as this many bytes of text do. */
const VALUE_BYTES = 16;
/** The values of a shorter body take too little memory to count against the limit. */
const COUNT_VALUES_FROM_CHARS = 64 * 1024;
/** The JSON that is sent on for a body larger than this is written in pieces, which is slower but takes less memory. */
const LARGE_BYTES = 1024 * 1024;
/** Past this, a body's text and its parsed value do not both fit at two bytes a character. */
const HUGE_BYTES = 16 * 1024 * 1024;

/** Keeps the body counted after the handler has returned, until the function that this gives is called. */
export function keepBody(c: AppContext): () => void {
  const keeper = {};
  passRoom(c, keeper);
  return () => releaseRoom(keeper);
}

function senderOf(c: AppContext): Sender {
  const key = c.env.request?.key;
  return { name: key ?? c.req.header('cf-connecting-ip') ?? '', hasKey: key !== undefined };
}

function hold(c: AppContext, bytes: number, until = c.env.now() + HOLD_MS, onLost?: () => void): void {
  takeRoom(c, { sender: senderOf(c), bytes, until, onLost }, c.env.now());
}

function requireWithin(limit: number, bytes: number): void {
  if (bytes <= limit) return;
  throw new ForewordError('too_large', `The body is larger than this route's limit of ${limit} bytes. Send less.`);
}

function brokeOff(cause: unknown): never {
  throw new ForewordError('invalid_request', 'The body broke off before its end. Send it again.', { cause });
}

/** An upload that stalls is left alone until another request needs its room. What had arrived is then dropped. */
async function readInSteps(c: AppContext, body: ReadableStream, declared: number, limit: number): Promise<Uint8Array> {
  let parts: Uint8Array[] | undefined = [];
  const onLost = () => {
    parts = undefined;
  };
  let [received, receivedAtRenewal, until] = [0, 0, c.env.now() + STALL_MS];
  hold(c, declared, until, onLost);
  const reader = body.getReader({ mode: 'byob' });
  try {
    for (let buffer: ArrayBufferLike = new ArrayBuffer(READ_BYTES); ; ) {
      const step: ReadableStreamReadResult<Uint8Array> = await reader
        .readAtLeast(READ_BYTES, new Uint8Array(buffer))
        .catch(brokeOff);
      if (!parts) {
        const detail = 'The body arrived too slowly, and its room was needed. Send it again.';
        throw new ForewordError('overloaded', detail, { retryAfter: 1 });
      }
      if (step.done) return Buffer.concat(parts.splice(0));
      received += step.value.byteLength;
      requireWithin(limit, received);
      const bytes = Math.max(declared, received);
      if (received - receivedAtRenewal >= bytes * STALL_SHARE)
        [receivedAtRenewal, until] = [received, c.env.now() + STALL_MS];
      hold(c, bytes, until, onLost);
      parts.push(step.value.slice());
      buffer = step.value.buffer;
    }
  } finally {
    reader.releaseLock();
  }
}

/** The body's bytes. They count against the cap on bytes in flight until the handler returns. */
export async function readBytes(c: AppContext, limit: number): Promise<Uint8Array> {
  const { raw } = c.req;
  const length = raw.headers.get('content-length');
  const declared = Number(length);
  requireWithin(limit, declared);
  if (!raw.body || (length !== null && declared <= READ_BYTES)) {
    hold(c, declared, c.env.now() + STALL_MS);
    const whole = new Uint8Array(await raw.arrayBuffer().catch(brokeOff));
    hold(c, declared);
    return whole;
  }
  const bytes = await readInSteps(c, raw.body, declared, limit);
  hold(c, bytes.length);
  // A caller that hangs up just after its last byte may have its request dropped.
  raw.signal.addEventListener('abort', () => {
    const held = holdOf(c);
    if (held) held.until = Math.min(held.until, c.env.now() + STALL_MS);
  });
  return bytes;
}

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false });

/** The limit holds for the bytes as they came, and again once they are decompressed. */
async function readDecompressed(c: AppContext, limit: number): Promise<Uint8Array> {
  const sent = await readBytes(c, limit);
  const encoding = c.req.header('content-encoding')?.trim().toLowerCase();
  if (!encoding || encoding === 'identity' || sent.length === 0) return sent;
  const bytes = await decompress(sent, encoding, limit);
  hold(c, bytes.length);
  return bytes;
}

async function readDecoded<Text>(c: AppContext, limit: number, decode: (bytes: Uint8Array) => Text): Promise<Text> {
  const bytes = await readDecompressed(c, limit);
  try {
    return decode(bytes);
  } catch {
    throw new ForewordError('invalid_request', 'The body is not UTF-8 text. Save it as UTF-8 and send it again.');
  }
}

export const readText = (c: AppContext, limit: number) => readDecoded(c, limit, (bytes) => decoder.decode(bytes));

const jsonPieces = (bytes: Uint8Array) =>
  (bytes.byteLength > HUGE_BYTES && narrowJson(bytes)) || [decoder.decode(bytes)];

/** No body reads as `{}`. `{},` takes ten times its length once parsed, so the values count as in flight too. */
function parseBody(c: AppContext, text: string): unknown {
  const bytes = holdOf(c)?.bytes ?? 0;
  const admitValues = (values: number) => hold(c, Math.min(bytes + VALUE_BYTES * values, MAX_HOLD_BYTES));
  return text === '' ? {} : parseJson(text, text.length > COUNT_VALUES_FROM_CHARS ? admitValues : undefined);
}

/** The body as JSON, whatever its content type says. The steps are separate so that earlier copies can be freed. */
export const readJson = (c: AppContext, limit: number) =>
  readDecoded(c, limit, jsonPieces)
    .then((pieces) => pieces.join(''))
    .then((text) => parseBody(c, text));

/** The same for a body that holds a provider's request, which may be larger. */
export const readRequestJson = (c: AppContext) => readJson(c, LIMITS.turnBytes);

/** Writes JSON that holds most of the request's own body, and so may be as large. */
export const rewriteJson = (c: AppContext, value: unknown) =>
  (holdOf(c)?.bytes ?? 0) > LARGE_BYTES ? jsonBytes(value) : JSON.stringify(value);
