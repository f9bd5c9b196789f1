import type { LanguageModelMiddleware } from 'ai';

type Stream = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapStream']>>>['stream'];
type Part = Stream extends ReadableStream<infer Item> ? Item : never;

/** An answer is stored in one row, which holds 2 MB. */
export const MAX_ANSWER_CHARS = 500_000;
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
