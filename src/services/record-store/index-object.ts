import type { Remote } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Shard, shardName } from './shards.ts';

/** Lists one project's shards. Each tells it when it begins and when it ends, so no turn passes through here. */
export function createIndex(_: Runtime, { kv }: DurableObjectStorage) {
  return {
    add: (shard: Shard): void => kv.put(shardName(shard), shard),
    remove: (shard: Shard): void => void kv.delete(shardName(shard)),
    list: (): Shard[] => Array.from(kv.list<Shard>({ reverse: true }), ([, shard]) => shard),
  };
}

export type IndexApi = ReturnType<typeof createIndex>;
export type IndexStub = Remote<IndexApi>;
