import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { APICallError, type LanguageModelUsage, RetryError, simulateStreamingMiddleware, wrapLanguageModel } from 'ai';
import { ForewordError } from '../core/errors.ts';
import { redact } from '../core/redact.ts';
import type { Format, Usage } from '../core/types.ts';
import { chatModel } from './chat-model.ts';
import { isWholeAnswer } from './compatible-answers.ts';
import { isRefusalForLength, PromptTooLongError } from './prompt-too-long.ts';
import { secretsOf, type Upstream } from './upstream/settings.ts';

// The SDK would print its warnings, and some of them quote the request.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

type Connection = { baseURL: string; apiKey: string; fetch: typeof fetch };

const MODELS: Record<Format, (id: string, connection: Connection) => Model> = {
  openai: chatModel,
  'openai-responses': (id, connection) => createOpenAI(connection).responses(id),
  anthropic: (id, connection) => createAnthropic({ ...connection, baseURL: `${connection.baseURL}/v1` })(id),
  gemini: (id, connection) => createGoogleGenerativeAI({ ...connection, baseURL: `${connection.baseURL}/v1beta` })(id),
};

type Model = ReturnType<typeof wrapLanguageModel>;

/** Some servers ignore `stream` and answer in one piece. That answer is read as it is, without a second call. */
function allowingUnstreamed(modelWith: (send: typeof fetch) => Model, send: typeof fetch): Model {
  return wrapLanguageModel({
    model: modelWith(send),
    middleware: {
      specificationVersion: 'v3',
      async wrapStream({ params }) {
        let whole: Response | undefined;
        const streaming = modelWith(async (url, init) => {
          const response = await send(url, init);
          if (!isWholeAnswer(response)) return response;
          whole = response;
          throw new Error('The answer is not a stream.');
        });
        try {
          return await streaming.doStream(params);
        } catch (error) {
          const answer = whole;
          if (!answer) throw error;
          const model = modelWith(async () => answer);
          return wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() }).doStream(params);
        }
      },
    },
  });
}

/** What the AI SDK needs in order to reach `upstream` through `send`. */
export function connectionTo(upstream: Upstream, send: typeof fetch): Connection {
  return {
    baseURL: upstream.baseUrl,
    // The SDK insists on a key, and a local server has none.
    apiKey: upstream.apiKey ?? 'none',
    fetch(url, init) {
      const headers = new Headers(init?.headers);
      for (const [name, value] of Object.entries(upstream.headers ?? {})) headers.set(name, value);
      // A redirect would take the provider's key to another address.
      return send(url, { ...init, headers, redirect: 'manual' });
    },
  };
}

export function languageModel(target: { format: Format; id: string; upstream: Upstream }, send: typeof fetch) {
  const { format, id, upstream } = target;
  const connection = connectionTo(upstream, send);
  return allowingUnstreamed((through) => MODELS[format](id, { ...connection, fetch: through }), connection.fetch);
}

export function usageOf({ inputTokens, inputTokenDetails, outputTokens }: LanguageModelUsage): Usage {
  return {
    input: inputTokens ?? 0,
    cached: inputTokenDetails.cacheReadTokens ?? 0,
    cacheWritten: inputTokenDetails.cacheWriteTokens ?? 0,
    output: outputTokens ?? 0,
  };
}

/** The wait before retrying a timeout, a lost connection or a broken stream, unless the provider names one. */
const RETRY_SECONDS = 1;
const MAX_DETAIL_CHARS = 500;

/**
 * What a failed model call means for its caller. `retryAfter` is set when another try may succeed. The message holds
 * the provider's own words, without credentials, so it is for operators and not for people in a chat.
 */
export function modelFailure(thrown: unknown, upstream: Upstream): ForewordError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (error instanceof ForewordError) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const refused = call?.statusCode !== undefined && call.statusCode >= 400;
  let words = redact(
    String((error as { message?: unknown } | undefined)?.message ?? error),
    secretsOf(upstream),
    '[key]',
  );
  // A provider that refuses a key quotes part of it.
  if (call?.statusCode === 401) words = 'it did not accept the API key.';
  // The SDK's own words for this say that the response was successful.
  if (call && !refused && call.message === 'Failed to process successful response') words = 'its answer broke off.';
  const lead = refused ? `The model's provider answered ${call.statusCode}` : 'The model call failed';
  const asked = Number(call?.responseHeaders?.['retry-after']);
  const detail = `${lead}: ${words.slice(0, MAX_DETAIL_CHARS)}`;
  // An error inside a stream is the provider's own object.
  const said = error instanceof Error ? `${error.message} ${refused ? call.responseBody : ''}` : JSON.stringify(error);
  const isFromProvider = call !== undefined || !(error instanceof Error);
  if (isFromProvider && isRefusalForLength(call?.statusCode, said)) return new PromptTooLongError(detail);
  return new ForewordError('upstream_failed', detail, {
    retryAfter: refused && !call.isRetryable ? undefined : asked > 0 ? asked : RETRY_SECONDS,
  });
}
