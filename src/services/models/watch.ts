// Follows one try at a model, for its span and its record. With neither, it does nothing.

import { asJson, tryJson } from '../../core/json.ts';
import type { Target } from '../../core/models/registry.ts';
import type { Usage } from '../../core/types.ts';
import { finishReasonIn, replyMessages, requestMessages } from '../../providers/formats/messages.ts';
import { credentialRemover } from '../../providers/upstream/credentials.ts';
import { redactKey } from '../../providers/upstream/redact.ts';
import { type CopiedReply, ReplyCopy } from '../../providers/upstream/reply-copy.ts';
import { secretsOf, type Upstream } from '../../providers/upstream/settings.ts';
import type { PromptFacts, Runtime } from '../runtime/runtime.ts';
import { type Attributes, promptAttributes, startSpan, tracesContent } from '../tracing/spans.ts';

/** Collectors refuse large requests, and a batch holds many spans. */
const MAX_CONTENT_CHARS = 200_000;
const PROVIDER_NAMES = { openai: 'openai', 'openai-responses': 'openai', anthropic: 'anthropic', gemini: 'gcp.gemini' };

export type Operation = 'chat' | 'embeddings' | 'transcription';

/** How a try ended. */
export interface Outcome {
  project?: string;
  tenant?: string;
  charged?: { usage: Usage; estimated: boolean; cost: number | null };
  error?: { code: string; message: string };
}

export interface Exchange extends CopiedReply, Outcome {
  target: Target;
  request: string;
  sentAt: number;
}

export interface Recorder {
  id: string;
  /** Call it once. */
  finish(exchange: Exchange): void;
}

/** A request on its way to the provider. */
export interface Sent {
  body: string | Uint8Array;
  prompt?: PromptFacts;
  session?: string;
  recorder?: Recorder;
}

function contentAttributes({ settings }: Runtime, { target: { format }, request, reply }: Exchange): Attributes {
  const messages = requestMessages(format, asJson(tryJson(request)));
  const firstOther = Math.max(
    0,
    messages.findIndex(({ role }) => role !== 'system'),
  );
  const clean = credentialRemover(settings, request);
  const finish_reason = finishReasonIn(reply) ?? 'error';
  const contents = Object.entries({
    'gen_ai.system_instructions': messages.slice(0, firstOther).flatMap(({ parts }) => parts),
    'gen_ai.input.messages': messages.slice(firstOther),
    'gen_ai.output.messages': replyMessages(format, reply).map((message) => ({ ...message, finish_reason })),
  }).map(([name, value]) => [name, clean(JSON.stringify(value))] as const);
  const omitted = contents.filter(([, json]) => json.length > MAX_CONTENT_CHARS).map(([name]) => name);
  return {
    ...Object.fromEntries(contents.filter(([name]) => !omitted.includes(name))),
    'foreword.omitted': omitted.length > 0 ? omitted : undefined,
  };
}

function replyAttributes({ reply, firstOutputAt, sentAt }: Exchange): Attributes {
  const { id, responseId, model, modelVersion } = asJson(reply);
  const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const reason = finishReasonIn(reply);
  return {
    'gen_ai.response.id': textOf(id ?? responseId),
    'gen_ai.response.model': textOf(model ?? modelVersion),
    'gen_ai.response.finish_reasons': reason ? [reason] : undefined,
    'foreword.first_token_ms': firstOutputAt && firstOutputAt - sentAt,
  };
}

const usageAttributes = ({ usage, estimated, cost }: NonNullable<Outcome['charged']>): Attributes => ({
  'gen_ai.usage.input_tokens': usage.input,
  'gen_ai.usage.output_tokens': usage.output,
  'gen_ai.usage.cache_read.input_tokens': usage.cached,
  'gen_ai.usage.cache_creation.input_tokens': usage.cacheWritten,
  // The conventions have no name for the cost. Langfuse reads this one.
  'gen_ai.usage.cost': cost,
  'foreword.usage.estimated': estimated,
  'foreword.cache.hit': estimated ? undefined : usage.cached > 0,
});

export function watchCall(runtime: Runtime, target: Target, upstream: Upstream, operation: Operation = 'chat') {
  let span = startSpan(runtime, 'client');
  let open: (Omit<Sent, 'body'> & { request: string; sentAt: number; copy: ReplyCopy }) | undefined;
  const withoutSecrets = (text: string) => redactKey(text, ...secretsOf(upstream));

  function endSpan({ project, tenant, charged, error }: Outcome, exchange?: Exchange): void {
    const name = operation === 'chat' && target.format === 'gemini' ? 'generate_content' : operation;
    const { hostname, port, protocol } = new URL(upstream.baseUrl);
    const attributes = {
      'gen_ai.operation.name': name,
      'gen_ai.provider.name': target.provider?.name ?? PROVIDER_NAMES[target.format],
      'gen_ai.request.model': target.id,
      'gen_ai.conversation.id': open?.session,
      // Langfuse's manual names only this one for grouping traces into sessions.
      'session.id': open?.session,
      'server.address': hostname,
      'server.port': Number(port) || (protocol === 'https:' ? 443 : 80),
      'foreword.turn': open?.recorder?.id,
      ...promptAttributes({ project, tenant, ...open?.prompt }),
      ...(charged && usageAttributes(charged)),
      ...(exchange && replyAttributes(exchange)),
      ...(exchange && tracesContent(runtime) && contentAttributes(runtime, exchange)),
    };
    const refusal = (exchange?.status ?? 0) >= 400 && String(exchange?.status);
    const isBroken = exchange && !exchange.complete && !exchange.isCut;
    span?.end(`${name} ${target.id}`, attributes, refusal || error?.code || (isBroken ? 'incomplete' : undefined));
  }

  function end(outcome: Outcome): void {
    let exchange: Exchange | undefined;
    if (open) {
      const copied = open.copy.end();
      const reply = JSON.parse(withoutSecrets(JSON.stringify(copied.reply)));
      exchange = { ...copied, ...outcome, reply, target, request: withoutSecrets(open.request), sentAt: open.sentAt };
      open.recorder?.finish(exchange);
    }
    if (span) endSpan(outcome, exchange);
    open = undefined;
    span = undefined;
  }

  return {
    /** Whatever a provider sends, its record or span must not fail the call. */
    end(outcome: Outcome): void {
      try {
        end(outcome);
      } catch (error) {
        runtime.log('watch_failed', { name: (error as Error).name });
      }
    },
    /** Gives the copy that the reply must be passed to, if anyone wants one. A request that is sent again ends the one before. */
    watch({ body, ...sent }: Sent): ReplyCopy | undefined {
      if (open) this.end({});
      span ??= startSpan(runtime, 'client');
      if (!span && !sent.recorder) return undefined;
      const isWanted = sent.recorder || tracesContent(runtime);
      const request = !isWanted ? '' : typeof body === 'string' ? body : new TextDecoder().decode(body);
      open = { ...sent, request, sentAt: runtime.now(), copy: new ReplyCopy(target.format, runtime.now) };
      return open.copy;
    },
  };
}
