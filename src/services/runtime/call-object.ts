// The caller's side of a call to a Durable Object. `serve-object.ts` is the object's side.
import { type ErrorCode, ForewordError } from '../../core/errors.ts';
import { withRoundedNumbers } from './round-numbers.ts';
import type { ObjectNamespace, RequestId, Runtime } from './runtime.ts';

/** An exception loses its class on the way out of an object, so a `ForewordError` travels as a value. */
export type Result<Value> = { value: Value } | { code: ErrorCode; detail: string; retryAfter?: number; turn?: string };

/** A service's methods as its object offers them: each takes the request's id first. The classes are in `workers/`. */
export type Remote<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Value
    ? (requestId: RequestId, ...args: Args) => Promise<Result<Awaited<Value>>>
    : never;
};

export type ObjectCall<Stub, Value> = (object: Stub, requestId: RequestId) => Promise<Result<Value>>;

/** The name of a session's Durable Object. An id has no slash, so no two sessions share one. */
export const sessionName = ({ owner, id }: { owner: string; id: string }) => `${owner}/${id}`;

/** All that the runtime says of a failure of its own, such as a disk too full to create an object on. */
const isRuntimeFailure = (cause: unknown) => cause instanceof Error && /^internal error(;|$)/.test(cause.message);

export async function retryOnReset<Value>(send: () => Promise<Value>, retries: number): Promise<Value> {
  try {
    return await send();
  } catch (cause) {
    const flags = cause as { retryable?: boolean; overloaded?: boolean; durableObjectReset?: boolean };
    if (!flags.retryable && !flags.overloaded && !flags.durableObjectReset && !isRuntimeFailure(cause)) throw cause;
    if (retries > 0 && !flags.overloaded) return retryOnReset(send, retries - 1);
    const detail = 'A Durable Object did not answer. Try again.';
    throw new ForewordError('storage_unavailable', detail, { retryAfter: 1, cause });
  }
}

/**
 * Calls one method of an object. If the object is reset, the call is sent once more on a new stub, so every method
 * must be safe to repeat. Use it through `callSession`, `callConversation`, `callMeter` or `callRun`:
 *
 * `await callMeter(runtime, key.id, (meter, requestId) => meter.admit(requestId, 60))`
 */
export async function callObject<Stub, Value>(
  runtime: Runtime,
  namespace: ObjectNamespace,
  name: string,
  call: ObjectCall<Stub, Value>,
): Promise<Value> {
  async function send() {
    const stub = namespace.getByName(name);
    try {
      return await call(stub as Stub, runtime.requestId());
    } catch (error) {
      if ((error as Error).name !== 'DataCloneError') throw error;
      return call(withRoundedNumbers(stub) as Stub, runtime.requestId());
    }
  }
  const result = await retryOnReset(send, 1);
  if ('value' in result) return result.value;
  throw new ForewordError(result.code, result.detail, result);
}
