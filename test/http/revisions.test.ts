import { applyPatch } from 'diff';
import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());

const brief = (text, more = {}) => ({ blocks: { brief: text }, ...more });
const layerOf = async (id, server = fw) => (await server.call('GET', `/v1/layers/${id}`)).body.layer;

test('a revision has its note, its author and a diff', async () => {
  const key = await fw.newKey({ name: 'prompt team', role: 'editor' });
  await fw.save('project/diff', brief('One.\nTwo.'));
  const { revision } = await fw.ok('PUT', '/v1/layers/project/diff', brief('One.\nThree.', { note: 'Say three' }), {
    key,
  });
  const read = await fw.ok('GET', `/v1/revisions/${revision}`);
  expect(read).toMatchObject({
    note: 'Say three',
    author: 'prompt team',
    layers: ['project/diff'],
    changes: [{ action: 'updated' }],
  });
  expect(read.diff).toContain(' One.\n-Two.\n+Three.\n');
  expect((await fw.call('GET', '/v1/revisions/9999')).status).toBe(404);
});

test('a rewrite of thousands of lines still has a diff that applies', async () => {
  const lines = (word) => Array.from({ length: 3000 }, (_, at) => `${word} ${at}`).join('\n');
  await fw.save('project/long', brief(lines('old')));
  const { revision } = await fw.save('project/long', brief(lines('new')));
  const [{ before, after, diff }] = (await fw.ok('GET', `/v1/revisions/${revision}`)).changes;
  expect(applyPatch(before, diff)).toBe(after);
  await fw.ok('DELETE', '/v1/layers/project/long?note=done');
});

test('the history pages newest first, and can follow one layer', async () => {
  const saved = [];
  for (const text of ['a', 'b', 'c']) saved.unshift((await fw.save('project/paged', brief(text))).revision);
  await fw.save('project/other');
  const first = await fw.ok('GET', '/v1/revisions?layer=project/paged&limit=2');
  const second = await fw.ok('GET', `/v1/revisions?layer=project/paged&limit=2&cursor=${first.next_cursor}`);
  expect([...first.revisions, ...second.revisions].map(({ revision }) => revision)).toEqual(saved);
  expect(second.next_cursor).toBeNull();
  expect((await fw.call('GET', '/v1/revisions?cursor=x')).body.detail).toContain('cursor');
});

test('a restore appends a revision, spares chat layers, and can be limited to named layers', async () => {
  const { revision, layer } = await fw.save('project/back', brief('Good.'));
  await fw.save('project/back', brief('Bad.', { type: 'desk', trusted: false }));
  await fw.save('project/later');
  const last = await fw.save('chat/1', { blocks: { instructions: 'Stay.' } });
  const one = await fw.ok('POST', `/v1/revisions/${revision}/restore`, { note: 'undo', layers: ['project/back'] });
  expect(one).toMatchObject({ revision: last.revision + 1, changed: ['project/back'] });
  expect(await layerOf('project/back')).toEqual(layer);
  const all = await fw.ok('POST', `/v1/revisions/${revision}/restore`, { note: 'undo all' });
  expect(all.changed).toEqual(['project/later']);
  expect(await layerOf('project/later')).toBeUndefined();
  expect(await layerOf('chat/1')).toEqual(last.layer);
  expect((await fw.call('POST', `/v1/revisions/${revision}/restore`, { note: 'n', layers: ['bot/typo'] })).status).toBe(
    404,
  );
});

test('an export, imported into an empty store, gives the same layers and history', async () => {
  await fw.save('shared', { blocks: { guardrails: 'Now.' }, urgent: true });
  await fw.ok('POST', '/v1/changes', {
    note: 'three',
    layers: { 'bot/a': {}, 'bot/b': { project: 'back' }, 'bot/c': {} },
  });
  await fw.ok('DELETE', '/v1/layers/bot/b?note=gone');
  const pages = [];
  for (let cursor = ''; cursor !== null; ) {
    const { next_cursor, ...page } = await fw.ok('GET', `/v1/export?limit=2&cursor=${encodeURIComponent(cursor)}`);
    pages.push(page);
    cursor = next_cursor;
  }
  const copy = await startForeword();
  try {
    expect((await copy.call('POST', '/v1/import', pages[2])).status).toBe(400);
    for (const page of [...pages.slice(0, 3), ...pages]) await copy.ok('POST', '/v1/import', page);
    for (const path of ['/v1/layers?full=1', '/v1/revisions', '/v1/resolve?project=back']) {
      expect(await copy.ok('GET', path)).toEqual(await fw.ok('GET', path));
    }
    const foreign = { format: 1, entries: [{ ...pages[0].entries[0], note: 'another store' }] };
    expect((await copy.call('POST', '/v1/import', foreign)).body.code).toBe('edit_conflict');
  } finally {
    await copy.stop();
  }
});

test('large layers are deleted in one revision, whose diff comes in pages, and restored as they were', async () => {
  const ids = Array.from({ length: 17 }, (_, at) => `locale/en-x${String(at).padStart(2, '0')}`);
  await fw.save('project/large', brief('"Small" é', { type: 'shop', trusted: false, locks: ['brief'], active: false }));
  const { revision: small } = await fw.save(
    ids[0],
    brief('Small.', { variables: { a: null }, config: { temperature: 0.1 } }),
  );
  // The API would count the tokens of each.
  await fw.d1(`insert into versions select value, ${small}, 0, null, null, value, 510000,
    json_set((select body from versions where id = '${ids[0]}'), '$.blocks.brief', value || hex(zeroblob(250000)))
    from json_each('${JSON.stringify(ids.slice(1))}')`);
  const all = [...ids, 'project/large'];
  const stored = () =>
    fw.d1(`select max(revision), id, type, digest, bytes, length(body), substr(body, 1, 300), substr(body, -300)
      from versions where id in (select value from json_each('${JSON.stringify(all)}')) group by id`);
  const withoutRevision = (rows) => rows.map((row) => Object.values(row).slice(1));
  const before = withoutRevision(await stored());
  const layers = Object.fromEntries(all.map((id) => [id, null]));
  const { revision } = await fw.ok('POST', '/v1/changes', { note: 'Delete', layers });

  const first = await fw.ok('GET', `/v1/revisions/${revision}`);
  const second = await fw.ok('GET', `/v1/revisions/${revision}?cursor=${first.next_cursor}`);
  expect([first.changes.length, second.next_cursor]).toEqual([12, null]);
  expect([...first.changes, ...second.changes].map(({ id }) => id)).toEqual(all);

  const restore = (options?) =>
    fw.call('POST', `/v1/revisions/${small}/restore`, { note: 'Back', layers: all }, options);
  expect((await restore({ key: await fw.newKey({ role: 'editor', projects: ['large'] }) })).status).toBe(403);
  await fw.save('shared', { locks: ['brief'] });
  expect((await restore()).body.code).toBe('block_locked');
  await fw.save('shared');
  expect((await restore()).body).toMatchObject({ changed: all, warnings: [{ code: 'restore_unchecked' }] });
  expect(withoutRevision(await stored())).toEqual(before);
  expect((await fw.ok('GET', '/v1/layers?search=large')).layers).toMatchObject([
    { id: 'project/large', type: 'shop', trusted: false, locks: ['brief'], active: false },
  ]);
  expect((await restore()).body.changed).toEqual([]);
});
