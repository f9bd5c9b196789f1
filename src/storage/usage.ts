import { and, between, eq, inArray, type SQLWrapper, sql } from 'drizzle-orm';
import { among, withDatabase } from './database.ts';
import { usage } from './schema/usage.ts';

export type StoredUsage = typeof usage.$inferInsert;
type Dimension = 'day' | 'key' | 'project' | 'tenant' | 'model' | 'revision';

export interface UsageFilter {
  from: string;
  to: string;
  projects?: string[];
  tenant?: string;
  key?: string;
  model?: string;
  revision?: number;
}

/** Rows hold running totals, not increments, so a write that is repeated counts nothing twice. */
export async function writeUsage(d1: D1Database, rows: StoredUsage[]): Promise<void> {
  const target = [usage.day, usage.key, usage.project, usage.tenant, usage.model, usage.revision];
  await withDatabase(d1, async (db) => {
    const [first, ...rest] = rows.map((row) =>
      db
        .insert(usage)
        .values(row)
        .onConflictDoUpdate({ target, set: row, setWhere: sql`excluded.requests >= ${usage.requests}` }),
    );
    if (first) await db.batch([first, ...rest]);
  });
}

const total = (value: SQLWrapper) => sql<number>`total(${value})`;

const SUMS = {
  requests: total(usage.requests),
  input_tokens: total(usage.input),
  cached_tokens: total(usage.cached),
  cache_write_tokens: total(usage.cacheWritten),
  output_tokens: total(usage.output),
  cost: total(usage.cost),
  unpriced_requests: total(sql`iif(${usage.cost} is null, ${usage.requests}, 0)`),
  estimated_requests: total(usage.estimated),
  positive_feedback: total(usage.positive),
  negative_feedback: total(usage.negative),
  unrecorded_requests: total(usage.unrecorded),
};

export type UsageSums = Record<keyof typeof SUMS, number> & Partial<Pick<StoredUsage, Dimension>>;

/** Sums for each combination of `dimensions`, in their order. With none, it gives one row. */
export function sumUsage(
  d1: D1Database,
  filter: UsageFilter,
  dimensions: Dimension[],
  { limit, offset } = { limit: 1, offset: 0 },
): Promise<UsageSums[]> {
  const { from, to, projects, tenant, key, model, revision } = filter;
  const where = and(
    between(usage.day, from, to),
    projects && inArray(usage.project, among(projects)),
    tenant === undefined ? undefined : eq(usage.tenant, tenant),
    key === undefined ? undefined : eq(usage.key, key),
    model === undefined ? undefined : eq(usage.model, model),
    revision === undefined ? undefined : eq(usage.revision, revision),
  );
  const columns = dimensions.map((name) => usage[name]);
  const selected = Object.fromEntries(dimensions.map((name) => [name, usage[name]]));
  return withDatabase(d1, async (db) =>
    db
      .select({ ...selected, ...SUMS })
      .from(usage)
      .where(where)
      .groupBy(...columns)
      .orderBy(...columns)
      .limit(limit)
      .offset(offset),
  );
}
