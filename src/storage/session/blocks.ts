import type { IssuedBlocks } from '../../core/turn/replay.ts';
import type { MessageOutline, TurnBlock } from '../../core/turn/types.ts';

/** More turns than any window holds. */
const MAX_BLOCKS = 10_000;

/**
 * A session's turn blocks, each in the row of the request that it was issued to. Where each is stays in memory, in
 * place of an index, and so do those of the last request, so a turn looks up only what is new.
 */
export class BlockStore {
  readonly #sql: SqlStorage;
  /** The rows that hold a block, oldest first. */
  #rows: { id: number; turn: string; digest: string }[] | undefined;
  #newestOf = new Map<string, number>();
  #recent = new Map<string, TurnBlock | undefined>();

  constructor(sql: SqlStorage) {
    this.#sql = sql;
  }

  #all() {
    if (this.#rows) return this.#rows;
    const select = 'select id, turn, digest from requests where turn is not null order by id';
    this.#rows = this.#sql.exec<{ id: number; turn: string; digest: string }>(select).toArray();
    this.#newestOf = new Map(this.#rows.map(({ turn, id }) => [turn, id]));
    return this.#rows;
  }

  #read(id: number | undefined): TurnBlock | undefined {
    if (id === undefined) return undefined;
    const [row] = this.#sql.exec<{ block: string }>('select block from requests where id = ?', id).toArray();
    return row && JSON.parse(row.block);
  }

  /** The blocks that these messages' turns were given, and those that the messages carry. */
  find(messages: readonly MessageOutline[]): IssuedBlocks {
    this.#all();
    const turns = messages.flatMap(({ turn }) => turn ?? []);
    const byTurn = new Map(turns.map((turn) => [turn, this.#recent.get(turn) ?? this.#read(this.#newestOf.get(turn))]));
    this.#recent = byTurn;
    const carried = messages.flatMap(({ carried }) => carried ?? []);
    const byDigest = carried.length > 0 ? this.#withDigests(carried) : undefined;
    return { forTurn: (turn) => byTurn.get(turn), withDigest: (digest) => byDigest?.get(digest) };
  }

  #withDigests(digests: string[]): Map<string, TurnBlock | undefined> {
    const found = new Map<string, TurnBlock | undefined>();
    for (const block of this.#recent.values()) if (block) found.set(block.digest, block);
    const unknown = new Set(digests.filter((digest) => !found.has(digest)));
    if (unknown.size === 0) return found;
    for (const { id, digest } of this.#all()) if (unknown.has(digest)) found.set(digest, this.#read(id));
    return found;
  }

  textOf(digest: string): string | undefined {
    return this.#withDigests([digest]).get(digest)?.text;
  }

  /** Takes note of a block that has been stored with a request, and drops the oldest if there are too many. */
  noteStored(id: number, turn: string, block: TurnBlock): void {
    const rows = this.#all();
    if (rows.at(-1)?.id !== id) rows.push({ id, turn, digest: block.digest });
    this.#newestOf.set(turn, id);
    this.#recent.set(turn, block);
    const oldest = rows.length > MAX_BLOCKS ? rows.shift() : undefined;
    if (!oldest) return;
    this.#sql.exec('delete from requests where id = ?', oldest.id);
    if (this.#newestOf.get(oldest.turn) === oldest.id) this.#newestOf.delete(oldest.turn);
  }

  /** The text of every block, oldest first. */
  *texts(): Generator<string> {
    for (const { id } of [...this.#all()]) {
      const text = this.#read(id)?.text;
      if (text !== undefined) yield text;
    }
  }

  clear(): void {
    this.#sql.exec('update requests set turn = null, digest = null, block = null where turn is not null');
    this.#rows = undefined;
    this.#recent.clear();
  }
}
