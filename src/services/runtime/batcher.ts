import { createCache } from '../../core/cache.ts';

/** Items that come soon after a batch was sent wait this long for others. A crash can lose that much. */
const BATCH_MS = 200;

interface Batch<Item> {
  due: number;
  /** Absent once the batch has been sent. */
  items?: Item[];
}

/** Batches what an isolate sends to each of many objects. A lone item goes at once. */
export class Batcher<Item> {
  readonly #newest = createCache<Batch<Item>>({ mib: 2 });

  /** Gives the batch when it is this caller's to send, or nothing if the item has joined another's. */
  async add(name: string, item: Item, now: number): Promise<Item[] | undefined> {
    const last = this.#newest.get(name);
    if (last?.items && now < last.due) return void last.items.push(item);
    const items = [item];
    const batch: Batch<Item> = { due: Math.max(now, (last?.due ?? 0) + BATCH_MS) };
    this.#newest.set(name, batch);
    // The cache would copy the items to measure them, and they leave it within a moment.
    batch.items = items;
    if (batch.due > now) await scheduler.wait(Math.min(batch.due - now, BATCH_MS));
    batch.items = undefined;
    return items;
  }
}
