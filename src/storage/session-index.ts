import { and, asc, desc, eq, getTableColumns, gt, inArray, isNotNull, type SQL, sql } from 'drizzle-orm';
import { ForewordError } from '../core/errors.ts';
import { among, toPage, withDatabase } from './database.ts';
import { sessions } from './schema/sessions.ts';

export type SessionRow = typeof sessions.$inferSelect;

/** A session's row, or only its name if it is to be taken off the list. */
export type IndexChange = SessionRow | Pick<SessionRow, 'owner' | 'id'>;

/** Two statements however many the changes, of which a session may have only one. */
export async function writeIndex(d1: D1Database, changes: IndexChange[]): Promise<void> {
  const { open = [], gone = [] } = Object.groupBy(changes, (change) => ('surface' in change ? 'open' : 'gone'));
  const columns = Object.entries(getTableColumns(sessions));
  const values = sql.join(
    columns.map(([field]) => sql`value ->> ${field}`),
    sql`, `,
  );
  const set = Object.fromEntries(
    columns.slice(2).map(([field, { name }]) => [field, sql`excluded.${sql.identifier(name)}`]),
  );
  await withDatabase(d1, (db) =>
    db.batch([
      db
        .insert(sessions)
        .select(sql`select ${values} from json_each(${JSON.stringify(open)}) where true`)
        .onConflictDoUpdate({ target: [sessions.owner, sessions.id], set }),
      db
        .delete(sessions)
        .where(sql`(owner, id) in (select value ->> 'owner', value ->> 'id' from json_each(${JSON.stringify(gone)}))`),
    ]),
  );
}

const TIME_CURSOR = /^(\d+)\/(.*)\/(.*)$/s;

interface Filter {
  owners?: string[];
  projects?: string[];
  tenant?: string;
  limit: number;
  cursor?: string;
}

interface ListFilter extends Filter {
  /** A part of the id, in any case. */
  search?: string;
  sort: 'id' | 'newest' | 'oldest';
}

interface Order {
  after?: SQL;
  by: SQL[];
  cursorOf(row: SessionRow): string;
}

/** By owner, then id. A cursor is `OWNER/ID`, and an id has no slash. */
function orderById({ owners, cursor = '/' }: ListFilter): Order {
  const { owner, id } = sessions;
  const slash = cursor.lastIndexOf('/');
  const [lastOwner, lastId] = [cursor.slice(0, slash), cursor.slice(slash + 1)];
  return {
    after: owners?.length === 1 ? gt(id, lastId) : sql`(${owner}, ${id}) > (${lastOwner}, ${lastId})`,
    by: [asc(owner), asc(id)],
    cursorOf: (row) => `${row.owner}/${row.id}`,
  };
}

/** By opening time. A cursor is `TIME/OWNER/ID`. */
function orderByTime({ sort, cursor }: ListFilter): Order {
  const { createdAt, owner, id } = sessions;
  const [, lastTime, lastOwner, lastId] = TIME_CURSOR.exec(cursor ?? '') ?? [];
  if (cursor && !lastTime) throw new ForewordError('invalid_request', 'cursor: Keep the sort of the page before.');
  const [beyond, direction] = sort === 'newest' ? [sql`<`, desc] : [sql`>`, asc];
  return {
    after: cursor
      ? sql`(${createdAt}, ${owner}, ${id}) ${beyond} (${Number(lastTime)}, ${lastOwner}, ${lastId})`
      : undefined,
    by: [createdAt, owner, id].map((column) => direction(column)),
    cursorOf: (row) => `${row.createdAt}/${row.owner}/${row.id}`,
  };
}

export async function pageSessions(d1: D1Database, filter: ListFilter) {
  const { owners, projects, tenant, search, sort, limit } = filter;
  const order = sort === 'id' ? orderById(filter) : orderByTime(filter);
  const wanted = and(
    order.after,
    owners && inArray(sessions.owner, owners),
    projects && inArray(sessions.project, among(projects)),
    tenant ? eq(sessions.tenant, tenant) : undefined,
    search ? sql`instr(lower(${sessions.id}), lower(${search})) > 0` : undefined,
  );
  const rows = await withDatabase(d1, (db) =>
    db
      .select()
      .from(sessions)
      .where(wanted)
      .orderBy(...order.by)
      .limit(limit + 1),
  );
  return toPage(rows, limit, order.cursorOf);
}

/** The sessions in which something waits for a person, longest first. A cursor is `TIME/OWNER/ID`. */
export async function pageWaitingSessions(d1: D1Database, filter: Omit<Filter, 'owners'>) {
  const { projects, tenant, limit, cursor = '0//' } = filter;
  const { waitingSince, owner, id } = sessions;
  const [, lastTime, lastOwner, lastId] = TIME_CURSOR.exec(cursor) ?? [];
  // A "+" keeps SQLite from using the column's own index, which also holds all the sessions where nothing waits.
  const wanted = and(
    isNotNull(waitingSince),
    sql`(${waitingSince}, ${owner}, ${id}) > (${Number(lastTime)}, ${lastOwner}, ${lastId})`,
    projects && sql`+${sessions.project} in ${among(projects)}`,
    tenant ? sql`+${sessions.tenant} = ${tenant}` : undefined,
  );
  const rows = await withDatabase(d1, (db) =>
    db
      .select({ waitingSince, owner, id })
      .from(sessions)
      .where(wanted)
      .orderBy(waitingSince, owner, id)
      .limit(limit + 1),
  );
  return toPage(rows, limit, (row) => `${row.waitingSince}/${row.owner}/${row.id}`);
}
