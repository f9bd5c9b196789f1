// `complete` for a caller that shows the answer as it is written.
import { streamText, wrapLanguageModel } from 'ai';
import { limitingAnswer } from '../../providers/limit-answer.ts';
import { expectsUnopenedReasoning } from '../../providers/reasoning/origin.ts';
import { readTaggedText } from '../../providers/reasoning/tags.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type CompletionRequest, complete, finishReasonOf, type SdkResult } from './complete.ts';

const MAX_STREAM_MS = 600_000;
/** The history is the session's, so the provider keeps none, and reasoning comes back in a form that can be resent. */
const RESPONSES_OPTIONS = { openai: { store: false } };
const TOO_SLOW =
  "the model took too long. FOREWORD_MODEL_TIMEOUT_MS, or its provider's timeout_ms, sets how long it may be silent.";

/** Showing a text reads all of it, so a longer one is shown less often. That keeps the work linear. */
const pauseAfterShowing = (text: string) => text.length / 400;

/** An answer that its reader stopped. It has no usage, so it is charged as an estimate. */
const stoppedAt = (text: string) =>
  ({
    text,
    toolCalls: [],
    response: { messages: [] },
    finishReason: 'length',
    usage: { inputTokenDetails: {} },
  }) as unknown as SdkResult;

/** Aborts when `hear` has not been called for too long. Setting a timer costs too much to do for every token. */
function watchSilence({ now }: Runtime, silenceMs: number) {
  const controller = new AbortController();
  const deadline = now() + MAX_STREAM_MS;
  let heardAt = now();
  let timer: ReturnType<typeof setTimeout>;
  function check(): void {
    const left = Math.min(heardAt + silenceMs, deadline) - now();
    if (left > 0) timer = setTimeout(check, left);
    else controller.abort();
  }
  check();
  return {
    signal: controller.signal,
    hear() {
      heardAt = now();
    },
    end() {
      clearTimeout(timer);
      controller.abort();
    },
  };
}

/** Runs `show` at once, and after that with a pause between one time and the next. */
function throttled(show: () => number) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isDue = false;
  function run(): void {
    timer = isDue ? setTimeout(run, show()) : undefined;
    isDue = false;
  }
  return {
    ask() {
      isDue = true;
      if (timer === undefined) run();
    },
    end: () => timer !== undefined && clearTimeout(timer),
  };
}

/**
 * Streams the answer, giving `onText` the text so far, without reasoning. A failed call is not tried again.
 * `signal` fails the call, and `enough` ends it with what has been written.
 */
export function streamCompletion(
  runtime: Runtime,
  request: CompletionRequest,
  signal: AbortSignal,
  onText: (text: string) => void,
  enough = new AbortController().signal,
) {
  return complete(runtime, { ...request, signal }, true, async (prompt, target, noteOutput) => {
    let text = '';
    /** Reasoning and tool arguments too. */
    let output = '';
    let awaitsClosingTag = expectsUnopenedReasoning(prompt.messages, target);
    const silence = watchSilence(runtime, target.silenceMs);
    const showing = throttled(() => {
      const { answer, reasoning } = readTaggedText(text, false);
      if ((reasoning || !awaitsClosingTag) && !signal.aborted) onText(answer);
      return pauseAfterShowing(text);
    });
    try {
      const result = streamText({
        ...prompt,
        model: wrapLanguageModel({ model: prompt.model, middleware: limitingAnswer }),
        providerOptions: target.format === 'openai-responses' ? RESPONSES_OPTIONS : undefined,
        maxRetries: 0,
        abortSignal: AbortSignal.any([silence.signal, signal, enough]),
        // The default prints the error, with the request in it.
        onError() {},
      });
      for await (const part of result.fullStream) {
        if (enough.aborted) return stoppedAt(text);
        if (part.type === 'error') throw part.error;
        if (part.type === 'abort') throw new Error(TOO_SLOW);
        silence.hear();
        if (part.type === 'reasoning-delta') awaitsClosingTag = false;
        if (part.type === 'reasoning-delta' || part.type === 'text-delta') output += part.text;
        if (part.type === 'tool-input-delta') output += part.delta;
        noteOutput(output);
        if (part.type !== 'text-delta') continue;
        text += part.text;
        showing.ask();
      }
      const end = { finishReason: await result.finishReason, rawFinishReason: await result.rawFinishReason };
      if (finishReasonOf(end) === 'error' || (end.finishReason === 'other' && !end.rawFinishReason)) {
        throw new Error('the stream ended before the answer did.');
      }
      const [toolCalls, response, usage] = await Promise.all([result.toolCalls, result.response, result.usage]);
      return { text, toolCalls, response, ...end, usage, providerMetadata: await result.providerMetadata };
    } finally {
      showing.end();
      silence.end();
    }
  });
}
