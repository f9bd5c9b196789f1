import { type DrizzleSqliteDODatabase, drizzle } from 'drizzle-orm/durable-sqlite';
import { ForewordError } from '../core/errors.ts';

/** The SQL of a set's migrations in order, as drizzle-kit writes them to `migrations/object/`. */
export type MigrationList = Record<string, string>;

/** An object's SQLite. It has no tables until something is written, so looking up an object stores nothing. */
export class ObjectDatabase<TableSet extends string> {
  readonly storage: DurableObjectStorage;
  readonly #migrations: Record<TableSet, MigrationList>;
  /** A table that each set's first migration creates. If it exists, only later migrations need to be counted. */
  readonly #firstTable: Record<TableSet, string>;
  readonly #upToDate = new Set<TableSet>();
  #db: DrizzleSqliteDODatabase | undefined;

  constructor(
    storage: DurableObjectStorage,
    migrations: Record<TableSet, MigrationList>,
    firstTable: Record<TableSet, string>,
  ) {
    this.storage = storage;
    this.#migrations = migrations;
    this.#firstTable = firstTable;
  }

  protected hasTable(name: string): boolean {
    return this.storage.sql.exec('select 1 from sqlite_master where name = ?', name).toArray().length > 0;
  }

  has(tables: TableSet): boolean {
    return this.#upToDate.has(tables) || this.hasTable(this.#firstTable[tables]);
  }

  /** Creates the tables, or brings them up to date, on first use. If that fails it throws, and the next use tries again. */
  open(tables: TableSet): DrizzleSqliteDODatabase {
    this.migrate(tables);
    this.#db ??= drizzle(this.storage);
    return this.#db;
  }

  /**
   * Drizzle's own migrator reports a failure only through a promise, and the queries that follow are synchronous.
   * `around` may do more in the same transaction.
   */
  protected migrate(tables: TableSet, around = (run: () => void) => run()): void {
    if (this.#upToDate.has(tables)) return;
    const { storage } = this;
    const all = Object.values(this.#migrations[tables]);
    const countKey = `migrations/${tables}`;
    const applied = this.has(tables) ? (storage.kv.get<number>(countKey) ?? 1) : 0;
    const run = () => {
      for (const migration of all.slice(applied)) storage.sql.exec(migration);
      if (all.length > 1) storage.kv.put(countKey, all.length);
    };
    try {
      if (applied < all.length) storage.transactionSync(() => around(run));
    } catch (cause) {
      const detail = `The ${tables} tables could not be migrated, and are unchanged. ${cause}`;
      throw new ForewordError('storage_unavailable', detail, { cause });
    }
    this.#upToDate.add(tables);
  }

  wipe(): Promise<void> {
    this.#db = undefined;
    this.#upToDate.clear();
    return this.storage.deleteAll();
  }
}
