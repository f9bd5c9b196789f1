import { ForewordError } from '../core/errors.ts';

/** SQLite's words, and D1's for a database at its limit. */
const FULL = /SQLITE_FULL|Exceeded maximum DB size/;

/** Drizzle wraps SQLite's error in its own, whose message quotes the query. */
const isFull = (error: unknown): boolean =>
  error instanceof Error && (error.cause ? isFull(error.cause) : FULL.test(error.message));

/** The error to answer with, if the cause of this one is that storage has no room. */
export function asStorageFull(cause: unknown): ForewordError | undefined {
  if (!isFull(cause)) return undefined;
  const detail = 'Storage is full. Free some space, then send the request again.';
  return new ForewordError('storage_unavailable', detail, { retryAfter: 60, cause });
}
