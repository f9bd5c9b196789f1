// The head as this isolate last read it. `head.ts` decides when to read it again.
import { EMPTY_REGISTRY } from '../../core/models/registry.ts';
import type { HeadRow } from '../../storage/head.ts';
import { Rechecked } from '../runtime/recheck.ts';

let known: Rechecked<HeadRow> | undefined;

export const knownHead = () => known;

/** A replica may lag behind what this isolate has seen or written, so the head only moves forward. */
function newer(row: HeadRow): HeadRow {
  const seen = known?.value ?? row;
  if (row.generation !== seen.generation) return row.generation > seen.generation ? row : seen;
  const { revision, lastUrgent } = row.revision >= seen.revision ? row : seen;
  const { moves, labels, projectLabels } = row.moves >= seen.moves ? row : seen;
  return { ...row, revision, lastUrgent, moves, labels, projectLabels };
}

/** Takes in a read that began at `readAt`, and gives the head that now stands. */
export function learnHead(read: HeadRow, readAt: number): HeadRow {
  const row = newer(read);
  // These have no number to compare, so the read that began last wins.
  const { registry, memoryDays, recording } = known && known.confirmedAt > readAt ? known.value : row;
  Object.assign(row, { registry, memoryDays, recording });
  known ??= new Rechecked(row, readAt);
  known.confirm(row, readAt);
  return row;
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
