import { ForewordError, hasCode } from '../../core/errors.ts';
import { ALL_OWNERS } from '../../schemas/session.ts';
import type { Principal } from '../access/permissions.ts';
import { requireRole } from '../access/permissions.ts';
import { takeSnapshot } from '../resolve/snapshot.ts';
import { callObject, type ObjectCall, sessionName } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SessionStub } from './object/api.ts';
import type { SessionRef } from './object/state.ts';

export { type SessionRef, sessionName };

/** The owner of the sessions that a key opens. Two tenants' keys may share a name, and must not share sessions. */
export const ownerOf = ({ owner, tenant }: Principal) => (tenant ? `tenant:${tenant}:${owner}` : owner);

/** Whose sessions a request is about. An admin or operator may name any owner, and an editor may to read. */
export function ownerFor(principal: Principal, owner: string | undefined, reading: boolean): string {
  if (owner === undefined || owner === principal.owner) return principal.owner;
  if (owner === ownerOf(principal)) return owner;
  if (reading) requireRole(principal, ['editor', 'operator'], "Reading another owner's session");
  else requireRole(principal, 'operator', "Using another owner's session");
  return owner;
}

async function isOpenTo(runtime: Runtime, ref: SessionRef): Promise<boolean> {
  try {
    return Boolean(await callSession(runtime, ref, (session, requestId) => session.find(requestId, ref)));
  } catch (error) {
    if (hasCode(error, 'forbidden')) return false;
    throw error;
  }
}

/**
 * The session that a key means by an id. A tenant's key opens sessions under an owner of its own, and also reaches those
 * that a key with the same owner and no tenant opened for that tenant.
 */
export async function sessionRef(
  runtime: Runtime,
  principal: Principal,
  id: string,
  asked: { owner?: string; reading?: boolean } = {},
): Promise<SessionRef> {
  if (asked.owner === ALL_OWNERS)
    throw new ForewordError('invalid_request', 'owner: "*" is only for the list. Name one owner.');
  const { projects, tenant } = principal;
  // Anyone may hold a chat key, so it must not become another person by naming their session.
  const user = principal.role === 'chat' ? (principal.defaults?.user ?? null) : undefined;
  const ref = { owner: ownerFor(principal, asked.owner, Boolean(asked.reading)), id, projects, tenant, user };
  if (!tenant || ref.owner !== principal.owner) return ref;
  const own = { ...ref, owner: ownerOf(principal) };
  return (await isOpenTo(runtime, own)) || !(await isOpenTo(runtime, ref)) ? own : ref;
}

/** What the request has read from D1 goes ahead of the call. Calls on one stub arrive in order, so it costs no trip. */
export const callSession = <Value, Stub = SessionStub>(
  runtime: Runtime,
  ref: SessionRef,
  call: ObjectCall<Stub, Value>,
) =>
  callObject<Stub & SessionStub, Value>(runtime, runtime.sessions, sessionName(ref), (session, requestId) => {
    const passed = takeSnapshot(runtime);
    if (passed) runtime.defer('snapshot', session.receiveSnapshot(requestId, passed));
    return call(session, requestId);
  });
