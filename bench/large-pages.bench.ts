// The isolate's live heap at its peak while it reads, diffs and restores far more text than it can hold.
import type { Finding } from './support/findings.ts';
import { watchHeap } from './support/live-heap.ts';
import { proseOf } from './support/prose.ts';
import { bundleOf, startServer } from './support/servers.ts';

const LAYERS = 300;
/** The most whose restore still reads and checks the text. */
const CHECKED_LAYERS = 15;
const MESSAGES = 400;
/** One wide character makes V8 keep all of a text at two bytes a character. */
const textOf = (chars: number) => `’${proseOf(chars)}`;

export default async function (): Promise<Finding[]> {
  const server = await startServer({}, { bundle: await bundleOf('bench/support/probed-worker.ts'), inspectorPort: 0 });
  try {
    const ids = Array.from({ length: LAYERS }, (_, at) => `project/p${at}`);
    let revision = 0;
    for (const id of ids)
      ({ revision } = await server.save(id, { active: false, blocks: { brief: id + textOf(500_000) } }));
    const layers = Object.fromEntries(ids.map((id) => [id, null]));
    const deletion = await server.ok('POST', '/v1/changes', { note: 'Delete', layers });
    await server.ok('PUT', '/v1/sessions/s');
    for (let left = MESSAGES; left > 0; left--)
      await server.ok('POST', '/v1/sessions/s/replies', { text: textOf(99_000) });

    async function readAll(path: string) {
      for (let cursor = ''; cursor !== null; )
        cursor = (await server.ok('GET', `${path}?limit=1000&cursor=${cursor}`)).next_cursor;
    }
    const restore = (some?: string[]) =>
      server.ok('POST', `/v1/revisions/${revision}/restore`, { note: 'Back', layers: some });
    const work = {
      [`the diff of deleting ${LAYERS} layers of 500 KB`]: () => readAll(`/v1/revisions/${deletion.revision}`),
      [`restoring ${CHECKED_LAYERS} of them`]: () => restore(ids.slice(0, CHECKED_LAYERS)),
      [`a transcript of ${MESSAGES} messages of 99,000 characters`]: () => readAll('/v1/sessions/s/messages'),
    };
    const heap = await watchHeap(server.miniflare);
    const findings: Finding[] = [];
    for (const [name, run] of Object.entries(work))
      findings.push({ name: `Peak MB, ${name}`, value: (await heap.peakBytes(run)) / 1e6, atMost: 110 });
    // It never handles enough text to stop at a probe.
    const allocated = await heap.allocatedBytes(restore);
    findings.push({
      name: `MB allocated in all, restoring the other ${LAYERS - CHECKED_LAYERS}`,
      value: allocated / 1e6,
      atMost: 110,
    });
    heap.close();
    return findings;
  } finally {
    await server.stop();
  }
}
