import tables from '../migrations/object/records/migrations.js';
import type { IndexApi, IndexStub } from '../src/services/record-store/index-object.ts';
import type { ShardApi, ShardStub } from '../src/services/record-store/shard-object.ts';
import type { RequestId, Runtime } from '../src/services/runtime/runtime.ts';
import { ServiceObject } from './service-object.ts';

/** A share of one project's recorded turns of one day. */
export class RecordShard extends ServiceObject<ShardApi> implements ShardStub {
  protected async load() {
    const { createShard } = await import('../src/services/record-store/shard-object.ts');
    return (runtime: Runtime, storage: DurableObjectStorage) => createShard(runtime, storage, tables.migrations);
  }

  add(requestId: RequestId, ...args: Parameters<ShardApi['add']>) {
    return this.serve(requestId, (object) => object.add(...args));
  }
  find(requestId: RequestId, ...args: Parameters<ShardApi['find']>) {
    return this.serve(requestId, (object) => object.find(...args));
  }
  search(requestId: RequestId, ...args: Parameters<ShardApi['search']>) {
    return this.serve(requestId, (object) => object.search(...args));
  }
  neighbour(requestId: RequestId, ...args: Parameters<ShardApi['neighbour']>) {
    return this.serve(requestId, (object) => object.neighbour(...args));
  }
  existing(requestId: RequestId, ...args: Parameters<ShardApi['existing']>) {
    return this.serve(requestId, (object) => object.existing(...args));
  }
  read(requestId: RequestId, ...args: Parameters<ShardApi['read']>) {
    return this.serve(requestId, (object) => object.read(...args));
  }
  score(requestId: RequestId, ...args: Parameters<ShardApi['score']>) {
    return this.serve(requestId, (object) => object.score(...args));
  }
  erase(requestId: RequestId, ...args: Parameters<ShardApi['erase']>) {
    return this.serve(requestId, (object) => object.erase(...args));
  }
  eraseAll(requestId: RequestId, ...args: Parameters<ShardApi['eraseAll']>) {
    return this.serve(requestId, (object) => object.eraseAll(...args));
  }
  retain(requestId: RequestId, ...args: Parameters<ShardApi['retain']>) {
    return this.serve(requestId, (object) => object.retain(...args));
  }

  override async alarm(): Promise<void> {
    await (await this.service()).alarm();
  }
}

/** The list of one project's shards. */
export class RecordIndex extends ServiceObject<IndexApi> implements IndexStub {
  protected async load() {
    return (await import('../src/services/record-store/index-object.ts')).createIndex;
  }

  add(requestId: RequestId, ...args: Parameters<IndexApi['add']>) {
    return this.serve(requestId, (object) => object.add(...args));
  }
  remove(requestId: RequestId, ...args: Parameters<IndexApi['remove']>) {
    return this.serve(requestId, (object) => object.remove(...args));
  }
  list(requestId: RequestId, ...args: Parameters<IndexApi['list']>) {
    return this.serve(requestId, (object) => object.list(...args));
  }
}
