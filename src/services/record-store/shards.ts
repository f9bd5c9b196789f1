// Where a record lives. A project has a few objects for each UTC day, and a conversation keeps to one of them. A record's
// id names its object, so it can be handed out before anything is written, and read with one call.
import { DAY_MS } from '../../core/constants.ts';
import { sha256 } from '../../core/hash.ts';
import { callObject, type ObjectCall } from '../runtime/call-object.ts';
import { randomHex } from '../runtime/ids.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { IndexStub } from './index-object.ts';
import type { ShardStub } from './shard-object.ts';

export const DEFAULT_SHARDS = 4;
/** Cloudflare queues a request's further calls anyway. */
const CALLS_AT_ONCE = 16;

export interface Shard {
  /** A digest of the project's name, since visitors see the ids of their turns. */
  project: string;
  /** Days since 1970. */
  day: number;
  /** It is this one, from 0, of so many. */
  lane: number;
  lanes: number;
}

export const projectDigest = (project: string) => sha256(project).slice(0, 16);

export const laneOf = (conversation: string, lanes: number) =>
  Number.parseInt(sha256(conversation).slice(0, 8), 16) % lanes;

export function shardFor(project: string, conversation: string, time: number, lanes: number | null): Shard {
  const count = lanes ?? DEFAULT_SHARDS;
  const day = Math.floor(time / DAY_MS);
  return { project: projectDigest(project), day, lane: laneOf(conversation, count), lanes: count };
}

export const shardName = ({ project, day, lane, lanes }: Shard) => `${project}/${day}/${lane}/${lanes}`;

/** The random part keeps anyone who was not given the id from scoring the turn. */
export const newRecordId = ({ project, lane, lanes }: Shard, time: number) =>
  `turn_${time.toString(36).padStart(9, '0')}${project}${lane.toString(16)}${(lanes - 1).toString(16)}${randomHex(10)}`;

const RECORD_ID = /^(turn_([0-9a-z]{9})([0-9a-f]{16})([0-9a-f])([0-9a-f])[0-9a-f]{20})(?:\.([1-9]\d{0,3}))?$/;

/** `ID.2` is the second model call of a hosted turn, and `ID` its last. */
export function parseRecordId(text: string) {
  const [, id, digits, project, lane = '', lanes = '', step] = RECORD_ID.exec(text) ?? [];
  if (!id || !digits || !project) return undefined;
  const time = Number.parseInt(digits, 36);
  const day = Math.floor(time / DAY_MS);
  const shard = { project, day, lane: Number.parseInt(lane, 16), lanes: Number.parseInt(lanes, 16) + 1 };
  return { id, time, shard, step: step ? Number(step) : undefined };
}

export type RecordId = NonNullable<ReturnType<typeof parseRecordId>>;

/** Records are in the order of their places, across a project's shards too. Each millisecond has this many. */
export const PLACES_PER_MS = 1024;

export const callShard = <Value>(runtime: Runtime, shard: Shard, call: ObjectCall<ShardStub, Value>) =>
  callObject(runtime, runtime.recordShards, shardName(shard), call);

export const callIndex = <Value>(runtime: Runtime, digest: string, call: ObjectCall<IndexStub, Value>) =>
  callObject(runtime, runtime.recordIndexes, digest, call);

/** The shards that a project has, newest first. */
export const shardsOf = (runtime: Runtime, project: string) =>
  callIndex(runtime, projectDigest(project), (index, requestId) => index.list(requestId));

export async function forEachShard(shards: Shard[], work: (shard: Shard) => Promise<unknown>): Promise<void> {
  const waiting = shards.values();
  const worker = async () => {
    for (const shard of waiting) await work(shard);
  };
  await Promise.all(Array.from({ length: Math.min(CALLS_AT_ONCE, shards.length) }, worker));
}
