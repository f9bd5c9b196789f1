// D1 runs one query at a time, so sessions do not write their own rows of its list. They hand them to one of a few
// `Indexer` objects, which writes all that it has in one batch. It stores nothing: a session tries again until it is answered.
import { sha256 } from '../../core/hash.ts';
import { type IndexChange, writeIndex } from '../../storage/session-index.ts';
import { within } from '../../storage/timeout.ts';
import { callObject, type ObjectCall, type Remote, sessionName } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** An object takes about 1,000 calls a second. */
const INDEXERS = 16;
/** The least time between one object's batches. */
const INTERVAL_MS = 100;
const MAX_BATCH = 1000;
const SETTLE_TIMEOUT_MS = 1000;

export function createIndexer(runtime: Runtime) {
  let gathering: { changes: Map<string, IndexChange>; written: Promise<void> } | undefined;
  let last: Promise<unknown> = Promise.resolve();
  let startedAt = Number.NEGATIVE_INFINITY;

  function gather() {
    const changes = new Map<string, IndexChange>();
    const written = last.then(async () => {
      const wait = Math.min(INTERVAL_MS, startedAt + INTERVAL_MS - runtime.now());
      if (wait > 0) await scheduler.wait(wait);
      if (gathering?.changes === changes) gathering = undefined;
      startedAt = runtime.now();
      await writeIndex(runtime.d1, [...changes.values()]);
    });
    last = written.catch(() => {});
    return { changes, written };
  }

  return {
    /** Returns once D1 has the change. */
    write(change: IndexChange): Promise<void> {
      if (!gathering || gathering.changes.size >= MAX_BATCH) gathering = gather();
      gathering.changes.set(sessionName(change), change);
      return gathering.written;
    },
    settle: async (): Promise<void> => void (await last),
  };
}

export type IndexerApi = ReturnType<typeof createIndexer>;
export type IndexerStub = Remote<IndexerApi>;

const callIndexer = (runtime: Runtime, number: number, call: ObjectCall<IndexerStub, void>) =>
  callObject(runtime, runtime.indexers, String(number), call);

export function changeIndex(runtime: Runtime, change: IndexChange): Promise<void> {
  const number = Number.parseInt(sha256(sessionName(change)).slice(0, 4), 16) % INDEXERS;
  return callIndexer(runtime, number, (indexer, requestId) => indexer.write(requestId, change));
}

/** Waits a moment for the changes that are on their way, so that a list has the session that was just opened. */
export async function settleIndex(runtime: Runtime): Promise<void> {
  const settling = Array.from({ length: INDEXERS }, (_, number) =>
    callIndexer(runtime, number, (indexer, requestId) => indexer.settle(requestId)),
  );
  await within(SETTLE_TIMEOUT_MS, Promise.allSettled(settling), undefined);
}
