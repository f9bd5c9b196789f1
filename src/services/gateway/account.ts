import type { Usage } from '../../core/types.ts';
import type { Endpoint } from '../../providers/upstream/endpoints.ts';
import type { Seen } from '../../providers/upstream/watch.ts';
import type { ModelCall } from '../models/call.ts';
import { Batcher } from '../runtime/batcher.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { callSession, type SessionRef, sessionName } from '../sessions/ref.ts';
import type { Outbound } from './prepare.ts';

const CHARS_PER_TOKEN = 4;

const batcher = new Batcher<[reportId: number, usage: Usage]>();

async function addToReport(runtime: Runtime, ref: SessionRef, reportId: number, usage: Usage): Promise<void> {
  const usages = await batcher.add(sessionName(ref), [reportId, usage], runtime.now());
  if (usages) await callSession(runtime, ref, (session, requestId) => session.recordUsage(requestId, ref, ...usages));
}

/**
 * Gives the function that charges for a reply once it has ended. The gateway does not keep the reply's text, so where
 * the provider's final counts are missing it estimates from the number of events or characters.
 */
export function accountFor(runtime: Runtime, call: ModelCall, job: Endpoint['job'], outbound: Outbound) {
  if (job === 'count') return undefined;
  // The function lives as long as the reply, so it must not hold on to the body.
  const { project, tenant, turn, streams } = outbound;
  const byLength = Math.ceil((outbound.body?.length ?? 0) / CHARS_PER_TOKEN);
  return ({ usage, complete, failed, events, chars }: Seen) => {
    const isFinal = usage && (complete || failed);
    const output = streams ? events : Math.ceil(chars / CHARS_PER_TOKEN);
    const estimate = isFinal ? undefined : { input: turn?.tokens() ?? byLength, output: job === 'embed' ? 0 : output };
    runtime.defer('usage', call.charge({ project, tenant, revision: turn?.revision, reported: usage, estimate }));
    if (isFinal && turn?.session) runtime.defer('turn_usage', addToReport(runtime, turn.session, turn.id, usage));
  };
}
