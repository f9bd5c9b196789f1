import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());

/** Every label, provider and model entry is part of the head, and there are at most 500, 50 and 200. */
const HARMLESS =
  /VIRTUAL TABLE|CONSTANT ROW|^SCAN (labels|project_labels|memory_retention|recording|providers|models|picked|\(subquery)/;
/** What a snapshot's statement works out on its way: a few rows for each layer of one chain. */
const WORKINGS = /^SCAN (selected|head|pins|sides|locales|ids|named|types|found)$/;

test('no save, resolve, open, turn or list scans a table', async () => {
  const key = await fw.newKey({ role: 'editor' });
  const call = (method, path, body?) => fw.ok(method, path, body, { key });
  const save = (id, layer) => call('PUT', `/v1/layers/${id}`, { note: 'n', ...layer });
  const selection = { project: 'p', locale: 'de-CH', surface: 'chat:slack', chat: '1', agent: 'a', cards: true };
  await save('project-type/t', {});
  await save('project/p', { type: 't' });
  await save('agent/a', { project: 'p' });
  await call('PUT', '/v1/labels/live', { revision: 3, note: 'n' });
  await call('POST', '/v1/resolve', selection);
  await call('PUT', '/v1/sessions/s', selection);
  await save('shared', { blocks: { guardrails: 'Now.' }, urgent: true });
  await call('POST', '/v1/sessions/s/turns', {
    format: 'openai',
    request: { messages: [{ role: 'user', content: 'Hi' }] },
  });
  for (const list of ['layers?scope=chat', 'layers', 'revisions', 'revisions?layer=shared', 'revisions/2', 'sessions'])
    await call('GET', `/v1/${list}`);
  await call('DELETE', '/v1/layers/agent/a?note=n');

  const batches = (await fw.operations()).filter((operation) => operation.startsWith('d1 '));
  const statements = new Set(batches.flatMap((batch) => batch.slice('d1 '.length).split('; ')));
  expect(statements.size).toBeGreaterThan(15);
  const scans = [];
  for (const statement of statements) {
    const plan = await fw.d1(`explain query plan ${statement.replaceAll('?', "'1'")}`);
    for (const { detail } of plan)
      if (/^SCAN /.test(detail) && !HARMLESS.test(detail) && !WORKINGS.test(detail))
        scans.push(`${detail} in ${statement}`);
  }
  expect(scans).toEqual([]);
});
