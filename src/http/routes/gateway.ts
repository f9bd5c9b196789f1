import type { Hono, MiddlewareHandler } from 'hono';
import { z } from 'zod';
import { ForewordError } from '../../core/errors.ts';
import { isListedOrigin, requireOrigin } from '../../services/access/origins.ts';
import { forward } from '../../services/gateway/forward.ts';
import { GATEWAY_ROUTES, type GatewayRoute, providerError } from '../../services/gateway/protocol.ts';
import { presentedKey } from '../auth.ts';
import { keepBody, readRequestJson, rewriteJson } from '../body.ts';
import { preflight } from '../preflight.ts';
import { asForewordError } from '../problem.ts';
import { type AppContext, type AppEnv, route } from '../route.ts';
import { wantsHeaders } from '../wants.ts';

const providerBody = { 'application/json': z.looseObject({}).meta({ description: "The provider's own request." }) };

function notServed(c: AppContext): ForewordError {
  // Codex tries a WebSocket first. On a 426 it turns to HTTP at once, and on any other status only after five retries.
  if (c.req.header('upgrade')?.toLowerCase() === 'websocket') {
    return new ForewordError('websocket_not_served', 'The gateway serves no WebSocket. Send the request over HTTP.');
  }
  const served = 'It serves generation, token counts, compaction, embeddings and model lists';
  const bases = 'under /openai/v1, /anthropic/v1 and /gemini/v1beta';
  const asked = `${c.req.method} ${c.req.path.slice(0, 200)}`;
  return new ForewordError('not_found', `The gateway has no route ${asked}. ${served}, ${bases}.`);
}

function serve({ method, path, summary, endpoint: find }: GatewayRoute) {
  const rawBody = method === 'post' ? providerBody : undefined;
  const spec = {
    method,
    path,
    summary,
    access: 'chat',
    wants: wantsHeaders,
    query: z.looseObject({}),
    rawBody,
  } as const;
  return route(spec, ({ c, runtime, principal }) => {
    const origin = c.req.header('origin');
    requireOrigin(principal, origin);
    if (origin) c.set('keyListsOrigin', Boolean(principal.origins));
    const endpoint = find(c.req.param('name') ?? '');
    if (!endpoint) throw notServed(c);
    return forward(runtime, {
      principal,
      key: presentedKey(c) ?? '',
      endpoint,
      headers: c.req.raw.headers,
      query: c.req.query(),
      signal: c.req.raw.signal,
      readJson: () => readRequestJson(c),
      writeJson: (body) => rewriteJson(c, body),
      keepBody: () => keepBody(c),
    });
  });
}

export const routes = GATEWAY_ROUTES.map(serve);

/** A page may read the reply if its key lists its origin. It may read a refusal of its key if any key does. */
const cors: MiddlewareHandler<AppEnv> = async (c, next) => {
  const origin = c.req.header('origin');
  if (!origin) return next();
  if (c.req.method === 'OPTIONS') {
    if (await isListedOrigin(c.env, origin)) return preflight(c);
    throw new ForewordError('forbidden', "Origin: no key lists this one. Add it to a key's origins.");
  }
  await next();
  c.res.headers.append('vary', 'origin');
  if (!(c.get('keyListsOrigin') ?? (await isListedOrigin(c.env, origin).catch(() => false)))) return undefined;
  c.res.headers.set('access-control-allow-origin', origin);
  c.res.headers.set('access-control-expose-headers', '*');
  return undefined;
};

export function configure(app: Hono<AppEnv>): void {
  app.onError((error, c) => providerError(c.req.path, asForewordError(error, c.env)));
  app.notFound((c) => providerError(c.req.path, notServed(c)));
  app.use(cors);
  // Google's own examples put the key in the query.
  app.use('/gemini/*', (c, next) => {
    const key = c.req.query('key');
    if (key && !presentedKey(c) && /^[!-~]+$/.test(key)) {
      c.req.raw = new Request(c.req.raw);
      c.req.raw.headers.set('x-goog-api-key', key);
    }
    return next();
  });
}
