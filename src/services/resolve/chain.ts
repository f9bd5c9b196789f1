import { createCache } from '../../core/cache.ts';
import { PLATFORMS } from '../../core/constants.ts';
import { hasCode } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { chainIds } from '../../core/layer-id.ts';
import { isSamePoint, type Point, pointOf } from '../../core/point.ts';
import type { Selection } from '../../core/types.ts';
import { getManifest, putManifest } from '../../storage/prefix-cache.ts';
import { within } from '../../storage/timeout.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { headFor, headWithChain } from './contract.ts';
import { findChain, type Ref } from './versions.ts';

/** The layer versions that a selection resolves to. */
export interface ResolvedChain {
  point: Point;
  refs: Ref[];
  stale: boolean;
}

const REWRITE_MS = 86_400_000;
/** How long a selection that has a last good chain waits for D1. */
const TIMEOUT_MS = 3000;

/** The last good chain of each selection. */
const chains = createCache<ResolvedChain>({ mib: 4 });

const has = (refs: readonly Ref[], id: string) => refs.some((ref) => ref.id === id);

/** Whether the selection's channel is one that Foreword or a layer knows, rather than one the caller made up. */
export function isKnownSurface({ surface }: Selection, refs: readonly Ref[]): boolean {
  if (!surface?.startsWith('chat:')) return true;
  return PLATFORMS.some((platform) => surface === `chat:${platform}`) || has(refs, `surface/${surface}`);
}

function mayEnterKv(selection: Selection, refs: readonly Ref[]): boolean {
  const { tenant, chat, locale, revision } = selection;
  if (chat || revision !== undefined || !isKnownSurface(selection, refs)) return false;
  return (!tenant || has(refs, `tenant/${tenant}`)) && (!locale || has(refs, `locale/${locale}`));
}

async function publish(runtime: Runtime, name: string, { point, refs }: ResolvedChain): Promise<void> {
  const known = await getManifest(runtime.kv, name);
  const now = runtime.now();
  const isCurrent = known && JSON.stringify(known.refs) === JSON.stringify(refs) && now - known.writtenAt < REWRITE_MS;
  if (isCurrent || (known && known.head > point.newest)) return;
  await putManifest(runtime.kv, name, {
    head: point.newest,
    revision: point.revision,
    projects: point.projects,
    refs,
    writtenAt: now,
  });
}

async function lastKnown(runtime: Runtime, name: string): Promise<ResolvedChain | undefined> {
  const known = chains.get(name);
  if (known) return known;
  const manifest = await getManifest(runtime.kv, sha256(name));
  if (!manifest) return undefined;
  const { revision, head, projects, refs } = manifest;
  return { point: { revision, newest: head, urgentAfter: head, projects }, refs, stale: true };
}

async function currentChain(runtime: Runtime, selection: Selection, name: string): Promise<ResolvedChain> {
  const cached = await headFor(runtime, selection);
  const known = chains.get(name);
  if (known && isSamePoint(known.point, pointOf(selection, cached))) return { ...known, stale: cached.stale };
  const head = await headWithChain(runtime, selection, cached);
  const point = pointOf(selection, head);
  const chain = { point, refs: await findChain(runtime, selection, point), stale: head.stale };
  chains.set(name, chain);
  const hasChanged = !known || JSON.stringify(known.refs) !== JSON.stringify(chain.refs);
  if (hasChanged && mayEnterKv(selection, chain.refs))
    runtime.defer('manifest_write', publish(runtime, sha256(name), chain));
  return chain;
}

/**
 * A selection's chain from memory or one indexed query. While D1 is down or hangs, the last good one, from memory or KV.
 */
export async function chainFor(runtime: Runtime, selection: Selection): Promise<ResolvedChain> {
  const { label = 'live', revision, cards = false, min_revision = 0 } = selection;
  const name = JSON.stringify([chainIds(selection), revision ?? label, cards]);
  async function lastGood(): Promise<ResolvedChain | undefined> {
    const chain = await lastKnown(runtime, name);
    return chain && chain.point.newest >= min_revision ? { ...chain, stale: true } : undefined;
  }
  try {
    const current = currentChain(runtime, selection, name);
    return (await within(TIMEOUT_MS, current, undefined)) ?? (await lastGood()) ?? (await current);
  } catch (error) {
    if (!hasCode(error, 'storage_unavailable')) {
      if (!min_revision) chains.delete(name);
      throw error;
    }
    const chain = await lastGood();
    if (!chain) throw error;
    return chain;
  }
}
