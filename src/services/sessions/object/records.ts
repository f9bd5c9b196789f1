// A session notes where its turns are recorded, so that they go when it does.
import { DAY_MS } from '../../../core/constants.ts';
import { MAX_RECORD_DAYS } from '../../../schemas/record.ts';
import { eraseRecords, sessionHolder } from '../../record-store/erase.ts';
import { type Shard, shardName } from '../../record-store/shards.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { StoredSession } from './stored-session.ts';

/** Gives what a record needs to know of its session. */
export function noteShard(runtime: Runtime, session: StoredSession, shard: Shard) {
  const { recordedIn = [] } = session.state;
  if (!recordedIn.some((known) => shardName(known) === shardName(shard))) {
    const kept = recordedIn.filter(({ day }) => day >= runtime.now() / DAY_MS - MAX_RECORD_DAYS - 2);
    session.update({ recordedIn: [...kept, shard] });
  }
  return { holder: sessionHolder(session.state), selection: session.contract().selection };
}

/** Turns that began up to this time are erased, also those whose record is still on its way. */
export const eraseSessionRecords = (runtime: Runtime, { state }: StoredSession, upTo: number) =>
  eraseRecords(runtime, state.recordedIn ?? [], sessionHolder(state), upTo);
