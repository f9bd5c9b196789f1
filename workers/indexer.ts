import type { RequestId } from '../src/services/runtime/runtime.ts';
import type { IndexerApi, IndexerStub } from '../src/services/sessions/indexer.ts';
import { ServiceObject } from './service-object.ts';

/** Writes many sessions' rows of D1's list in one batch. */
export class Indexer extends ServiceObject<IndexerApi> implements IndexerStub {
  protected async load() {
    return (await import('../src/services/sessions/indexer.ts')).createIndexer;
  }

  write(requestId: RequestId, ...args: Parameters<IndexerApi['write']>) {
    return this.serve(requestId, (indexer) => indexer.write(...args));
  }
  settle(requestId: RequestId) {
    return this.serve(requestId, (indexer) => indexer.settle());
  }
}
