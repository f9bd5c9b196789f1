import { ForewordError } from '../../core/errors.ts';
import { isKnownLabel } from '../../core/labels.ts';
import { chainIds, PRESENTATIONS } from '../../core/layer-id.ts';
import { type Point, pointOf, revisionsAt } from '../../core/point.ts';
import type { Contract, Layer, Selection } from '../../core/types.ts';
import { withDatabase } from '../../storage/database.ts';
import { allAt, selectRefs } from '../../storage/versions.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadSeed } from '../runtime/wording.ts';
import { cachedHead, freshHead, type Head } from './head.ts';
import { knownHead } from './known-head.ts';
import { hasReadPrimary, opensFromReplica, readSnapshot } from './snapshot.ts';
import { existsFor, findChain, isChainKnown, type Overlay, type Ref, readBodies } from './versions.ts';

/** The cached head, unless the selection names something newer than it knows. */
export async function headFor(runtime: Runtime, selection: Selection): Promise<Head> {
  const head = await cachedHead(runtime, selection);
  const { label = 'live', revision = 0, min_revision = 0 } = selection;
  if (Math.max(revision, min_revision) > head.revision) return freshHead(runtime, selection);
  // If D1 is down, the cached head still says that the label is unknown, so a deleted label stays deleted.
  return isKnownLabel(head, label, selection.project) ? head : freshHead(runtime, selection).catch(() => head);
}

/** Makes sure that the versions which a selection has at the head are known. Reading them may move the head on. */
export async function headWithChain(
  runtime: Runtime,
  selection: Selection,
  head: Head,
  bucket?: string,
): Promise<Head> {
  if (isChainKnown(selection, pointOf(selection, head, bucket))) return head;
  return { ...(await readSnapshot(runtime, { selection }, 'replica')).head, stale: false };
}

export async function buildContract(
  runtime: Runtime,
  selection: Selection,
  point: Point,
  refs: readonly Ref[],
): Promise<Contract> {
  const [bodies, seed] = await Promise.all([readBodies(runtime, refs), loadSeed(runtime)]);
  const all = refs.map(({ id, revision }, at) => ({ id, revision, layer: bodies[at] as Layer }));
  const presentations = all.find(({ id }) => id === PRESENTATIONS)?.layer;
  const cardTools = presentations ? await (await import('../cards/admit.ts')).cardToolsFor(runtime, presentations) : [];
  const links = all.filter(({ id }) => id !== PRESENTATIONS);
  return { ...revisionsAt(point, selection.project), urgentThrough: point.newest, selection, links, seed, cardTools };
}

export async function contractAt(
  runtime: Runtime,
  selection: Selection,
  point: Point,
  overlay?: Overlay,
): Promise<Contract> {
  return buildContract(runtime, selection, point, await findChain(runtime, selection, point, overlay));
}

/** The contract that a resolve would be rendered from. */
export async function servedContract(runtime: Runtime, selection: Selection): Promise<Contract> {
  const head = await headWithChain(runtime, selection, await headFor(runtime, selection));
  return contractAt(runtime, selection, pointOf(selection, head));
}

/** The contract that reflects every acknowledged save. `bucket` is the session id that a rollout goes by. */
export async function loadContract(runtime: Runtime, selection: Selection, bucket?: string): Promise<Contract> {
  return contractAt(runtime, selection, pointOf(selection, await freshHead(runtime, selection), bucket));
}

/**
 * The head for a session that opens or refreshes itself, with its chain. It reflects every save that was acknowledged
 * before the request came, or under FOREWORD_OPEN_FROM_REPLICA, five seconds before.
 */
export async function headForSession(runtime: Runtime, selection: Selection, bucket: string): Promise<Head> {
  const known = knownHead();
  if (known && hasReadPrimary(runtime))
    return headWithChain(runtime, selection, { ...known.value, stale: false }, bucket);
  if (!opensFromReplica(runtime)) return freshHead(runtime, selection);
  const head = await headFor(runtime, selection);
  if (head.stale)
    throw new ForewordError('storage_unavailable', 'The database did not answer. Try again.', { retryAfter: 1 });
  return headWithChain(runtime, selection, head, bucket);
}

export async function contractForSession(runtime: Runtime, selection: Selection, bucket: string): Promise<Contract> {
  return contractAt(runtime, selection, pointOf(selection, await headForSession(runtime, selection, bucket), bucket));
}

/** The contract with the layers that were saved as urgent since it was frozen, and no other change. */
export async function applyUrgent(runtime: Runtime, contract: Contract): Promise<Contract> {
  const { selection } = contract;
  const { revision: newest } = await freshHead(runtime);
  if (selection.revision !== undefined) return { ...contract, urgentThrough: newest };
  const links = new Map(contract.links.map((link) => [link.id, link]));
  const adopt = async (ids: string[], revision: number) => {
    const urgent = { after: contract.urgentThrough, upTo: newest };
    const refs = await withDatabase(runtime.d1, (db) => selectRefs(db, allAt(ids, revision), urgent));
    for (const { id } of refs) links.delete(id);
    const living = refs.filter((ref) => existsFor(selection, ref));
    const bodies = await readBodies(runtime, living);
    for (const [at, { id, revision }] of living.entries()) links.set(id, { id, revision, layer: bodies[at] as Layer });
  };
  const typeOfProject = () => links.get(`project/${selection.project}`)?.layer.type;
  const frozenType = typeOfProject();
  // Revision 0 holds nothing, so only urgent saves are found.
  await adopt(chainIds(selection, frozenType), 0);
  const type = typeOfProject();
  if (type && type !== frozenType) await adopt([`project-type/${type}`], contract.storeRevision ?? contract.revision);
  return { ...contract, urgentThrough: newest, links: chainIds(selection, type).flatMap((id) => links.get(id) ?? []) };
}

/** Throws `not_found` for a project with no layer, so that a misspelt name attaches nothing. */
export async function requireProjectLayer(runtime: Runtime, project: string): Promise<void> {
  await loadContract(runtime, { project, label: 'latest' });
}
