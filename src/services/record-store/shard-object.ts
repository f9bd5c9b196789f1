import { DAY_MS } from '../../core/constants.ts';
import { ForewordError } from '../../core/errors.ts';
import type { Feedback } from '../../schemas/record.ts';
import { type MigrationList, ObjectDatabase } from '../../storage/object-database.ts';
import { readText } from '../../storage/records/texts.ts';
import {
  eraseHolder,
  type RowFilter,
  selectNeighbour,
  selectTurn,
  selectTurns,
  selectTurnsById,
  type Thread,
  type TurnRow,
  writeFeedback,
} from '../../storage/records/turns.ts';
import { countUsage } from '../models/usage/meter.ts';
import type { Remote } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { NewRecord, Retention, StoredSummary } from './record.ts';
import { callIndex, PLACES_PER_MS, type Shard } from './shards.ts';
import { writeRecord } from './write.ts';

export type FoundRow = TurnRow & { days: number };

interface Identity extends Retention {
  shard: Shard;
}

const RETRY_MS = 60_000;
/** For a shard that an erasure has begun, until a record brings the project's own. */
const SHORTEST: Retention = { days: 1, setAt: 0 };

const endOf = ({ shard, days }: Identity) => (shard.day + 1 + days) * DAY_MS;

/** One of a project's objects for one day. It hides each record when its days are up, and drops them all with the last. */
export function createShard(runtime: Runtime, storage: DurableObjectStorage, migrations: MigrationList) {
  const database = new ObjectDatabase(storage, { records: migrations }, { records: 'turns' });
  const db = () => database.open('records');
  const identity = () => storage.kv.get<Identity>('identity');

  async function keep(next: Identity): Promise<void> {
    storage.kv.put('identity', next);
    await storage.setAlarm(Math.max(1, endOf(next)));
  }

  /** The index learns of a shard before it holds anything, so that an erasure finds every record. */
  async function begin(shard: Shard, { days, setAt }: Retention): Promise<void> {
    if (!identity()) await callIndex(runtime, shard.project, (index, requestId) => index.add(requestId, shard));
    if (setAt > (identity()?.setAt ?? -1)) await keep({ shard, days, setAt });
  }

  /** Runs a query if the shard has begun, and leaves out what has expired. */
  function current(select: (from: number) => TurnRow[] | TurnRow | undefined): FoundRow[] {
    const { days } = identity() ?? {};
    if (!days) return [];
    const from = (runtime.now() - days * DAY_MS) * PLACES_PER_MS;
    return [select(from) ?? []].flat().flatMap((row) => (row.place >= from ? { ...row, days } : []));
  }

  const find = (id: string, step?: number) => current(() => selectTurn(db(), id, step))[0];

  function countVote(row: TurnRow, score: number): void {
    const { payer: key, project, target: model } = JSON.parse(row.summary) as StoredSummary;
    const change = (side: number) => Number(score === side) - Number(row.score === side);
    const counts = { positive: change(1), negative: change(-1) };
    const spend = { key, project, tenant: row.tenant ?? undefined, model, revision: row.revision, counts };
    if (score !== row.score) runtime.defer('usage', countUsage(runtime, spend));
  }

  return {
    /** Gives the positions of the records that could not be stored. One of them does not hold back the others. */
    async add(shard: Shard, retention: Retention, records: NewRecord[]): Promise<number[]> {
      await begin(shard, retention);
      db();
      return records.flatMap((record, at) => {
        try {
          storage.transactionSync(() => writeRecord(storage.sql, runtime.settings, record));
          return [];
        } catch {
          return at;
        }
      });
    },

    find,
    search: (filter: RowFilter, limit: number) =>
      current((from) => selectTurns(db(), { ...filter, from: Math.max(from, filter.from) }, limit)),
    neighbour: (row: Thread, side: 'before' | 'after') => current(() => selectNeighbour(db(), row, side))[0],
    existing: (ids: string[]) => current(() => selectTurnsById(db(), ids)).map(({ id }) => id),

    /** The three texts of a record, as JSON. */
    read(id: string, step: number) {
      const row = find(id, step);
      if (!row) return undefined;
      const text = (digest: string) => readText(storage.sql, row.holder, digest);
      return { request: text(row.request), prompt: text(row.prompt), details: text(row.details) };
    },

    score(id: string, { score, comment }: Feedback): void {
      const row = find(id);
      if (!row) throw new ForewordError('not_found', 'The record of this turn has just been erased.');
      writeFeedback(db(), id, score, comment ?? null);
      countVote(row, score);
    },

    /** Erases a holder's records, and refuses those to come that began up to this time. */
    async erase(shard: Shard, holder: string, upTo: number): Promise<void> {
      if (!identity() && runtime.now() >= endOf({ shard, ...SHORTEST })) return;
      await begin(shard, SHORTEST);
      const open = db();
      storage.transactionSync(() => eraseHolder(open, holder, upTo));
    },

    async eraseAll(): Promise<void> {
      const known = identity();
      await database.wipe();
      if (known) await keep(known);
    },

    async retain(retention: Retention): Promise<void> {
      const known = identity();
      if (known) await begin(known.shard, retention);
    },

    async alarm(): Promise<void> {
      const known = identity();
      if (!known) return;
      if (runtime.now() < endOf(known)) return keep(known);
      try {
        await callIndex(runtime, known.shard.project, (index, requestId) => index.remove(requestId, known.shard));
      } catch {
        // Cloudflare gives up on an alarm that fails six times.
        return storage.setAlarm(runtime.now() + RETRY_MS);
      }
      await database.wipe();
    },
  };
}

export type ShardApi = ReturnType<typeof createShard>;
export type ShardStub = Remote<Omit<ShardApi, 'alarm'>>;
