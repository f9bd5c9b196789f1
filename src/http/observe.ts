import type { RequestNotes, Runtime } from '../services/runtime/runtime.ts';

const SLOW_MS = 1000;

/** Adds the request's id and timing to its reply, and logs it if it failed, edited or was slow. */
export function observe(runtime: Runtime, notes: RequestNotes, request: Request, response: Response, ms: number): void {
  const { headers, status } = response;
  const { id, route, edits, key, code, upstreamMs } = notes;
  // A provider's own id stays, as its support asks for it. The log line has both.
  const upstreamId = headers.get('x-request-id') ?? undefined;
  if (!upstreamId) headers.set('x-request-id', id);
  if (notes.turn) headers.set('x-foreword-turn', notes.turn);
  headers.set('server-timing', upstreamMs ? `total;dur=${ms}, upstream;dur=${upstreamMs}` : `total;dur=${ms}`);

  const notable = status >= 400 || edits || ms - upstreamMs >= SLOW_MS;
  if (!notable && runtime.settings.FOREWORD_LOG_ALL_REQUESTS !== 'true') return;
  const upstream = { upstream_ms: upstreamMs || undefined, upstream_request_id: upstreamId };
  runtime.log('request', { method: request.method, route, status, code, key, ms, ...upstream });
}
