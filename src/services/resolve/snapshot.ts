// D1 is far away, so a caller waits for it at most once. Whoever first has to ask it reads a snapshot of all that the
// request may need, which goes into the isolate's caches, and with the request into its session's object.
import { createCache } from '../../core/cache.ts';
import { withDatabase } from '../../storage/database.ts';
import { type Snapshot, selectSnapshot, type Wanted } from '../../storage/snapshot.ts';
import { within } from '../../storage/timeout.ts';
import type { RequestNotes, Runtime } from '../runtime/runtime.ts';
import { learnBot } from './bots.ts';
import { learnIntegrations } from './integrations.ts';
import { knownHead, learnHead } from './known-head.ts';
import { knownBodiesOf, learnVersions } from './known-versions.ts';

/** A primary that is slower than this is given up for a replica. */
const PRIMARY_TIMEOUT_MS = 1500;

type Read = Snapshot & { isPrimary: boolean };

/** A snapshot on its way to an object, whose clock may differ. */
export interface PassedSnapshot {
  snapshot: Omit<Snapshot, 'key'>;
  ageMs: number;
  isPrimary: boolean;
}

/** The requests that have read the primary since they arrived, so that the head holds every save that came before them. */
const upToDate = createCache<true>({ mib: 1 });
/** What each of the Worker's requests has read, until it goes to an object. */
const unpassed = new WeakMap<object, Omit<PassedSnapshot, 'ageMs'> & { readAt: number }>();

const underWay = new WeakMap<object, Promise<Read>>();

export const hasReadPrimary = (runtime: Runtime) => upToDate.has(runtime.requestId() ?? '');

export const opensFromReplica = ({ settings }: Runtime) => settings.FOREWORD_OPEN_FROM_REPLICA === 'true';

function learn(runtime: Runtime, snapshot: PassedSnapshot['snapshot'], readAt: number, isPrimary: boolean) {
  const { head, versions, project, bot, integrations } = snapshot;
  learnVersions(head.generation, project, versions);
  // A replica may not have a new bot yet, and "no such bot" is final.
  if (bot && (bot.row || isPrimary)) learnBot(bot.name, bot.row, readAt);
  if (project && integrations) learnIntegrations(project, integrations, readAt);
  const requestId = runtime.requestId();
  if (isPrimary && requestId) upToDate.set(requestId, true);
  return learnHead(head, readAt);
}

export async function readSnapshot(runtime: Runtime, wanted: Wanted, where?: 'replica'): Promise<Read> {
  const readAt = runtime.now();
  // The session's object may be in another isolate, which has none of the texts.
  const knownBodies = wanted.session ? [] : knownBodiesOf(wanted.selection?.project);
  const known = knownHead()?.value;
  const { key, ...snapshot } = await withDatabase(
    runtime.d1,
    (db) => selectSnapshot(db, { ...wanted, knownBodies }, known),
    where,
  );
  if (runtime.request && wanted.session) unpassed.set(runtime.request, { snapshot, readAt, isPrimary: !where });
  return { ...snapshot, key, isPrimary: !where, head: learn(runtime, snapshot, readAt, !where) };
}

/** Reads what the request's route says that it needs, with a key if one is given. There is none for other routes. */
export function readAhead(runtime: Runtime, key?: string): Promise<Read> | undefined {
  const { request } = runtime;
  if (!request?.wants) return undefined;
  const joined = key ? undefined : underWay.get(request);
  if (joined) return joined;
  const reading = readWanted(runtime, request, key).finally(() => underWay.delete(request));
  underWay.set(request, reading);
  return reading;
}

async function readWanted(runtime: Runtime, request: RequestNotes, key?: string): Promise<Read> {
  const isStored = request.key?.startsWith('key_');
  const wanted = { ...(await request.wants?.()), key: key ?? (isStored ? request.key : undefined) };
  // Whether the session must be opened is not known yet, and an open must see every save.
  if (wanted.session && !opensFromReplica(runtime)) {
    const snapshot = await within(PRIMARY_TIMEOUT_MS, readSnapshot(runtime, wanted), undefined).catch(() => undefined);
    if (snapshot) return snapshot;
  }
  return readSnapshot(runtime, wanted, 'replica');
}

/** What the request has read for its session. It is given only once. */
export function takeSnapshot({ request, now }: Runtime): PassedSnapshot | undefined {
  const found = request && unpassed.get(request);
  if (!found) return undefined;
  unpassed.delete(request);
  return { snapshot: found.snapshot, isPrimary: found.isPrimary, ageMs: now() - found.readAt };
}

export function receiveSnapshot(runtime: Runtime, { snapshot, ageMs, isPrimary }: PassedSnapshot): void {
  learn(runtime, snapshot, runtime.now() - ageMs, isPrimary);
}
