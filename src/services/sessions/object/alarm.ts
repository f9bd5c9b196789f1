import type { SessionDatabase } from '../../../storage/session/database.ts';
import { readDocument, writeDocument } from '../../../storage/session/documents.ts';

export type Waker = 'session' | 'conversation' | 'events' | 'memory' | 'index' | 'people';

/** An object has one alarm. This shares it, by setting it to the earliest time that anyone has asked for. */
export class SharedAlarm {
  readonly #database: SessionDatabase;
  readonly #now: () => number;
  /** Each time is an object, so that `ring` can tell by identity whether its work asked for the same time again. */
  #wakes: Partial<Record<Waker, { at: number }>>;
  /** What the alarm was last set to. Setting it costs a storage write, so the same time is never set twice. */
  #armed: number | null | undefined;
  #saving: Promise<void> | undefined;

  constructor(database: SessionDatabase, now: () => number) {
    this.#database = database;
    this.#now = now;
    this.#wakes = readDocument(database, 'wakes') ?? {};
  }

  async wakeAt(waker: Waker, at: number | null): Promise<void> {
    if (at === null && !this.#wakes[waker]) return;
    this.#wakes = { ...this.#wakes, [waker]: at === null ? undefined : { at } };
    // Times that are asked for together are stored in one write, which still comes before any reply.
    this.#saving ??= Promise.resolve().then(() => {
      this.#saving = undefined;
      if (Object.keys(this.#wakes).length > 0) writeDocument(this.#database, 'wakes', this.#wakes);
      return this.arm();
    });
    await this.#saving;
  }

  async arm(): Promise<void> {
    const { storage } = this.#database;
    const first = Math.min(...Object.values(this.#wakes).flatMap((wake) => wake?.at ?? []));
    const time = Number.isFinite(first) ? (first <= this.#now() ? 1 : first) : null;
    if (time === this.#armed) return;
    this.#armed = time;
    await (time === null ? storage.deleteAlarm() : storage.setAlarm(time));
  }

  /** Call this when the alarm rings, because the runtime has then unset it. */
  markUnset(): void {
    this.#armed = undefined;
  }

  isDue(waker: Waker): boolean {
    return (this.#wakes[waker]?.at ?? Number.POSITIVE_INFINITY) <= this.#now();
  }

  /** Runs `work` if the waker is waiting. Its time is cleared only afterwards, so the work runs again after a crash. */
  async ring(waker: Waker, work: () => Promise<unknown>): Promise<void> {
    const wake = this.#wakes[waker];
    if (!wake) return;
    const due = this.isDue(waker);
    await work();
    if (due && this.#wakes[waker] === wake) await this.wakeAt(waker, null);
  }

  /** For when the storage has been wiped. */
  forget(): Promise<void> {
    this.#wakes = {};
    return this.arm();
  }
}
