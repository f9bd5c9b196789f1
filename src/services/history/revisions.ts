import { ForewordError } from '../../core/errors.ts';
import { nameOf, PRESENTATIONS, scopeOf } from '../../core/layer-id.ts';
import type { Layer } from '../../core/types.ts';
import type { PageQuery } from '../../schemas/common.ts';
import { formatLayerFile } from '../../schemas/layer-file.ts';
import type { Revision, RevisionList, RevisionListQuery, RevisionSummary } from '../../schemas/revision.ts';
import { toPage, withDatabase } from '../../storage/database.ts';
import { rowsWithin } from '../../storage/long-page.ts';
import { selectChanged, selectRevisions } from '../../storage/revisions.ts';
import { NEWEST, selectVersions } from '../../storage/versions.ts';
import type { Principal } from '../access/permissions.ts';
import { mayUseProject } from '../access/permissions.ts';
import { reachOf, requireOwnLayers } from '../layers/tenant.ts';
import { numberCursor, rowsThatFit } from '../runtime/paging.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { unifiedDiff } from './diff.ts';

/** A page holds the text before and after, and each of them twice more as a diff. */
const DIFFED_BYTES = 6_000_000;
const WITHHELD_NOTE = 'Saved together with other layers.';

/** The note of a save of several layers may speak of the others, so a tenant's key does not get it. */
function summarise({ tenant }: Principal, row: Awaited<ReturnType<typeof selectRevisions>>[number]): RevisionSummary {
  const { revision, author, createdAt, lastUrgent, ids, count } = row;
  const note = tenant && row.isShared ? WITHHELD_NOTE : row.note;
  const created_at = new Date(createdAt).toISOString();
  return { revision, note, author, created_at, urgent: lastUrgent === revision, layers: ids, layer_count: count };
}

export async function listRevisions(
  runtime: Runtime,
  principal: Principal,
  { limit, cursor, layer }: RevisionListQuery,
): Promise<RevisionList> {
  if (layer) requireOwnLayers(principal, [layer]);
  const filter = { limit: limit + 1, before: numberCursor(cursor) ?? NEWEST, layer, ...reachOf(principal) };
  const { items, next_cursor } = toPage(
    await withDatabase(runtime.d1, (db) => selectRevisions(db, filter)),
    limit,
    (row) => row.revision,
  );
  return { revisions: items.map((row) => summarise(principal, row)), next_cursor };
}

function asText(id: string, body: Layer | null | undefined): string {
  if (!body) return '';
  return id === PRESENTATIONS ? JSON.stringify(body, null, 2) : formatLayerFile(id, body);
}

export async function readRevision(
  runtime: Runtime,
  principal: Principal,
  revision: number,
  { limit, cursor }: PageQuery,
): Promise<Revision> {
  const reach = reachOf(principal);
  const { row, page, olds, news } = await withDatabase(runtime.d1, async (db) => {
    const [row] = await selectRevisions(db, { limit: 1, before: revision + 1, ...reach });
    if (row?.revision !== revision) {
      throw new ForewordError(
        'not_found',
        `There is no revision ${revision}${reach.only ? ` of ${reach.only}` : reach.projects ? " in this key's projects" : ''}. GET /v1/revisions lists them.`,
      );
    }
    const changed = await selectChanged(db, revision, limit + 1, reach, cursor);
    const bothSides = changed.map(({ bytes, bytesBefore }) => ({ bytes: bytes + bytesBefore }));
    const page = toPage(changed, rowsWithin(bothSides, rowsThatFit(changed, limit), DIFFED_BYTES), ({ id }) => id);
    const bodiesAt = async (at: number) => {
      const versions = await selectVersions<Layer>(
        db,
        page.items.map(({ id }) => [id, at]),
      );
      return new Map(versions.map(({ id, body }) => [id, body]));
    };
    return { row, page, olds: await bodiesAt(revision - 1), news: await bodiesAt(revision) };
  });
  const changes = page.items.map(({ id }): Revision['changes'][number] => {
    const stored = olds.get(id);
    // A layer may have belonged to another project until this revision.
    const old = stored?.project && !mayUseProject(principal, stored.project) ? undefined : stored;
    const [before, after] = [asText(id, old), asText(id, news.get(id))];
    const action = news.get(id) ? (old ? 'updated' : 'created') : 'deleted';
    const project = scopeOf(id) === 'project' ? nameOf(id) : (news.get(id) ?? old)?.project;
    return { id, project, action, diff: unifiedDiff(id, before, after), before, after };
  });
  return {
    ...summarise(principal, row),
    diff: changes.map(({ diff }) => diff).join(''),
    changes,
    next_cursor: page.next_cursor,
  };
}
