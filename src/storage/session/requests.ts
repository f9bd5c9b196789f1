import type { Trace } from '../../core/turn/trace.ts';
import type { TurnBlock } from '../../core/turn/types.ts';
import { readObjectPage } from '../long-page.ts';
import type { SessionDatabase } from './database.ts';
import { deleteDocuments, documentNames, readDocument, writeDocument } from './documents.ts';

const MAX_REPORTS = 1000;
const DROPPED_AT_ONCE = 50;
const MAX_CONVERSATIONS = 64;
const LAST = 'last/';

type ReportRow = { id: number; report: string; usage: string | null };

export interface LastRequest {
  root: string;
  /** The id of its report. */
  report: number;
  /** Tells a call that is repeated after a reset from a new request. */
  call: string;
  at: number;
  trace: Trace;
}

/** What a session keeps of its requests: each one's report, and the trace of each conversation's last. */
export class RequestStore {
  readonly #database: SessionDatabase;
  /** The session's newest request. */
  latest: LastRequest | undefined;

  constructor(database: SessionDatabase) {
    this.#database = database;
    const [row] = database.sql
      .exec<{ root: string | null }>('select root from requests order by id desc limit 1')
      .toArray();
    this.latest = typeof row?.root === 'string' ? readDocument(database, LAST + row.root) : undefined;
  }

  lastOf(root: string): LastRequest | undefined {
    return !this.latest || this.latest.root === root ? this.latest : readDocument(this.#database, LAST + root);
  }

  /**
   * Writes two rows. `issued` is the block if it is new. A report holds only the digest of its block, so that erasing
   * the blocks leaves none of their text.
   */
  add(request: LastRequest, report: object, blockDigest?: string, issued?: { turn: string; block: TurnBlock }): void {
    const { root, report: id } = request;
    const { sql, storage } = this.#database;
    const block = issued ? [issued.turn, issued.block.digest, JSON.stringify(issued.block)] : [null, null, null];
    storage.transactionSync(() => {
      const insert = 'insert into requests (id, root, report, turn, digest, block) values (?, ?, ?, ?, ?, ?)';
      sql.exec(insert, id, root, JSON.stringify({ ...report, blockDigest }), ...block);
      writeDocument(this.#database, LAST + root, request);
      if (id > MAX_REPORTS && id % DROPPED_AT_ONCE === 0)
        sql.exec('delete from requests where id <= ? and turn is null', id - MAX_REPORTS);
      if (id > MAX_CONVERSATIONS && root !== this.latest?.root) this.#dropOldConversations();
    });
    this.latest = request;
  }

  #dropOldConversations(): void {
    const names = documentNames(this.#database, LAST);
    if (names.length <= MAX_CONVERSATIONS) return;
    const ageOf = new Map(names.map((name) => [name, readDocument<LastRequest>(this.#database, name)?.report ?? 0]));
    const newestFirst = names.sort((a, b) => (ageOf.get(b) ?? 0) - (ageOf.get(a) ?? 0));
    deleteDocuments(this.#database, newestFirst.slice(MAX_CONVERSATIONS));
  }

  get #discarded(): number {
    return Math.max(0, (this.latest?.report ?? 0) - MAX_REPORTS);
  }

  /** Undefined if there is no such report. */
  blockOf(id: number): { digest?: string } | undefined {
    const select = 'select report from requests where id = ? and id > ?';
    const [row] = this.#database.sql.exec<{ report: string }>(select, id, this.#discarded).toArray();
    return row && { digest: JSON.parse(row.report).blockDigest };
  }

  addUsage(id: number, usage: object): void {
    this.#database.sql.exec('update requests set usage = ? where id = ?', JSON.stringify(usage), id);
  }

  /** Newest first, from just before the report `before`. */
  page<Report>(limit: number, before = Number.MAX_SAFE_INTEGER) {
    const select = 'select id, report, usage from requests where id > ? and id < ? order by id desc limit ?';
    const { items, next_cursor } = readObjectPage<ReportRow, Report>(
      limit,
      (last, count) => this.#database.sql.exec<ReportRow>(select, this.#discarded, last?.id ?? before, count).toArray(),
      ({ id }) => id,
      ({ report: json, usage }) => {
        const { blockDigest: _, ...report } = JSON.parse(json);
        return { ...report, ...(usage && { usage: JSON.parse(usage) }) };
      },
    );
    return {
      reports: items,
      next_cursor,
      discarded: this.#discarded,
    };
  }
}
