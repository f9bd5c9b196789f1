import { selectBot } from '../../storage/bots.ts';
import { withDatabase } from '../../storage/database.ts';
import { recheckedByName } from '../runtime/recheck.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Well inside the three seconds that a platform waits for its acknowledgement. */
const RECHECK_TIMEOUT_MS = 500;

const bots = recheckedByName(({ d1 }, name) => withDatabase(d1, (db) => selectBot(db, name)), RECHECK_TIMEOUT_MS);

export const { get: findBot, set: rememberBot, learn: learnBot } = bots;

export const isRegisteredBot = async (runtime: Runtime, name: string) => (await findBot(runtime, name)) !== undefined;
