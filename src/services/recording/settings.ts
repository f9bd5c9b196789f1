import { ForewordError } from '../../core/errors.ts';
import type { Recording, RecordingState } from '../../schemas/record.ts';
import { writeAudited } from '../../storage/audit.ts';
import { deleteRecording, writeRecording } from '../../storage/recording.ts';
import { auditEntry } from '../access/audit.ts';
import type { Principal } from '../access/permissions.ts';
import { callShard, forEachShard, shardsOf } from '../record-store/shards.ts';
import { requireProjectLayer } from '../resolve/contract.ts';
import { freshHead } from '../resolve/head.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Every isolate reads all of them with the head, so that no turn has to ask D1. */
const MAX_PROJECTS = 1000;

export async function readRecording(runtime: Runtime, project: string): Promise<RecordingState> {
  const row = (await freshHead(runtime)).recording.find((each) => each.project === project);
  return { days: row?.days ?? null, sample: row?.sample ?? 0, shards: row?.shards ?? undefined };
}

/** The days also apply to the records that are kept already. */
export async function startRecording(runtime: Runtime, principal: Principal, project: string, asked: Recording) {
  await requireProjectLayer(runtime, project);
  const others = (await freshHead(runtime)).recording.filter((each) => each.project !== project);
  if (others.length >= MAX_PROJECTS)
    throw new ForewordError('too_large', `${MAX_PROJECTS} projects are recorded already, which is the limit.`);
  const row = { ...asked, project, shards: asked.shards ?? null, setAt: runtime.now() };
  const entry = auditEntry(runtime, principal, { action: 'recording.save', target: project, project, detail: asked });
  await writeAudited(runtime.d1, entry, (db) => writeRecording(db, row));
  await forEachShard(await shardsOf(runtime, project), (shard) =>
    callShard(runtime, shard, (object, requestId) => object.retain(requestId, row)),
  );
  return readRecording(runtime, project);
}

export async function stopRecording(runtime: Runtime, principal: Principal, project: string, erase = false) {
  const change = { action: 'recording.stop' as const, target: project, project, detail: { erase } };
  await writeAudited(runtime.d1, auditEntry(runtime, principal, change), (db) => deleteRecording(db, project));
  await freshHead(runtime);
  if (!erase) return;
  await forEachShard(await shardsOf(runtime, project), (shard) =>
    callShard(runtime, shard, (object, requestId) => object.eraseAll(requestId)),
  );
}
