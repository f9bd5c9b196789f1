import type { Selection } from '../../core/types.ts';
import { withDatabase } from '../../storage/database.ts';
import { type HeadRow, selectHead, toHead } from '../../storage/head.ts';
import { within } from '../../storage/timeout.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { knownHead, learnHead } from './known-head.ts';
import { readAhead, readSnapshot } from './snapshot.ts';

/** The newest revision, the labels and the registry of models. It is `stale` when D1 has not confirmed it for five seconds. */
export interface Head extends HeadRow {
  stale: boolean;
}

const RESOLVE_TIMEOUT_MS = 1500;
const TURN_TIMEOUT_MS = 400;

async function readAlone(runtime: Runtime, where?: 'replica'): Promise<HeadRow> {
  const [readAt, known] = [runtime.now(), knownHead()?.value];
  const [row] = await withDatabase(runtime.d1, async (db) => selectHead(db, known), where);
  return learnHead(toHead(row as NonNullable<typeof row>, known), readAt);
}

/** A caller who has to wait for the head gets what else it needs in the same trip. */
async function readAwaited(runtime: Runtime, selection?: Selection): Promise<HeadRow> {
  const snapshot = await (selection ? readSnapshot(runtime, { selection }, 'replica') : readAhead(runtime));
  return snapshot?.head ?? readAlone(runtime, 'replica');
}

/** The head from D1's primary, which reflects every acknowledged save. A selection's layers come with it. */
export async function freshHead(runtime: Runtime, selection?: Selection): Promise<Head> {
  const head = selection ? (await readSnapshot(runtime, { selection })).head : await readAlone(runtime);
  return { ...head, stale: false };
}

export async function cachedHead(
  runtime: Runtime,
  selection?: Selection,
  timeoutMs = RESOLVE_TIMEOUT_MS,
): Promise<Head> {
  const known = knownHead();
  if (!known) return { ...(await readAwaited(runtime, selection)), stale: false };
  const read = (isAwaited: boolean) => (isAwaited ? readAwaited(runtime, selection) : readAlone(runtime, 'replica'));
  await known.recheck(runtime, read, timeoutMs);
  return { ...known.value, stale: known.isStale(runtime.now()) };
}

/** For a session's turn, which must not fail or wait long when D1 does. Gives nothing if no head is known in time. */
export async function lastKnownHead(runtime: Runtime, selection?: Selection): Promise<Head | undefined> {
  const head = cachedHead(runtime, selection, TURN_TIMEOUT_MS).catch(() => undefined);
  if (knownHead()) return head;
  runtime.defer('head', head);
  return within(RESOLVE_TIMEOUT_MS, head, undefined);
}
