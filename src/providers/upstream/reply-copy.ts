import { isJson, type Json, objectsIn, tryJson } from '../../core/json.ts';
import type { Format } from '../../core/types.ts';
import { FOLDS } from './fold-events.ts';
import { createFramer, dataOf } from './frames.ts';
import { failureIn, REPLIES } from './replies.ts';

export const MAX_COPY_CHARS = 2_000_000;
/** Most of a stream is framing, so the copy is measured again only after this much more has come. */
const MEASURE_EVERY_CHARS = 1_000_000;

export interface CopiedReply {
  /** Absent if the provider did not answer. */
  status?: number;
  /** As if it had come in one piece. It is text if it is not JSON. */
  reply: unknown;
  complete: boolean;
  /** The rest of it was too long to copy. */
  isCut: boolean;
  firstOutputAt?: number;
}

/** Reads a provider's reply as it passes, for a record or a trace. */
export class ReplyCopy {
  readonly #format: Format;
  readonly #now: () => number;
  readonly #copy: CopiedReply = { reply: null, complete: false, isCut: false };
  #framer: ReturnType<typeof createFramer> | undefined;
  #isEventStream = false;
  #unmeasured = 0;

  constructor(format: Format, now: () => number) {
    this.#format = format;
    this.#now = now;
  }

  begin(status: number, isEventStream: boolean): void {
    this.#copy.status = status;
    this.#isEventStream = isEventStream;
    this.#framer = createFramer(isEventStream, MAX_COPY_CHARS);
  }

  push(chunk: string): void {
    try {
      this.#read(chunk);
    } catch (error) {
      // JSON may be nested more deeply than the stack allows, and the caller must still get its reply.
      if (!(error instanceof RangeError)) throw error;
      Object.assign(this.#copy, { reply: null, isCut: true });
    }
  }

  #read(chunk: string): void {
    const copy = this.#copy;
    if (!this.#isEventStream) copy.firstOutputAt ??= this.#now();
    for (const { text, closes } of (!copy.isCut && this.#framer?.push(chunk)) || []) {
      copy.isCut ||= !closes;
      if (!copy.isCut) this.#addEvent(text);
      else if (!this.#isEventStream) copy.reply = text.slice(0, MAX_COPY_CHARS).toWellFormed();
    }
  }

  #addEvent(frame: string): void {
    const data = dataOf(frame);
    const event = data.trim() === '[DONE]' ? undefined : tryJson(data);
    if (isJson(event)) this.#fold(event);
    this.#copy.complete ||= data.trim() === '[DONE]';
    this.#unmeasured += frame.length;
    if (this.#unmeasured < MEASURE_EVERY_CHARS) return;
    this.#unmeasured = 0;
    this.#copy.isCut = JSON.stringify(this.#copy.reply).length > MAX_COPY_CHARS;
  }

  #fold(event: Json): void {
    const copy = this.#copy;
    copy.reply ??= {};
    const reply = copy.reply as Json;
    if (failureIn(event) === event) reply.error = event.error ?? event;
    else if (FOLDS[this.#format](reply, event)) copy.firstOutputAt ??= this.#now();
    copy.complete ||= REPLIES[this.#format].completes(event, false);
  }

  /** Call it once. */
  end(): CopiedReply {
    const copy = this.#copy;
    const rest = (!copy.isCut && this.#framer?.end().text) || '';
    if (!rest) return copy;
    if (this.#isEventStream) {
      this.#addEvent(rest);
      return copy;
    }
    const whole = tryJson(rest);
    // Without `alt=sse`, Gemini streams one list of events.
    if (this.#format !== 'gemini' || !Array.isArray(whole))
      return { ...copy, reply: whole ?? rest, complete: whole !== undefined };
    for (const event of objectsIn(whole)) this.#fold(event);
    return copy;
  }
}

/** A reply that names no type is what was asked for. */
export function isEventStream(response: Response, streams: boolean): boolean {
  const type = response.headers.get('content-type');
  return response.ok && (type ? /event-stream/i.test(type) : streams);
}
