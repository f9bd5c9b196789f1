// Every call to a model goes through `callModel`: hosted turns, side prompts, evals and the gateway.
import { ForewordError, hasCode } from '../../core/errors.ts';
import { findModel } from '../../core/models/catalogue.ts';
import type { Target } from '../../core/models/registry.ts';
import type { ModelFacts, Payer, Usage, Warning } from '../../core/types.ts';
import type { ReplyCopy } from '../../providers/upstream/reply-copy.ts';
import type { Upstream } from '../../providers/upstream/settings.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { upstreamOf } from './registry/secrets.ts';
import { inOrder, noteAnswer, noteFailure, type TargetRequest, targetsOf } from './targets.ts';
import { countUsage, requireDailyTokens } from './usage/meter.ts';
import { costOf, countedModel } from './usage/spend.ts';
import { type Operation, type Outcome, type Sent, watchCall } from './watch.ts';

const DEFAULT_SILENCE_MS = 120_000;
const UNEXPECTED = { code: 'internal_error', message: 'Foreword failed on this call.' };

export interface ModelRequest extends TargetRequest {
  payer: Payer;
  /** For its span. The default is `chat`. */
  operation?: Operation;
  /** A token count costs nothing, so `daily_tokens` does not apply. */
  isFree?: boolean;
  /** Where a conversation notes the target that answered it. It is asked only when there is a choice. */
  affinity?: { get(): Promise<string | undefined>; set(target: string): Promise<void> };
  /** False once the caller has had part of an answer. */
  mayFallBack?(): boolean;
  /** Aborted when nobody waits for the answer any more. That is no failure of the target's. */
  signal?: AbortSignal;
}

/** The tokens of one call, and what they are filed under. */
export interface Charge {
  project?: string;
  tenant?: string;
  revision?: number;
  /** What the provider reported, if anything. */
  reported?: Usage;
  /** Foreword's own count. Give it only when the provider's is missing or not final. */
  estimate?: { input: number; output: number };
  /** Why the answer did not come whole. */
  error?: ForewordError;
}

export type Charged = NonNullable<Outcome['charged']>;

/** One try at one target. */
export interface ModelCall extends Target {
  upstream: Upstream;
  /** How long the provider may be silent. */
  silenceMs: number;
  /** Another target is tried if this one fails. */
  hasFallback: boolean;
  /** Names the targets that failed before this one. */
  warnings: Warning[];
  /** Call it once, when the answer has ended. It never throws. */
  charge(charge: Charge): Promise<Charged>;
  /** Call it with the request, just before sending it. Pass the reply to the copy that it may give. */
  watch(sent: Sent): ReplyCopy | undefined;
}

/** Throws unless the key may call the model, a provider of it is configured, and the key has tokens left today. */
export async function admitModel(runtime: Runtime, request: ModelRequest): Promise<Target[]> {
  const targets = await targetsOf(runtime, request);
  if (targets.length === 1 && !targets[0].provider) await upstreamOf(runtime.settings, targets[0]);
  if (!request.isFree) await requireDailyTokens(runtime, request.payer);
  return targets;
}

/** A failure of the target's own: a 429, a 5xx, a time-out, no connection or no credentials. */
const isOutage = (error: unknown): error is ForewordError =>
  hasCode(error, 'provider_not_configured') ||
  (error instanceof ForewordError && error.code === 'upstream_failed' && error.retryAfter !== undefined);

function fellBack(failed: string[], { name }: Target): Warning[] {
  return failed.length > 0
    ? [{ code: 'fell_back', detail: `${failed.join(' and ')} failed, so ${name} was called.` }]
    : [];
}

/**
 * Admits a call, and has `send` build the request for a target, send it and charge for it. `send` throws a
 * `ForewordError` when the provider fails, with `retryAfter` set if another try may succeed. The next target is then tried.
 */
