// The AI SDK passes each event through some twenty streams, which in workerd costs more than all else in a hosted turn.
// So the pieces of text that come within a moment of each other reach it as one event.
import { asJson, type Json, objectsIn, tryJson } from '../../core/json.ts';
import type { Format } from '../../core/types.ts';
import { createFramer, dataOf, withData } from './frames.ts';

/** How long a piece may wait for others. One that follows a silence does not wait. */
const WINDOW_MS = 80;
const MAX_HELD_CHARS = 20_000;

/** Where an event holds its piece of text, if it holds nothing else. Pieces of the same `run` belong together. */
type Finder = (event: Json) => { holder: Json; field: string; run: string } | undefined;

const CHAT_TEXTS = ['content', 'reasoning_content', 'reasoning'];

const FINDERS: Record<Format, Finder> = {
  openai({ choices, error }) {
    const [choice, ...others] = objectsIn(choices);
    const holder = asJson(choice?.delta);
    const [field = '', ...more] = Object.keys(holder).filter((name) => name !== 'role' && holder[name]);
    const isAlone = !error && !choice?.finish_reason && others.length + more.length === 0;
    return isAlone && CHAT_TEXTS.includes(field) ? { holder, field, run: field } : undefined;
  },
  'openai-responses'(event) {
    const run = JSON.stringify([event.type, event.item_id, event.content_index, event.summary_index]);
    return { holder: event, field: 'delta', run };
  },
  anthropic({ index, delta }) {
    const holder = asJson(delta);
    const field = ['text', 'thinking', 'partial_json'].find((name) => name in holder);
    return field ? { holder, field, run: JSON.stringify([index, field]) } : undefined;
  },
  // Its events are few and long already.
  gemini: () => undefined,
};

/** Takes a stream's text as it comes, and gives the same events with each run of pieces joined. */
export function createMerger(format: Format) {
  const framer = createFramer(true, MAX_HELD_CHARS);
  let held: (NonNullable<ReturnType<Finder>> & { frame: string; event: Json; text: string }) | undefined;

  function flush(): string {
    if (!held) return '';
    const { holder, field, frame, event, text } = held;
    held = undefined;
    holder[field] = text;
    return withData(frame, JSON.stringify(event));
  }

  function add({ text: frame, opens, closes }: ReturnType<typeof framer.end>): string {
    const event = asJson(opens && closes && tryJson(dataOf(frame)));
    const found = FINDERS[format](event);
    const piece = found?.holder[found.field];
    if (!found || typeof piece !== 'string') return flush() + frame;
    const before = held?.run === found.run && held.text.length < MAX_HELD_CHARS ? '' : flush();
    held = { ...found, frame, event, text: (held?.text ?? '') + piece };
    return before;
  }

  return {
    push: (chunk: string) => framer.push(chunk).map(add).join(''),
    flush,
    end: () => flush() + framer.end().text,
  };
}

/** `onChunk` gets the stream as the provider sent it. */
export function mergingDeltas(body: ReadableStream<Uint8Array>, format: Format, onChunk: (text: string) => void) {
  const [reader, decoder, encoder, merger] = [
    body.getReader(),
    new TextDecoder(),
    new TextEncoder(),
    createMerger(format),
  ];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isOver = false;
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      const send = (text: string) => {
        if (text && !isOver) controller.enqueue(encoder.encode(text));
        return text !== '';
      };
      const sendHeld = () => {
        timer = send(merger.flush()) ? setTimeout(sendHeld, WINDOW_MS) : undefined;
      };
      for (let hasSent = false; !hasSent; ) {
        const { done, value } = await reader.read().catch((error) => {
          isOver = true;
          throw error;
        });
        if (done) {
          send(merger.end());
          if (!isOver) controller.close();
          isOver = true;
          return;
        }
        const chunk = decoder.decode(value, { stream: true });
        onChunk(chunk);
        hasSent = send(merger.push(chunk));
        if (timer === undefined) sendHeld();
      }
    },
    cancel(reason) {
      isOver = true;
      return reader.cancel(reason);
    },
  });
}
