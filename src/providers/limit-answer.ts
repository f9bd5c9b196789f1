import type { AssistantModelMessage, LanguageModelMiddleware } from 'ai';
import type { Warning } from '../core/types.ts';

type Stream = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapStream']>>>['stream'];
type Part = Stream extends ReadableStream<infer Item> ? Item : never;

/** An answer is stored in one row, which holds 2 MB. */
const MAX_MESSAGE_BYTES = 1_800_000;
const MAX_ANSWER_CHARS = 500_000;
export const CUT_OFF_WARNING: Warning = {
  code: 'truncated',
  detail: `The answer was ended at ${MAX_ANSWER_CHARS} characters.`,
};
export const TOO_LONG = 'answer_too_long';
/** JSON takes six bytes for one of these, twice what it takes for any other unit, so each counts twice. */
const CONTROLS = /[^\P{Cc}\n\r\t]/gu;

const CUT_OFF: Part = {
  type: 'finish',
  finishReason: { unified: 'length', raw: TOO_LONG },
  usage: {
    inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
    outputTokens: { total: undefined, text: undefined, reasoning: undefined },
  },
};

/** Ends a streamed answer that grows too long, as if by its output limit. */
export const limitingAnswer: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    let room = MAX_ANSWER_CHARS;
    const limiter = new TransformStream<Part, Part>({
      transform(part, parts) {
        if ('delta' in part) {
          const extra = part.delta.match(CONTROLS)?.length ?? 0;
          const fits = part.delta.length + extra <= room;
          parts.enqueue(fits ? part : { ...part, delta: part.delta.slice(0, extra ? room / 2 : room).toWellFormed() });
          room -= part.delta.length + extra;
        } else if (part.type === 'tool-call' && part.input.length > MAX_ANSWER_CHARS) room = -1;
        else parts.enqueue(part);
        if (room >= 0) return;
        parts.enqueue(CUT_OFF);
        parts.terminate();
      },
    });
    const result = await doStream();
    return { ...result, stream: result.stream.pipeThrough(limiter) };
  },
};

/** Signatures and other state that a server adds cannot be cut, so when they are too large for the row, all of them go. */
export function storable(message: AssistantModelMessage, warnings: Warning[]): AssistantModelMessage {
  if (typeof message.content === 'string' || Buffer.byteLength(JSON.stringify(message)) <= MAX_MESSAGE_BYTES)
    return message;
  warnings.push({ code: 'truncated', detail: "The model's reasoning was too long to keep for its next call." });
  const kept = message.content.filter((part) => part.type === 'text' || part.type === 'tool-call');
  return { role: 'assistant', content: kept.map((part) => ({ ...part, providerOptions: undefined })) };
}
