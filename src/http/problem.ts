import { ERROR_STATUS, ForewordError } from '../core/errors.ts';
import type { Runtime } from '../services/runtime/runtime.ts';

/**
 * Notes the error's code for the request's log line.
 * Any other exception is a bug. Its message may quote a prompt, so only its kind and place are logged.
 */
export function asForewordError(error: unknown, runtime: Runtime): ForewordError {
  if (runtime.request) runtime.request.code = error instanceof ForewordError ? error.code : 'internal_error';
  if (runtime.request && error instanceof ForewordError) runtime.request.turn ??= error.turn;
  if (error instanceof ForewordError) return error;
  const { name, stack } = error instanceof Error ? error : new Error();
  const frames = stack?.split('\n').filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line));
  runtime.log('internal_error', { name, at: frames?.slice(0, 5).join(' ').replaceAll(/\s+/g, ' ') });
  if (runtime.settings.FOREWORD_DEBUG) console.error(error);
  return new ForewordError(
    'internal_error',
    'Foreword failed on this request. Its log has the place, under the x-request-id of this reply.',
  );
}

export function problem(error: ForewordError): Response {
  const status = ERROR_STATUS[error.code];
  const headers = new Headers({ 'content-type': 'application/problem+json' });
  if (error.retryAfter !== undefined) headers.set('retry-after', String(Math.ceil(error.retryAfter)));
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  const title = error.code.replaceAll('_', ' ');
  return new Response(JSON.stringify({ title, status, code: error.code, detail: error.message }), { status, headers });
}
