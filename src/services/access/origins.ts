import { ForewordError } from '../../core/errors.ts';
import { withDatabase } from '../../storage/database.ts';
import { selectKeyOrigins } from '../../storage/keys.ts';
import { recheckedByName } from '../runtime/recheck.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Principal } from './permissions.ts';

const D1_TIMEOUT_MS = 400;

const listed = recheckedByName(({ d1 }) => withDatabase(d1, selectKeyOrigins), D1_TIMEOUT_MS);

/** Whether any key lists this origin. A preflight carries no key, so this is all that can be checked. */
export const isListedOrigin = async (runtime: Runtime, origin: string) =>
  (await listed.get(runtime, 'all')).includes(origin);

export const forgetOrigins = (runtime: Runtime) => listed.forget(runtime, 'all');

/** A key that lists origins works from no other page. */
export function requireOrigin({ origins }: Principal, origin: string | undefined): void {
  if (!origins || origin === undefined || origins.includes(origin)) return;
  throw new ForewordError('forbidden', `Origin: this key may be used only from ${origins.join(', ')}.`);
}
