// The object's side of a call. Import it lazily: it loads a Node module, which a plain resolve must not wait for.
import { AsyncLocalStorage } from 'node:async_hooks';
import { ForewordError } from '../../core/errors.ts';
import { asStorageFull } from '../../storage/full.ts';
import type { Result } from './call-object.ts';
import type { RequestId } from './runtime.ts';

/** An object serves many requests at once with one `Runtime`, so the id follows the async call instead. */
const requestIds = new AsyncLocalStorage<RequestId>();

export const currentRequestId = () => requestIds.getStore();

export const withRequestId = <Value>(requestId: RequestId, work: () => Value) => requestIds.run(requestId, work);

export async function serveCall<Value>(requestId: RequestId, work: () => Promise<Value>): Promise<Result<Value>> {
  try {
    return { value: await withRequestId(requestId, work) };
  } catch (thrown) {
    const error = asStorageFull(thrown) ?? thrown;
    if (!(error instanceof ForewordError)) throw error;
    return { code: error.code, detail: error.message, retryAfter: error.retryAfter, turn: error.turn };
  }
}
