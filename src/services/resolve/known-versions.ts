// What an isolate remembers of layer versions. Only an erasure changes a stored version: see `Point.isErasable`.
import { createCache } from '../../core/cache.ts';
import type { FoundVersion } from '../../storage/snapshot.ts';
import type { VersionRef } from '../../storage/versions.ts';

type Place = Pick<FoundVersion, 'id' | 'upTo' | 'urgentAfter' | 'newest'>;

/** Layer text by its digest. */
export const bodies = createCache<object>({ mib: 8 });
/** Which version a layer has at a place in history, or that it has none. */
const found = createCache<{ ref?: VersionRef }>({ mib: 2 });
/** The digests in each project's last chain. */
const lastDigests = createCache<string[]>({ mib: 1 });

const keyOf = (generation: number | undefined, { id, upTo, urgentAfter, newest }: Place) =>
  `${generation} ${id} ${upTo} ${urgentAfter} ${newest}`;

export const knownVersion = (generation: number | undefined, place: Place) => found.get(keyOf(generation, place));

/** The texts that D1 need not send again for a project. */
export const knownBodiesOf = (project = '') => lastDigests.get(project)?.filter((digest) => bodies.get(digest)) ?? [];

export function learnVersions(generation: number, project: string | undefined, versions: FoundVersion[]): void {
  for (const version of versions) {
    const { id, revision, urgent, type, project, digest, bytes, body } = version;
    found.set(keyOf(generation, version), {
      ref: revision === null ? undefined : { id, revision, urgent, type, project, digest, bytes },
    });
    if (digest && body && !bodies.has(digest)) bodies.set(digest, JSON.parse(body));
  }
  lastDigests.set(project ?? '', [...new Set(versions.flatMap(({ digest }) => digest ?? []))]);
}
