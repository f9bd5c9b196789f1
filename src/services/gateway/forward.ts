import { callModel, type ModelRequest } from '../models/call.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { callSession } from '../sessions/ref.ts';
import { accountFor } from './account.ts';
import { forwardModelQuery } from './model-queries.ts';
import { prepare } from './prepare.ts';
import { type GatewayRequest, readBody } from './read.ts';
import { relay } from './relay.ts';
import { askedModel, formatsOf, type Selected, select } from './select.ts';

/** A gateway call: read, select, prepare, call, account. The last three run again for each target that is tried. */
export async function forward(runtime: Runtime, request: GatewayRequest): Promise<Response> {
  const { principal: payer, endpoint, signal } = request;
  const { job } = endpoint;
  if (job === 'list' || job === 'describe') return forwardModelQuery(runtime, request);

  const body = await readBody(request);
  const model = askedModel(endpoint, body);
  const selected = await select(runtime, request);
  const affinity = affinityOf(runtime, selected, model);
  const asked = { model, formats: formatsOf(endpoint), payer, isFree: job === 'count', affinity, signal };
  return callModel(runtime, { ...asked, operation: job === 'embed' ? 'embeddings' : 'chat' }, async (call) => {
    const outbound = await prepare(runtime, request, selected, call, body);
    return relay(runtime, request, call, outbound, accountFor(runtime, call, job, outbound));
  });
}

function affinityOf(runtime: Runtime, { session: ref }: Selected, alias: string): ModelRequest['affinity'] {
  return (
    ref && {
      get: () => callSession(runtime, ref, (session, requestId) => session.target(requestId, ref, alias)),
      set: (name) => callSession(runtime, ref, (session, requestId) => session.keepTarget(requestId, ref, alias, name)),
    }
  );
}
