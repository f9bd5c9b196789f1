import { ForewordError } from './errors.ts';
import { sha256 } from './hash.ts';
import { findPin, isKnownLabel, type Labels, type Pin, widerPin } from './labels.ts';
import type { Selection } from './types.ts';

/** Where one group of layers is read: the store's, or a project's own. */
export interface Side {
  revision: number;
  /** Urgent saves after this revision, up to the newest, apply on top. */
  urgentAfter: number;
}

/** The place in history that a selection reads. */
export interface Point extends Side {
  /** Chat and tenant layers ignore labels, and are read here. */
  newest: number;
  /** The projects that read their own layers elsewhere. Only a run has more than one. */
  projects?: (Side & { project: string })[];
  /** After a backup is restored, a revision's number may stand for other text. */
  generation?: number;
  /** It reads a chat's layer at a fixed revision. An erasure may empty that version, so no copy of it is trusted. */
  isErasable?: boolean;
}

export const exactly = (revision: number): Point => ({ revision, newest: revision, urgentAfter: revision });

export function requireRevision(field: string, revision: number, newest: number): void {
  if (revision > newest)
    throw new ForewordError('not_found', `${field}: there is no revision ${revision}. The newest is ${newest}.`);
}

/** Where a point reads a project's own layers, if not with the store's. */
export const ownSide = (point: Point, project: string | undefined) =>
  point.projects?.find((side) => side.project === project);

/** The revisions that a reply names: the project's own if it has one, and then also the store's. */
export function revisionsAt(point: Point, project: string | undefined): { revision: number; storeRevision?: number } {
  const own = ownSide(point, project);
  return own ? { revision: own.revision, storeRevision: point.revision } : { revision: point.revision };
}

const isSameSide = (a?: Side, b?: Side) => a?.revision === b?.revision && a?.urgentAfter === b?.urgentAfter;

/** For the points of one selection. */
export const isSamePoint = (a: Point, b: Point) =>
  !b.isErasable &&
  a.newest === b.newest &&
  a.generation === b.generation &&
  isSameSide(a, b) &&
  isSameSide(a.projects?.[0], b.projects?.[0]);

/** A number from 0 up to 100, fixed for each id, so that raising a rollout's percentage takes nobody out of it. */
function bucketOf({ name, project }: Pin, id: string): number {
  const label = project === undefined ? name : `${project}/${name}`;
  return (Number.parseInt(sha256(`${label}/${id}`).slice(0, 8), 16) / 2 ** 32) * 100;
}

/** What a label gives one conversation. With no label, it is the newest revision. */
function sideOf(head: Labels, pin: Pin | undefined, bucket?: string): Side {
  if (!pin) return { revision: head.revision, urgentAfter: head.revision };
  const { revision, rolloutRevision, rolloutPercent, movedAt } = pin;
  const isIn = rolloutPercent === 100 || (bucket !== undefined && bucketOf(pin, bucket) < (rolloutPercent ?? 0));
  return { revision: isIn ? (rolloutRevision ?? revision) : revision, urgentAfter: movedAt };
}

/** `session` is the id that a rollout buckets by, ahead of the selection's `chat`. */
export function pointOf(selection: Selection, head: Labels, session?: string): Point {
  const { generation } = head;
  requireRevision('min_revision', selection.min_revision ?? 0, head.revision);
  if (selection.revision !== undefined) {
    requireRevision('revision', selection.revision, head.revision);
    return { ...exactly(selection.revision), generation, ...(selection.chat && { isErasable: true }) };
  }
  const { label = 'live', project } = selection;
  if (!isKnownLabel(head, label, project))
    throw new ForewordError('not_found', `label: there is no label "${label}". Pin it with PUT /v1/labels/${label}.`);
  if (label === 'latest') return { ...exactly(head.revision), generation };
  const bucket = session ?? selection.chat;
  const store = { ...sideOf(head, widerPin(head, label), bucket), newest: head.revision, generation };
  const own = project && findPin(head, label, project);
  return own ? { ...store, projects: [{ project, ...sideOf(head, own, bucket) }] } : store;
}

/** A label at a revision that it may not hold yet. */
export interface Release {
  revision: number;
  /** With neither this nor a project, every layer is read at the revision. */
  label?: string;
  /** Makes it the project's label. */
  project?: string;
  /** For a project's label: where to read the wider layers, if not where the store's label holds them. */
  store_revision?: number;
}

/** What the `selected` projects would be served after a release. Every other label stays where it is. */
export function pointAfter(head: Labels, release: Release, selected: readonly (string | undefined)[] = []): Point {
  const { revision, project, label, store_revision } = release;
  const newest = head.revision;
  const movedTo = (revision: number) => ({ revision, urgentAfter: newest });
  if (project !== undefined) {
    const wider = label === 'latest' ? undefined : widerPin(head, label ?? 'live');
    const store = store_revision === undefined ? sideOf(head, wider) : movedTo(store_revision);
    return { ...store, newest, projects: [{ project, ...movedTo(revision) }] };
  }
  const projects = [...new Set(selected)].flatMap((name) => {
    const own = name && label && findPin(head, label, name);
    return own ? { project: name, ...sideOf(head, own) } : [];
  });
  return projects.length > 0 ? { ...movedTo(revision), newest, projects } : exactly(revision);
}
