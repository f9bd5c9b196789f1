// The storage operations behind each kind of request, for the cost model.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMockModel } from '../test/support/mock-model.ts';
import { brief, type Finding } from './support/findings.ts';
import { proseOf } from './support/prose.ts';
import { bundleOf, startServer } from './support/servers.ts';

/** Long enough for a key's usage to reach D1. */
const SETTLE_MS = 2500;
/** workerd closes an idle object after ten seconds. */
const EVICTED_MS = 12_000;
const TARGETS = { 'opening a session': 15, 'a new turn': 2 };

export default async function (): Promise<Finding[]> {
  const model = await startMockModel();
  const foreword = await startServer(model.settings, { bundle: await bundleOf('bench/operations/counting-worker.ts') });
  try {
    await foreword.save('project/p', { blocks: { brief: proseOf(6000) } });
    const key = await foreword.newKey({ defaults: { project: 'p' } });
    const messages = [{ role: 'user', content: 'Hello.' }];
    const request = () => ({ model: 'gpt-4o', messages });
    const grown = () => {
      messages.push({ role: 'assistant', content: 'Yes?' }, { role: 'user', content: `Question ${messages.length}.` });
      return request();
    };
    const open = (id) => foreword.ok('PUT', `/v1/sessions/${id}`, {}, { key });
    const turn = (request, id = 's') =>
      foreword.ok('POST', `/v1/sessions/${id}/turns`, { format: 'openai', request }, { key });
    const complete = (headers) => foreword.ok('POST', '/openai/v1/chat/completions', grown(), { key, headers });

    const findings: Finding[] = [];
    async function count(name, times, work, settle = 200) {
      await foreword.ok('GET', '/counts');
      for (let at = 0; at < times; at++) await work(at);
      await sleep(settle);
      const counts = await foreword.ok('GET', '/counts');
      const parts = Object.entries(counts).map(([what, total]) => `${brief(total / times)} ${what}`);
      const value = ((counts['object rows written'] ?? 0) + (counts['D1 rows written'] ?? 0)) / times;
      findings.push({ name: `Rows written by ${name}`, value, atMost: TARGETS[name], detail: parts.sort().join(', ') });
    }

    await open('s');
    await complete({});
    await complete({ 'x-foreword-session': 's' });
    await sleep(SETTLE_MS);
    await count('opening a session', 10, (at) => open(`new${at}`));
    await count("a session's first turn", 10, (at) => turn(request(), `new${at}`));
    await count('a new turn', 20, () => turn(grown()));
    await count('a tool step or retry', 20, () => turn(request()));
    await count('a lone gateway call', 1, () => complete({}), SETTLE_MS);
    await count('a lone gateway call in a session', 1, () => complete({ 'x-foreword-session': 's' }), SETTLE_MS);
    await count(
      "one of a busy key's gateway calls, eight at a time",
      96,
      (at) => at % 8 || Promise.all(Array.from({ length: 8 }, () => complete({}))),
      SETTLE_MS,
    );
    await foreword.ok('PUT', '/v1/sessions/hosted', { model: 'openai:gpt-4o' }, { key });
    const say = () => foreword.ok('POST', '/v1/sessions/hosted/messages', { text: 'Hello.' }, { key });
    await count("a hosted conversation's first turn", 1, say, SETTLE_MS);
    await count('a later hosted turn', 5, say, SETTLE_MS);
    await foreword.ok('PUT', '/v1/projects/p/recording', { days: 1 });
    await turn(grown());
    await sleep(SETTLE_MS);
    await count('a new turn with recording on', 20, () => turn(grown()), SETTLE_MS);
    await foreword.ok('DELETE', '/v1/projects/p/recording');

    const folder = join(foreword.state, 'do', 'foreword-Session');
    async function bytesAdded(work: () => Promise<unknown>) {
      const before = new Set(readdirSync(folder));
      await work();
      await sleep(EVICTED_MS);
      const added = readdirSync(folder).filter((name) => !before.has(name));
      return {
        value: added.reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0) / 1000,
        detail: added.map((name) => name.split('.').at(-1)).join(', '),
      };
    }
    findings.push(
      {
        name: 'KB on disk of a session with one turn',
        ...(await bytesAdded(() =>
          open('disk').then(() => turn({ model: 'gpt-4o', messages: messages.slice(0, 1) }, 'disk')),
        )),
      },
      {
        name: 'KB on disk after asking for an unknown session',
        ...(await bytesAdded(() => foreword.call('GET', '/v1/sessions/unknown', undefined, { key }))),
      },
    );
    return findings;
  } finally {
    await Promise.all([foreword.stop(), model.stop()]);
  }
}
