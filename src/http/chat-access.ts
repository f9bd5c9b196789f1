import type { MiddlewareHandler } from 'hono';
import { ForewordError } from '../core/errors.ts';
import { isSessionToken, tokenAdmitsOrigin, type Visitor, verifyToken } from '../services/conversations/tokens.ts';
import { sessionRef } from '../services/sessions/ref.ts';
import { authenticate, presentedKey } from './auth.ts';
import { preflight } from './preflight.ts';
import type { AppContext, AppEnv } from './route.ts';

/** Admits a key that may chat, or the session's own token. An operator may read and decide, but not write as the customer. */
export async function admitVisitor(
  c: AppContext,
  id: string,
  owner: string | undefined,
  { deciding = false } = {},
): Promise<Visitor> {
  const credential = presentedKey(c);
  if (!isSessionToken(credential)) {
    const reading = c.req.method === 'GET';
    const principal = await authenticate(c, reading || deciding ? ['chat', 'operator'] : 'chat');
    return { principal, ref: await sessionRef(c.env, principal, id, { owner, reading }) };
  }
  if (owner !== undefined) throw new ForewordError('forbidden', 'owner: a token names its own session. Leave it out.');
  return verifyToken(c.env, credential, id, c.req.header('origin'));
}

/**
 * CORS for session tokens alone, since a key has no place in a page. A preflight carries no token, so it passes from
 * anywhere, and the request that follows is refused before it does anything.
 */
export const tokenCors: MiddlewareHandler<AppEnv> = async (c, next) => {
  const origin = c.req.header('origin');
  if (c.req.method === 'OPTIONS') return preflight(c);
  await next();
  c.res.headers.append('vary', 'origin');
  const credential = presentedKey(c);
  if (!origin || !isSessionToken(credential) || !(await tokenAdmitsOrigin(c.env, credential, origin))) return undefined;
  c.res.headers.set('access-control-allow-origin', origin);
  c.res.headers.set('access-control-expose-headers', 'retry-after, x-foreword-turn');
  return undefined;
};
