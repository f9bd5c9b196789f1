import type { DrizzleSqliteDODatabase } from 'drizzle-orm/durable-sqlite';
import { type MigrationList, ObjectDatabase } from '../object-database.ts';

export type SessionDb = DrizzleSqliteDODatabase;

/** An object has two sets of tables, so that a session that is never hosted does not pay for a conversation's. */
export type TableSet = 'session' | 'conversation';

export type Migrations = Record<TableSet, MigrationList>;

/** Older blocks belong to no request, so they stand before the first, in their order. */
const MOVE_FOUR_TABLES = `
  insert into documents select name, chunk, body from old_documents;
  insert into documents select 'last/' || root, 0, body from last_requests;
  insert into requests (id, turn, digest, block)
    select id - 1 - (select max(id) from turn_blocks), turn, digest, body from turn_blocks;
  insert into requests (id, root, usage, report)
    select id, (select root from last_requests where report = reports.id), usage, body from reports;
  drop table old_documents; drop table last_requests; drop table turn_blocks; drop table reports`;

/** A session object's SQLite. The one migration of 0.1.0 counts as the first of the conversation's. */
export class SessionDatabase extends ObjectDatabase<TableSet> {
  constructor(storage: DurableObjectStorage, migrations: Migrations) {
    super(storage, migrations, { session: 'requests', conversation: 'conversation' });
    // 0.1.0 kept a session in four tables. A new session does not go through them, as creating a table is billed too.
    if (!this.hasTable('turn_blocks')) return;
    this.migrate('session', (createTables) => {
      storage.sql.exec('alter table documents rename to old_documents');
      createTables();
      storage.sql.exec(MOVE_FOUR_TABLES);
    });
  }

  /** For the session's own tables. Each turn uses them, and plain SQL is faster than Drizzle's. */
  get sql(): SqlStorage {
    this.migrate('session');
    return this.storage.sql;
  }
}
