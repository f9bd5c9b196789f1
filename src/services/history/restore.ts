import { ForewordError } from '../../core/errors.ts';
import { mayBeOwned, PRESENTATIONS, scopeOf } from '../../core/layer-id.ts';
import { requireRevision } from '../../core/point.ts';
import type { Layer } from '../../core/types.ts';
import type { ChangeResult, LayerFields } from '../../schemas/layer.ts';
import type { Restore } from '../../schemas/revision.ts';
import { bodyDigest } from '../../storage/commit.ts';
import { withDatabase } from '../../storage/database.ts';
import {
  allAt,
  NEWEST,
  OUTLINE,
  selectIdsSavedBetween,
  selectRefs,
  selectVersions,
  type VersionRef,
} from '../../storage/versions.ts';
import { type Principal, requireAllProjects } from '../access/permissions.ts';
import { type Precondition, saveLayers } from '../layers/save.ts';
import { requireOwnLayers, withoutReserved } from '../layers/tenant.ts';
import { readPresentations } from '../presentations/stored.ts';
import { freshHead } from '../resolve/head.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Checking text takes about ten times its size. A restore of more is copied within D1, and never read. */
const MAX_READ_BYTES = 8_000_000;

/** A save keeps an omitted type or owner, so a restore clears them outright. */
const exactFields = (id: string, layer: LayerFields): LayerFields => ({
  ...(scopeOf(id) === 'project' && { type: null }),
  ...(mayBeOwned(id) && { project: null }),
  ...layer,
});

async function presentationsAt(runtime: Runtime, revision: number) {
  const body = (await readPresentations(runtime, revision)) ?? null;
  const current = (await readPresentations(runtime)) ?? null;
  return bodyDigest(body) === bodyDigest(current) ? [] : [{ id: PRESENTATIONS, urgent: false, body }];
}

/** A later save that already has the restored text is no conflict, so a restore can be sent twice. */
function guard(newest: VersionRef[], restored: VersionRef[], since: number): Record<string, Precondition> {
  const digests = new Map(restored.map(({ id, digest }) => [id, digest]));
  const later = newest.find(({ id, revision, digest }) => revision > since && digest !== (digests.get(id) ?? null));
  if (later) {
    const detail = `${later.id} was saved at revision ${later.revision}, and this restore would undo that. Look at the change, then restore again.`;
    throw new ForewordError('edit_conflict', detail);
  }
  return Object.fromEntries(
    newest.map(({ id, revision, digest }) => [id, (now) => now === (digest ? revision : null)]),
  );
}

/** A new revision in which the named layers, or all but chat and tenant layers, are as they were. */
export async function restoreRevision(
  runtime: Runtime,
  principal: Principal,
  revision: number,
  { note, layers: named, urgent, unchanged_since }: Restore,
): Promise<ChangeResult> {
  if (!named) requireAllProjects(principal, 'Restoring the whole store');
  requireOwnLayers(principal, named ?? []);
  const withPresentations = !named || named.includes(PRESENTATIONS);
  if (withPresentations) requireAllProjects(principal, 'Restoring the presentations');
  requireRevision('revision', revision, (await freshHead(runtime)).revision);
  const { ids, newest, restored, isCopied, versions } = await withDatabase(runtime.d1, async (db) => {
    const ids = [...new Set(named ?? (await selectIdsSavedBetween(db, revision, NEWEST)))].filter(
      (id) => id !== PRESENTATIONS,
    );
    const newest = await selectRefs(db, allAt(ids, NEWEST));
    const known = new Set(newest.map(({ id }) => id));
    const unknown = ids.find((id) => !known.has(id));
    if (unknown)
      throw new ForewordError('not_found', `layers: ${unknown} has never been saved, so it cannot be restored.`);
    const restored = await selectRefs(db, allAt(ids, revision));
    const isCopied = restored.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_READ_BYTES;
    const versions = await selectVersions<Layer>(db, allAt(ids, revision), isCopied ? OUTLINE : undefined);
    return { ids, newest, restored, isCopied, versions };
  });
  const layers = Object.fromEntries([
    ...ids.map((id) => [id, null]),
    ...versions.map(({ id, body }) => [id, body && exactFields(id, principal.tenant ? withoutReserved(body) : body)]),
  ]);
  const documents = withPresentations ? await presentationsAt(runtime, revision) : [];
  const preconditions = unchanged_since === undefined ? {} : guard(newest, restored, unchanged_since);
  const copies = isCopied ? new Map(restored.map((ref) => [ref.id, ref])) : undefined;
  return saveLayers(runtime, principal, {
    note,
    layers,
    urgent,
    preconditions,
    ignoreLocks: !named,
    documents,
    copies,
  });
}
