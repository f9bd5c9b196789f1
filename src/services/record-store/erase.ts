// Records are erased by their holder: their session, or else their user.
import { HOUR_MS } from '../../core/constants.ts';
import { digestOf } from '../../core/turn/measure.ts';
import type { PersonRef } from '../../storage/person/store.ts';
import { lastKnownHead } from '../resolve/head.ts';
import { knownRecording } from '../resolve/known-head.ts';
import { sessionName } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { callShard, forEachShard, laneOf, type Shard, shardFor, shardName, shardsOf } from './shards.ts';

/** A session that is opened again under the same name is another holder. */
export const sessionHolder = (session: { owner: string; id: string; openedAt: number }) =>
  digestOf(`session ${sessionName(session)} ${session.openedAt}`);

export const userHolder = ({ tenant = '', user }: Omit<PersonRef, 'project'>) => digestOf(`user ${tenant}/${user}`);

export const eraseRecords = (runtime: Runtime, shards: Shard[], holder: string, upTo: number) =>
  forEachShard(shards, (shard) =>
    callShard(runtime, shard, (object, requestId) => object.erase(requestId, shard, holder, upTo)),
  );

/** The records of one id that are in no session. */
export async function eraseUserRecords(runtime: Runtime, person: PersonRef): Promise<void> {
  const holder = userHolder(person);
  const [all] = await Promise.all([shardsOf(runtime, person.project), lastKnownHead(runtime)]);
  const recording = knownRecording(person.project);
  const now = runtime.now();
  // A record that is under way may be the first of its shard.
  const coming = recording
    ? [now - HOUR_MS, now].map((at) => shardFor(person.project, holder, at, recording.shards))
    : [];
  const theirs = [...all.filter(({ lane, lanes }) => lane === laneOf(holder, lanes)), ...coming];
  await eraseRecords(runtime, [...new Map(theirs.map((shard) => [shardName(shard), shard])).values()], holder, now);
}
