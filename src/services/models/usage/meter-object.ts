import { HOUR_MS } from '../../../core/constants.ts';
import { type StoredUsage, writeUsage } from '../../../storage/usage.ts';
import type { Remote } from '../../runtime/call-object.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { costOf, dayOf, type Spend } from './spend.ts';
import { takeSlot } from './window.ts';

type Totals = Omit<StoredUsage, 'cost'>;

interface Tally {
  totals: Totals;
  prices?: Spend['prices'];
  /** How often it has changed by anything but a request. */
  others?: number;
  /** How many of its changes D1 has. */
  written: number;
}

interface Today {
  day: string;
  tokens: number;
  /** The newest batches, so that one sent again after a reset is counted once. */
  batches: string[];
}

const WRITE_AFTER_MS = 2000;
const RETRY_AFTER_MS = 10_000;
const ROWS_PER_WRITE = 40;
const BATCHES_KEPT = 100;
const NOTHING = { requests: 0, estimated: 0, input: 0, cached: 0, cacheWritten: 0, output: 0 };

const changesOf = ({ totals, others = 0 }: Tally) => totals.requests + others;

/** What one key's Durable Object does: it counts requests and tokens exactly, and copies its totals to D1. */
export function createMeter(runtime: Runtime, storage: DurableObjectStorage) {
  const { kv } = storage;

  function today(): Today {
    const day = dayOf(runtime.now());
    const stored = kv.get<Today>('today');
    return stored?.day === day ? stored : { day, tokens: 0, batches: stored?.batches ?? [] };
  }

  function tally(spends: Spend[], day: string): Map<string, Tally> {
    const touched = new Map<string, Tally>();
    for (const { key, project = '', tenant = '', model, revision = -1, usage, counts, estimated, prices } of spends) {
      // Without a tenant, the name stays the one that 0.1.0 stored its running totals under.
      const name = `tally:${JSON.stringify([day, project, model, revision, ...(tenant ? [tenant] : [])])}`;
      const first = { totals: { day, key, project, tenant, model, revision, ...NOTHING }, written: 0 };
      const row: Tally = touched.get(name) ?? kv.get<Tally>(name) ?? first;
      const added = usage ? { ...usage, requests: 1, estimated: estimated ? 1 : 0 } : { ...counts };
      for (const [kind, count] of Object.entries(added) as [keyof typeof added, number][])
        Object.assign(row.totals, { [kind]: (row.totals[kind] ?? 0) + count });
      if (usage) row.prices = prices;
      else row.others = (row.others ?? 0) + 1;
      touched.set(name, row);
    }
    return touched;
  }

  /** A key may have a tally for each of many tenants, so they are all read only once in the object's life. */
  let pending: Set<string> | undefined;
  function unwritten(): Set<string> {
    if (pending) return pending;
    pending = new Set();
    for (const [name, row] of kv.list<Tally>({ prefix: 'tally:' })) {
      if (row.written < changesOf(row)) pending.add(name);
    }
    return pending;
  }

  async function writeRows(names: string[]): Promise<void> {
    const rows = names.map((name) => [name, kv.get<Tally>(name) as Tally] as const);
    const priced = rows.map(([, { totals, prices }]) => ({ ...totals, cost: costOf(totals, totals.model, prices) }));
    await writeUsage(runtime.d1, priced);
    for (const [name, sent] of rows) {
      // More may have been added while D1 was answering, so each row is read again.
      const latest = kv.get<Tally>(name) as Tally;
      kv.put(name, { ...latest, written: changesOf(sent) });
      if (changesOf(latest) === changesOf(sent)) unwritten().delete(name);
    }
  }

  return {
    admit: (limit: number): number => takeSlot(kv, limit, runtime.now()),

    /** Adds to a count of this clock hour, unless that would pass the limit. Each call also clears some earlier counts. */
    admitHourly(name: string, count: number, limit: number): boolean {
      const hour = `hour:${Math.floor(runtime.now() / HOUR_MS)}`;
      for (const old of Array.from(kv.list({ start: 'hour:', end: hour, limit: 100 }), ([key]) => key)) kv.delete(old);
      const total = (kv.get<number>(`${hour}:${name}`) ?? 0) + count;
      if (total <= limit) kv.put(`${hour}:${name}`, total);
      return total <= limit;
    },

    tokensToday: (): number => today().tokens,

    async add(batch: string, spends: Spend[]): Promise<void> {
      if ((await storage.getAlarm()) === null) await storage.setAlarm(runtime.now() + WRITE_AFTER_MS);
      const { day, tokens, batches } = today();
      if (batches.includes(batch)) return;
      for (const [name, row] of tally(spends, day)) {
        kv.put(name, row);
        pending?.add(name);
      }
      const sum = spends.reduce((all, { usage }) => all + (usage ? usage.input + usage.output : 0), tokens);
      kv.put('today', { day, tokens: sum, batches: [batch, ...batches].slice(0, BATCHES_KEPT) });
    },

    async alarm(): Promise<void> {
      try {
        const rows = [...unwritten()];
        for (let at = 0; at < rows.length; at += ROWS_PER_WRITE) await writeRows(rows.slice(at, at + ROWS_PER_WRITE));
      } catch {
        // The platform gives up on an alarm that keeps throwing, and an outage may outlast its retries.
        runtime.log('usage_write_failed');
        return storage.setAlarm(runtime.now() + RETRY_AFTER_MS);
      }
      const { day } = today();
      // A name starts with its day, so this range holds the days before.
      const earlier = Array.from(kv.list({ start: 'tally:', end: `tally:["${day}` }), ([name]) => name);
      for (const name of earlier) if (!unwritten().has(name)) kv.delete(name);
    },
  };
}

export type MeterApi = ReturnType<typeof createMeter>;
export type MeterStub = Remote<Omit<MeterApi, 'alarm'>>;