export async function callModel<Answer>(
  runtime: Runtime,
  request: ModelRequest,
  send: (call: ModelCall) => Promise<Answer>,
): Promise<Answer> {
  const { settings } = runtime;
  const admitted = await admitModel(runtime, request);
  const affinity = admitted.length > 1 ? request.affinity : undefined;
  const preferred = await affinity?.get();
  const targets = inOrder(admitted, runtime.now(), preferred);
  const failed: string[] = [];
  let failure: ForewordError | undefined;
  for (const target of targets) {
    let watcher: ReturnType<typeof watchCall> | undefined;
    try {
      const upstream = await upstreamOf(settings, target);
      watcher = request.isFree ? undefined : watchCall(runtime, target, upstream, request.operation);
      const answer = await send({
        ...target,
        upstream,
        silenceMs: target.provider?.timeoutMs ?? (Number(settings.FOREWORD_MODEL_TIMEOUT_MS) || DEFAULT_SILENCE_MS),
        hasFallback: target !== targets.at(-1),
        warnings: fellBack(failed, target),
        watch: (sent) => watcher?.watch(sent),
        async charge(charge) {
          const charged = chargeOf(target, charge);
          watcher?.end({ ...charge, charged });
          await count(runtime, request.payer, target, charge, charged);
          return charged;
        },
      });
      // The gateway passes on the last target's refusal as it is.
      if (answer instanceof Response && !answer.ok) {
        watcher?.end({ error: { code: 'upstream_failed', message: `The provider answered ${answer.status}.` } });
        return answer;
      }
      noteAnswer(target);
      if (affinity && target.name !== preferred) runtime.defer('affinity', affinity.set(target.name));
      return answer;
    } catch (error) {
      watcher?.end({ error: error instanceof ForewordError ? error : UNEXPECTED });
      if (!isOutage(error) || request.signal?.aborted) throw error;
      noteFailure(target, runtime.now());
      if (targets.length === 1 || request.mayFallBack?.() === false) throw error;
      runtime.log('target_failed', { target: target.name, code: error.code });
      failed.push(target.name);
      // A target that is down may come back, which one that is not configured will not.
      if (error.retryAfter !== undefined || !failure) failure = error;
    }
  }
  const { code = 'upstream_failed', message, retryAfter } = failure ?? {};
  throw new ForewordError(code, `Every target failed: ${failed.join(', ')}. ${message}`, { retryAfter });
}

/** Absent for a built-in provider's model with no stated prices, which the meter looks up by itself. */
function pricesOf({ id, provider, stated }: Target): ModelFacts['prices'] {
  if (!stated?.prices) return provider && findModel(id)?.prices;
  const { input, output, cache_read: cacheRead = input, cache_write: cacheWrite = input } = stated.prices;
  return { input, output, cacheRead, cacheWrite };
}

/** A call without final counts is charged an estimate. Otherwise such a server, or hanging up early, would avoid a cap. */
function chargeOf(target: Target, { reported, estimate }: Charge): Charged {
  const usage = {
    cached: reported?.cached ?? 0,
    cacheWritten: reported?.cacheWritten ?? 0,
    input: reported?.input || (estimate?.input ?? 0),
    output: Math.max(reported?.output ?? 0, estimate?.output ?? 0),
  };
  return { usage, estimated: estimate !== undefined, cost: costOf(usage, countedModel(target.name), pricesOf(target)) };
}

async function count(runtime: Runtime, payer: Payer, target: Target, charge: Charge, { usage, estimated }: Charged) {
  const { project, tenant, revision } = charge;
  const isCapped = payer.daily_tokens !== undefined;
  const spend = { key: payer.id, project, tenant, model: target.name, prices: pricesOf(target), revision, usage };
  const counted = countUsage(runtime, { ...spend, estimated }, isCapped);
  runtime.defer('usage', counted);
  // The key's next call, which may be the next step of the same turn, must see this one.
  if (isCapped) await counted.catch(() => {});
}
