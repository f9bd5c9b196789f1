import { EMPTY_REGISTRY } from '../../core/models/registry.ts';
import { withDatabase } from '../../storage/database.ts';
import { type HeadRow, selectHead } from '../../storage/head.ts';
import { within } from '../../storage/timeout.ts';
import { Rechecked } from '../runtime/recheck.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** The newest revision, the labels and the registry of models. It is `stale` when D1 has not confirmed it for five seconds. */
export interface Head extends HeadRow {
  stale: boolean;
}

const RESOLVE_TIMEOUT_MS = 1500;
const TURN_TIMEOUT_MS = 400;

let known: Rechecked<HeadRow> | undefined;

/** A replica may lag behind what this isolate has seen or written, so the head only moves forward. */
function newer(row: HeadRow): HeadRow {
  const seen = known?.value ?? row;
  if (row.generation !== seen.generation) return row.generation > seen.generation ? row : seen;
  const { revision, lastUrgent } = row.revision >= seen.revision ? row : seen;
  const { moves, labels, projectLabels } = row.moves >= seen.moves ? row : seen;
  return { ...row, revision, lastUrgent, moves, labels, projectLabels };
}

async function read(runtime: Runtime, where?: 'replica'): Promise<Head> {
  const readAt = runtime.now();
  const row = newer(await withDatabase(runtime.d1, (db) => selectHead(db, known?.value), where));
  // These have no number to compare, so the read that began last wins.
  const { registry, memoryDays, recording } = known && known.confirmedAt > readAt ? known.value : row;
  Object.assign(row, { registry, memoryDays, recording });
  known ??= new Rechecked(row, readAt);
  known.confirm(row, readAt);
  return { ...row, stale: false };
}

/** The head from D1's primary, which reflects every acknowledged save. */
export const freshHead = (runtime: Runtime) => read(runtime);

export async function cachedHead(runtime: Runtime, timeoutMs = RESOLVE_TIMEOUT_MS): Promise<Head> {
  if (!known) return read(runtime, 'replica');
  await known.recheck(runtime, () => read(runtime, 'replica'), timeoutMs);
  return { ...known.value, stale: known.isStale(runtime.now()) };
}

/** For a session's turn, which must not fail or wait long when D1 does. Gives nothing if no head is known in time. */
export async function lastKnownHead(runtime: Runtime): Promise<Head | undefined> {
  const head = cachedHead(runtime, TURN_TIMEOUT_MS).catch(() => undefined);
  if (known) return head;
  runtime.defer('head', head);
  return within(RESOLVE_TIMEOUT_MS, head, undefined);
}

/** As the head last had it. Call it after something that reads the head. */
export const knownRegistry = () => known?.value.registry ?? EMPTY_REGISTRY;

/** How a project's turns are recorded, if they are. It too is as the head last had it. */
export const knownRecording = (project: string | undefined) =>
  known?.value.recording.find((row) => row.project === project);

/** Lets this isolate see its own save at once. */
export function noteSave(saved: Pick<HeadRow, 'revision' | 'lastUrgent'>): void {
  if (known) known.value = newer({ ...known.value, ...saved });
}
