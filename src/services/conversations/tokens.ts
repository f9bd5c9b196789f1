import { ForewordError } from '../../core/errors.ts';
import type { SessionToken, TokenFields } from '../../schemas/conversation.ts';
import type { Principal } from '../access/permissions.ts';
import { sign, verify } from '../access/secrets.ts';
import { principalById } from '../access/verify-key.ts';
import { admitRequest } from '../models/usage/meter.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SessionRef } from '../sessions/ref.ts';
import { callConversation } from './stub.ts';

const PREFIX = 'fwt_';
const PURPOSE = 'session-token';

interface Claims {
  id: string;
  /** The key that asked for the token. The token has its limits, and ends with it. */
  key: string;
  owner: string;
  session: string;
  origins?: string[];
  expires: number;
}

/** Whoever sends a chat request: a key, or a token that acts for one. */
export interface Visitor {
  principal: Principal;
  ref: SessionRef;
  token?: string;
}

export const isSessionToken = (credential: string | undefined): credential is string =>
  credential?.startsWith(PREFIX) === true;

export async function issueToken(
  runtime: Runtime,
  { principal, ref }: Visitor,
  fields: TokenFields,
): Promise<SessionToken> {
  // A token lasts only while its key does, and a person's sign-in cannot be checked again without them.
  if (principal.sso) throw new ForewordError('forbidden', 'A token is made with a key, not through single sign-on.');
  const id = crypto.randomUUID();
  const expires = runtime.now() + fields.expires_in * 1000;
  const claims: Claims = { id, key: principal.id, owner: ref.owner, session: ref.id, origins: fields.origins, expires };
  const token = PREFIX + (await sign(runtime.settings, PURPOSE, claims));
  await callConversation(runtime, ref, (conversation, requestId) =>
    conversation.addToken(requestId, ref, { id, messagesLeft: fields.max_messages, expiresAt: expires }),
  );
  return { token, expires_at: new Date(expires).toISOString() };
}

const claimsOf = (runtime: Runtime, token: string) =>
  verify<Claims>(runtime.settings, PURPOSE, token.slice(PREFIX.length));

/** A request with no `Origin` passes: only browsers send one, and any other program could forge it. */
const allowsOrigin = ({ origins }: Claims, origin: string | undefined) =>
  !origins || !origin || origins.includes(origin);

/** Whether a page at `origin` may read the reply. That holds for an expired token too, so the page can ask for another. */
export async function tokenAdmitsOrigin(runtime: Runtime, token: string, origin: string): Promise<boolean> {
  const claims = await claimsOf(runtime, token);
  return claims !== undefined && allowsOrigin(claims, origin);
}

/** Checks the token's signature, expiry, key, session and origin. The object checks that it still has the token. */
export async function verifyToken(
  runtime: Runtime,
  token: string,
  session?: string,
  origin?: string,
): Promise<Visitor> {
  const claims = await claimsOf(runtime, token);
  const principal = claims && claims.expires > runtime.now() && (await principalById(runtime, claims.key));
  if (!principal)
    throw new ForewordError('unauthorized', 'The token is unknown, expired or revoked. Ask for a new one.');
  if (session !== undefined && claims.session !== session)
    throw new ForewordError('forbidden', 'This token is for another session.');
  if (!allowsOrigin(claims, origin))
    throw new ForewordError('forbidden', "This page's origin is not among the token's origins.");
  await admitRequest(runtime, principal);
  const { projects, tenant } = principal;
  return { principal, ref: { owner: claims.owner, id: claims.session, projects, tenant }, token: claims.id };
}
