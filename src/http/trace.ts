import type { RequestNotes, Runtime } from '../services/runtime/runtime.ts';
import { promptAttributes, readTraceparent, startSpan } from '../services/tracing/spans.ts';

/** The requests that lead to a prompt or a model. The console's and the widget's reads would only be noise. */
const isTraced = (method: string, path: string) =>
  path === '/v1/resolve' ||
  (/^(POST|PUT)$/.test(method) &&
    /^\/(openai|anthropic|gemini|hooks|widget|v1\/(sessions|assemble|side-prompts|coach|enhance))\b/.test(path));

/** Joins the caller's trace. It gives the function that ends the request's own span, if it has one. */
export function traceRequest(runtime: Runtime, notes: RequestNotes, { method, headers }: Request, path: string) {
  notes.traceparent = readTraceparent(headers.get('traceparent'));
  const span = isTraced(method, path) ? startSpan(runtime, 'server') : undefined;
  if (!span) return undefined;
  notes.traceparent = span.traceparent;
  return ({ status }: Response) => {
    const { id, route, code, prompt } = notes;
    const attributes = {
      'http.request.method': method,
      'http.route': route,
      'http.response.status_code': status,
      'foreword.request_id': id,
      ...promptAttributes(prompt),
    };
    span.end(route ? `${method} ${route}` : method, attributes, status >= 500 ? (code ?? String(status)) : undefined);
  };
}
