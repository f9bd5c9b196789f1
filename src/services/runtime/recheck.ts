import { createCache } from '../../core/cache.ts';
import { within } from '../../storage/timeout.ts';
import type { Runtime } from './runtime.ts';

/** What an isolate remembers is never older than this while D1 answers. */
const RECHECK_MS = 4500;
/** From this age a request starts the next read without waiting for it, so a busy isolate never waits. */
const AHEAD_MS = 3000;
const RETRY_MS = 1000;

/** A value from D1 that an isolate keeps and reads again every few seconds. */
export class Rechecked<T> {
  value: T;
  /** When the last read that succeeded began. */
  confirmedAt: number;
  #startedAt: number;
  #failedAt = Number.NEGATIVE_INFINITY;

  constructor(value: T, readAt: number) {
    this.value = value;
    this.confirmedAt = readAt;
    this.#startedAt = readAt;
  }

  isStale(now: number): boolean {
    return now - this.confirmedAt >= RECHECK_MS;
  }

  confirm(value: T, readAt: number): void {
    this.value = value;
    this.confirmedAt = Math.max(this.confirmedAt, readAt);
  }

  /** Brings the value up to date if it is due. After `timeoutMs` milliseconds, or a failure, the old one stands. */
  async recheck(runtime: Runtime, read: (isAwaited: boolean) => Promise<T>, timeoutMs: number): Promise<void> {
    const now = runtime.now();
    if (now - this.confirmedAt < AHEAD_MS) return;
    // Requests do not queue behind a database that has just failed.
    const mustWait = this.isStale(now) && now - this.#failedAt >= RECHECK_MS;
    if (!mustWait && now - this.#startedAt < RETRY_MS) return;
    this.#startedAt = now;
    const fail = () => {
      this.#failedAt = runtime.now();
    };
    const reading = read(mustWait).then((value) => this.confirm(value, now), fail);
    runtime.defer('recheck', reading);
    if (!mustWait) return;
    const outcome = await within(timeoutMs, reading, 'late');
    if (outcome === 'late') fail();
  }
}

/**
 * Values from D1 that an isolate keeps by name. Each is at most five seconds old, unless D1 fails or takes longer
 * than `timeoutMs` milliseconds: then the last one seen stands.
 */
export function recheckedByName<T>(read: (runtime: Runtime, name: string) => Promise<T>, timeoutMs: number) {
  const known = createCache<Rechecked<T>>({ mib: 4 });
  let writes = 0;
  let writtenAt = Number.NEGATIVE_INFINITY;

  async function load(runtime: Runtime, name: string): Promise<T> {
    const [readAt, writesBefore] = [runtime.now(), writes];
    const value = await read(runtime, name);
    // A read that began before this isolate's own write must not undo it.
    if (writes === writesBefore) known.set(name, new Rechecked(value, readAt));
    return value;
  }

  return {
    async get(runtime: Runtime, name: string): Promise<T> {
      const entry = known.get(name);
      // A stale "not found" is read again, even if that fails, because a caller would take it as final.
      if (!entry || (entry.value === undefined && entry.isStale(runtime.now()))) return load(runtime, name);
      await entry.recheck(runtime, () => load(runtime, name), timeoutMs);
      return entry.value;
    },
    /** Takes a value that came with another read, which began at `readAt`, unless what is known may be newer. */
    learn(name: string, value: T, readAt: number): void {
      if (readAt > Math.max(writtenAt, known.get(name)?.confirmedAt ?? 0))
        known.set(name, new Rechecked(value, readAt));
    },
    /** Lets this isolate see its own write at once. */
    set(runtime: Runtime, name: string, value: T): void {
      writes++;
      writtenAt = runtime.now();
      known.set(name, new Rechecked(value, runtime.now()));
    },
    /** Makes the next read go to D1. For a writer that has changed only part of the value. */
    forget(runtime: Runtime, name: string): void {
      writes++;
      writtenAt = runtime.now();
      known.delete(name);
    },
  };
}
