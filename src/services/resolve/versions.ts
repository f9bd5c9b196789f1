import { ForewordError } from '../../core/errors.ts';
import { chainIds, ignoresLabels, mayBeOwned, PRESENTATIONS, scopeOf } from '../../core/layer-id.ts';
import { ownSide, type Point, revisionsAt, type Side } from '../../core/point.ts';
import type { Selection } from '../../core/types.ts';
import { withDatabase } from '../../storage/database.ts';
import { selectRefs, selectVersions, type VersionRef } from '../../storage/versions.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { isRegisteredBot } from './bots.ts';
import { bodies, knownVersion } from './known-versions.ts';

/** A version, stored or only drafted. A drafted one carries its body. */
export type Ref = VersionRef & { body?: object | null };
/** Versions that stand in for the stored ones, by id. */
export type Overlay = ReadonlyMap<string, Ref>;

const placesOf = (ids: string[], { revision, urgentAfter }: Side, { newest }: Point) =>
  ids.map((id) => ({ id, upTo: ignoresLabels(id) ? newest : revision, urgentAfter, newest }));

async function readAt(runtime: Runtime, ids: string[], side: Side, point: Point): Promise<VersionRef[]> {
  const places = placesOf(ids, side, point);
  const known = places.map((place) => knownVersion(point.generation, place));
  if (!known.includes(undefined)) return known.flatMap((each) => each?.ref ?? []);
  const wanted = places.map(({ id, upTo }) => [id, upTo] as const);
  return withDatabase(runtime.d1, (db) => selectRefs(db, wanted, { after: side.urgentAfter, upTo: point.newest }));
}

const namedIds = (selection: Selection) => [...chainIds(selection), ...(selection.cards ? [PRESENTATIONS] : [])];

/** Whether a snapshot has brought the versions that a selection has at a point. */
export const isChainKnown = (selection: Selection, point: Point) =>
  !point.isErasable &&
  [point, ...(point.projects ?? [])].every((side) =>
    placesOf(namedIds(selection), side, point).every((place) => knownVersion(point.generation, place)),
  );

/** The versions of these layers that a project gets at a point, deletions included. */
export async function readRefs(
  runtime: Runtime,
  ids: string[],
  point: Point,
  project?: string,
  overlay?: Overlay,
): Promise<Ref[]> {
  const side = ownSide(point, project);
  const byId = (refs: VersionRef[]) => new Map(refs.map((ref) => [ref.id, ref]));
  const [store, own] = await Promise.all([
    readAt(runtime, ids, point, point).then(byId),
    side && readAt(runtime, ids, side, point).then(byId),
  ]);
  // A layer that the project owns on either side is its to release, so one that it made later does not exist yet.
  const isOwn = (id: string) =>
    id === `project/${project}` || [own, store].some((refs) => refs?.get(id)?.project === project);
  return ids.flatMap((id) => overlay?.get(id) ?? (own && isOwn(id) ? own : store).get(id) ?? []);
}

/** Whether a version holds text for a selection: it is no deletion, and no other project owns it. */
export const existsFor = (selection: Selection, ref: Pick<Ref, 'id' | 'digest' | 'project'>) =>
  ref.digest !== null && !(mayBeOwned(ref.id) && ref.project && ref.project !== selection.project);

/** The versions that a selection names at a point, wide first, deletions included. */
async function readChain(runtime: Runtime, selection: Selection, point: Point, overlay?: Overlay): Promise<Ref[]> {
  const refs = await readRefs(runtime, namedIds(selection), point, selection.project, overlay);
  const project = refs.findIndex(({ id }) => scopeOf(id) === 'project');
  const type = refs[project]?.type;
  if (type) refs.splice(project, 0, ...(await readRefs(runtime, [`project-type/${type}`], point, undefined, overlay)));
  return refs;
}

/** The layer versions that a selection uses. Throws if its project, its agent or an unregistered bot has no layer. */
export async function findChain(
  runtime: Runtime,
  selection: Selection,
  point: Point,
  overlay?: Overlay,
): Promise<Ref[]> {
  const refs = (await readChain(runtime, selection, point, overlay)).filter((ref) => existsFor(selection, ref));
  for (const scope of ['project', 'bot', 'agent'] as const) {
    const name = selection[scope];
    if (!name || refs.some(({ id }) => id === `${scope}/${name}`)) continue;
    if (scope === 'bot' && (await isRegisteredBot(runtime, name))) continue;
    const where = scope === 'project' || !selection.project ? '' : ` for project "${selection.project}"`;
    const { revision } = revisionsAt(point, selection.project);
    const remedy =
      revision < point.newest ? 'Save it and move the label' : `Save it with PUT /v1/layers/${scope}/${name}`;
    throw new ForewordError(
      'not_found',
      `${scope}: "${name}" has no layer${where} at revision ${revision}. ${remedy}.`,
    );
  }
  return refs;
}

/** The bodies of versions that are not deletions, in the order given. */
export async function readBodies(runtime: Runtime, refs: readonly Ref[]): Promise<object[]> {
  const found = new Map(refs.map((ref) => [ref.id, ref.body ?? bodies.get(ref.digest as string)]));
  const missing = refs.filter(({ id }) => !found.get(id));
  if (missing.length) {
    const wanted = missing.map(({ id, revision }) => [id, revision] as const);
    const rows = await withDatabase(runtime.d1, (db) => selectVersions<object>(db, wanted));
    for (const { id, body } of rows) found.set(id, body as object);
    for (const { id, digest } of missing) bodies.set(digest as string, found.get(id));
  }
  return refs.map(({ id }) => found.get(id) as object);
}
