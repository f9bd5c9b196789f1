import { Hono } from 'hono/tiny';
import { getPath } from 'hono/utils/url';
import { ForewordError } from '../core/errors.ts';
import type { RequestNotes, Runtime } from '../services/runtime/runtime.ts';
import { discardBody } from './discard-body.ts';
import { GROUPS } from './groups.ts';
import { observe } from './observe.ts';
import { asForewordError, problem } from './problem.ts';
import type { AppEnv, RouteGroup } from './route.ts';

function noRoute(request: Request, runtime: Runtime): Response {
  const detail = `There is no route ${request.method} ${getPath(request).slice(0, 200)}. /openapi.json lists them.`;
  return problem(asForewordError(new ForewordError('not_found', detail), runtime));
}

function mount(group: RouteGroup): Hono<AppEnv> {
  const hono = new Hono<AppEnv>();
  hono.onError((error, c) => problem(asForewordError(error, c.env)));
  hono.notFound((c) => noRoute(c.req.raw, c.env));
  group.configure?.(hono);
  for (const { spec, handle } of group.routes) {
    const route = spec.path.replaceAll(/\{[^}]*\}/g, '');
    const edits = spec.method !== 'get' && (spec.access === 'editor' || spec.access === 'admin');
    hono.on(spec.method, spec.path, (c) => {
      if (c.env.request) {
        c.env.request.route = route;
        c.env.request.edits = edits;
      }
      return handle(c);
    });
  }
  return hono;
}

const mounted = new Map<RegExp, Hono<AppEnv>>();

export const app = {
  async fetch(request: Request, runtimeFor: (notes: RequestNotes) => Runtime, context: ExecutionContext) {
    const notes: RequestNotes = { id: crypto.randomUUID(), upstreamMs: 0 };
    const runtime = runtimeFor(notes);
    const began = runtime.now();
    const path = getPath(request);
    const endSpan =
      runtime.settings.FOREWORD_OTLP_ENDPOINT &&
      (await import('./trace.ts')).traceRequest(runtime, notes, request, path);
    const row = GROUPS.find(([pattern]) => pattern.test(path));
    if (row && !mounted.has(row[0])) mounted.set(row[0], mount(await row[1]()));
    const hono = row && mounted.get(row[0]);
    const response = hono ? await hono.fetch(request, runtime, context) : noRoute(request, runtime);
    if (response.status >= 400) await discardBody(request);
    observe(runtime, notes, request, response, runtime.now() - began);
    if (endSpan) endSpan(response);
    return response;
  },
};
