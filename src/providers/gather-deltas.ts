// The AI SDK passes each part of a stream through a dozen transforms, which costs more than all else in a hosted turn. So
// deltas are reported from here, and the SDK gets each run of them as one.
import type { LanguageModelMiddleware } from 'ai';

type Stream = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapStream']>>>['stream'];
type Part = Stream extends ReadableStream<infer Item> ? Item : never;
type Delta = Extract<Part, { delta: string }>;

/** An answer is stored in one row, which holds 2 MB. */
export const MAX_ANSWER_CHARS = 500_000;
export const TOO_LONG = 'answer_too_long';
/** JSON takes six bytes for one of these, twice what it takes for any other unit. */
const CONTROLS = /[^\P{Cc}\n\r\t]/gu;

const CUT_OFF: Part = {
  type: 'finish',
  finishReason: { unified: 'length', raw: TOO_LONG },
  usage: {
    inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
    outputTokens: { total: undefined, text: undefined, reasoning: undefined },
  },
};

/** `onPart` is called for every part as it comes. An answer that grows too long is ended, as if by its output limit. */
export function gatheringDeltas(onPart: (part: Part) => void): LanguageModelMiddleware {
  async function* gather(stream: Stream): AsyncGenerator<Part> {
    let run: Delta | undefined;
    let room = MAX_ANSWER_CHARS;
    for await (const given of stream) {
      if (given.type === 'tool-call' && given.input.length > MAX_ANSWER_CHARS) return yield CUT_OFF;
      let part = given;
      if ('delta' in given) {
        const extra = given.delta.match(CONTROLS)?.length ?? 0;
        if (given.delta.length + extra > room)
          part = { ...given, delta: given.delta.slice(0, extra ? room / 2 : room).toWellFormed() };
        room -= given.delta.length + extra;
      }
      onPart(part);
      if (run && 'delta' in part && part.type === run.type && part.id === run.id && !part.providerMetadata)
        run.delta += part.delta;
      else {
        if (run) yield run;
        run = 'delta' in part ? { ...part } : undefined;
        if (!run) yield part;
      }
      if (room < 0) break;
    }
    if (run) yield run;
    if (room < 0) yield CUT_OFF;
  }
  return {
    specificationVersion: 'v3',
    async wrapStream({ doStream }) {
      const result = await doStream();
      const parts = gather(result.stream);
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const { done, value } = await parts.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
      });
      return { ...result, stream };
    },
  };
}
