import type { Context, Hono } from 'hono';
import type { z } from 'zod';
import { LIMITS } from '../core/constants.ts';
import { ForewordError } from '../core/errors.ts';
import type { Needed } from '../schemas/roles.ts';
import { type Principal, requireAllProjects } from '../services/access/permissions.ts';
import { parse } from '../services/runtime/parse.ts';
import type { Runtime } from '../services/runtime/runtime.ts';
import { authenticate } from './auth.ts';
import { readJson } from './body.ts';
import { releaseRoom } from './body-room.ts';
import type { Wants } from './wants.ts';

export type AppEnv = { Bindings: Runtime; Variables: { keyListsOrigin?: boolean } };
export type AppContext = Context<AppEnv>;

/** The roles that may call a route, besides those that include them. A `public` route checks whatever it needs by itself. */
type Access = Needed | 'public';

export interface RouteSpec<A extends Access = Access, P = unknown, Q = unknown, B = unknown, R = unknown> {
  method: 'get' | 'put' | 'post' | 'patch' | 'delete';
  /** In Hono's syntax. */
  path: string;
  summary: string;
  access: A;
  /** Refuses a key that is limited to projects. */
  allProjects?: true;
  /** Refuses every key but the root key. */
  rootOnly?: true;
  /** Admits a tenant's editor or viewer key. The handler must then show it no text but its own layer's. */
  tenantEditors?: true;
  /** For the OpenAPI document: what a `public` route asks of its caller. */
  security?: string;
  /** What the handler will need from D1. If the key or the head has to be read, this comes in the same trip. */
  wants?: Wants;
  params?: z.ZodType<P>;
  /** Without one, a keyed route refuses every query parameter. */
  query?: z.ZodType<Q>;
  /** A JSON body, read and checked before the handler runs. */
  body?: z.ZodType<B>;
  /** For the OpenAPI document only: the bodies, by media type, of a handler that reads its own. */
  rawBody?: Record<string, z.ZodType>;
  response?: z.ZodType<R>;
  /** The statuses of success. The first is sent unless the handler returns its own `Response`. */
  statuses?: readonly (200 | 201 | 202 | 204 | 304)[];
}

interface Input<A, P, Q, B> {
  c: AppContext;
  runtime: Runtime;
  principal: A extends 'public' ? undefined : Principal;
  params: P;
  query: Q;
  body: B;
}

export interface Route {
  spec: RouteSpec;
  handle(c: AppContext): Promise<Response>;
}

/** A file of routes, loaded on the first request for one of them. */
export interface RouteGroup {
  routes: Route[];
  /** Adds middleware, or replaces the error and not-found handlers. */
  configure?(app: Hono<AppEnv>): void;
}

export type GroupTable = readonly (readonly [RegExp, () => Promise<RouteGroup>])[];

/** Declares a route once, for both serving and the OpenAPI document. */
export function route<A extends Access, P = undefined, Q = undefined, B = undefined, R = unknown>(
  spec: RouteSpec<A, P, Q, B, R>,
  handler: (input: Input<A, P, Q, B>) => Promise<NoInfer<R> | Response> | NoInfer<R> | Response,
): Route {
  async function handle(c: AppContext): Promise<Response> {
    const { wants } = spec;
    if (wants && c.env.request) c.env.request.wants = () => wants(c);
    try {
      const principal = spec.access === 'public' ? undefined : await authenticate(c, spec.access, spec.tenantEditors);
      if (principal && spec.allProjects) requireAllProjects(principal, 'This route');
      if (spec.rootOnly && principal?.id !== 'root')
        throw new ForewordError('forbidden', 'This route needs the root key.');
      const params = spec.params && parse(spec.params, c.req.param());
      const query = spec.query && parse(spec.query, c.req.query());
      if (principal && !spec.query) refuseQuery(c);
      const body = spec.body && parse(spec.body, await readJson(c, LIMITS.bodyBytes));
      const result = await handler({ c, runtime: c.env, principal, params, query, body } as Input<A, P, Q, B>);
      if (result instanceof Response) return result;
      const status = spec.statuses?.[0] ?? 200;
      return status === 204 || status === 304 ? c.body(null, status) : c.json(result as object, status);
    } finally {
      releaseRoom(c);
    }
  }
  return { spec, handle };
}

function refuseQuery(c: AppContext): void {
  const [name] = Object.keys(c.req.query());
  if (name) throw new ForewordError('invalid_request', `Unknown query parameter "${name}". This route takes none.`);
}
