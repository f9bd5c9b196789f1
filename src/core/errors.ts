/** The HTTP status of each error code. */
export const ERROR_STATUS = {
  invalid_request: 400,
  system_message_in_history: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  block_locked: 409,
  session_conflict: 409,
  gate_failed: 409,
  in_use: 409,
  approval_closed: 409,
  edit_conflict: 412,
  too_large: 413,
  variable_missing: 422,
  websocket_not_served: 426,
  rate_limited: 429,
  internal_error: 500,
  upstream_failed: 502,
  model_output_invalid: 502,
  provider_not_configured: 503,
  storage_unavailable: 503,
  overloaded: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/**
 * The one exception that callers see. Its message names the field and the remedy, and never holds a credential.
 *
 * `throw new ForewordError('not_found', 'Project "x" has no layer. Save project/x first.')`
 */
export class ForewordError extends Error {
  override readonly name = 'ForewordError';
  readonly code: ErrorCode;
  /** Seconds after which the same request may succeed. */
  readonly retryAfter: number | undefined;
  /** The id of the failed turn's record. */
  readonly turn: string | undefined;

  constructor(code: ErrorCode, detail: string, options: { retryAfter?: number; turn?: string; cause?: unknown } = {}) {
    super(detail, { cause: options.cause });
    this.code = code;
    this.retryAfter = options.retryAfter;
    this.turn = options.turn;
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is ForewordError {
  return error instanceof ForewordError && error.code === code;
}
