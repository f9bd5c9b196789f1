import { ForewordError, hasCode } from '../../core/errors.ts';
import { callUpstream } from '../../providers/upstream/call.ts';
import { replyHeaders } from '../../providers/upstream/headers.ts';
import { relayBody } from '../../providers/upstream/relay.ts';
import type { ReplyCopy } from '../../providers/upstream/reply-copy.ts';
import { secretsOf } from '../../providers/upstream/settings.ts';
import type { Seen } from '../../providers/upstream/watch.ts';
import { within } from '../../storage/timeout.ts';
import type { ModelCall } from '../models/call.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Outbound } from './prepare.ts';
import type { GatewayRequest } from './read.ts';
import { warningHeaders } from './warnings.ts';

const REFUSAL_WAIT_MS = 50;
const NOTHING_SEEN = { complete: false, failed: false, events: 0, chars: 0 };

type Call = Pick<ModelCall, 'upstream'> & Partial<ModelCall>;
type Account = (seen: Seen) => void;

/**
 * Calls the provider and answers with its reply. `account` runs when a successful reply ends, or the caller hangs up.
 * While there is a fallback, a failure before the reply's first bytes is thrown as one that another try may mend.
 */
export async function relay(
  runtime: Runtime,
  request: GatewayRequest,
  call: Call,
  outbound: Outbound,
  account?: Account,
) {
  if (!call.hasFallback) return pass(runtime, request, call, outbound, account);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), call.silenceMs ?? 0);
  let isAnswering = false;
  const accountIfUsed: Account = (seen) =>
    (isAnswering || (seen.complete && !seen.failed) || request.signal.aborted) && account?.(seen);
  try {
    const signal = AbortSignal.any([request.signal, late.signal]);
    const response = await pass(runtime, { ...request, signal }, call, outbound, accountIfUsed);
    isAnswering = true;
    return response;
  } catch (error) {
    if (!hasCode(error, 'upstream_failed')) throw error;
    throw new ForewordError('upstream_failed', (error as Error).message, { retryAfter: 1, cause: error });
  } finally {
    clearTimeout(timer);
  }
}

/** The next target waits meanwhile, so only what has come already is copied. */
async function copyRefusal({ status, body }: Response, copy: ReplyCopy): Promise<void> {
  const reader = body?.getReader();
  const first = reader && (await within(REFUSAL_WAIT_MS, reader.read(), undefined).catch(() => undefined));
  copy.begin(status, false);
  copy.push(new TextDecoder().decode(first?.value));
  await reader?.cancel().catch(() => {});
}

async function pass(runtime: Runtime, request: GatewayRequest, call: Call, outbound: Outbound, account?: Account) {
  const { principal, query, signal } = request;
  const { upstream, hasFallback } = call;
  const { endpoint, body, passed, headers, warnings, turn, streams, expectsUsage, dropsUsageChunk, concealer } =
    outbound;
  const { copy } = outbound;
  const outgoing = { endpoint, upstream, signal, passed, query, body, headers };
  const response = await callUpstream(runtime.fetch, outgoing).catch((error) => {
    if (signal.aborted) account?.(NOTHING_SEEN);
    throw error;
  });
  if (hasFallback && (response.status === 429 || response.status === 408 || response.status >= 500)) {
    await (copy ? copyRefusal(response, copy) : response.body?.cancel());
    throw new ForewordError('upstream_failed', `The provider answered ${response.status}.`);
  }

  // A stream may last long, and the request is kept until it has been counted.
  if (streams && turn) runtime.defer('count', scheduler.wait(1).then(turn.tokens));
  // A concealer holds on to the body's text for as long as the reply lasts.
  const release = concealer && request.keepBody();
  function onEnd(seen: Seen): void {
    release?.();
    if (response.ok) account?.(seen);
  }
  const secrets = secretsOf(upstream);
  const options = {
    endpoint,
    secrets,
    streams,
    expectsUsage,
    dropsUsageChunk,
    concealer,
    signal,
    hasFallback,
    copy,
    onEnd,
  };
  const defer = (work: Promise<void>) => runtime.defer('relay', work);
  return new Response(await relayBody(response, { ...options, defer }), {
    status: response.status,
    headers: {
      ...replyHeaders(response, principal, ...secrets),
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...(call.name && { 'x-foreword-target': encodeURI(call.name.toWellFormed()) }),
      ...(turn && { 'x-foreword-revision': String(turn.revision), 'x-foreword-fingerprint': turn.fingerprint }),
      ...warningHeaders(warnings),
    },
  });
}
