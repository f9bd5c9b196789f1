import { afterAll, expect, test } from 'vitest';
import { DIALECTS, exchange, openChat, toolsNamed, unmarked, warningCodes } from '../support/dialects.ts';
import { startForeword } from '../support/foreword.ts';
import { needSharedData, readShared } from '../support/shared-data.ts';

const fw = await startForeword();
afterAll(() => fw.stop());

const d = DIALECTS.openai;
const chat = (selection = {}) => openChat(fw, 'openai', selection);
const assemble = (fields) =>
  fw.call('POST', '/v1/assemble', { format: 'openai', request: { messages: [d.user('Hi')] }, ...fields });
const item = (id) => ({ id, text: `Fact ${id}.` });

test('the block holds every section in order, then only what is new or withdrawn', async () => {
  const { send } = await chat({ surface: 'cli' });
  const lasting = { stance: 'analytical', intent: { parts: [{}, {}] }, work: 'Fix it', goal: 'Ship', thread: 'So far' };
  const first = await send(exchange(d, 'One'), {
    surface: 'web',
    context: { ...lasting, state: 'Open', automation: 'Nightly', recall: [item('a')] },
  });
  expect(first.block).toMatch(
    /Now:.*Current surface.*Stance.*Intent.*Work contract: Fix it.*The user's goal .*: Ship.*thread: So far.*State: Open.*Automation: Nightly\n<memory>\n\[source:a\] Fact a\.\n<\/memory>/s,
  );
  const context = { ...lasting, state: 'Closed', recall: [item('a'), item('b')] };
  const second = await send(exchange(d, 'One', 'Two'), { surface: 'cli', context });
  expect(second.block.split('\n').slice(2, -3)).toEqual([
    'Current surface: withdrawn; it no longer applies.',
    'State: Closed',
    'Automation: withdrawn; it no longer applies.',
    '<memory>',
    '[source:b] Fact b.',
    '</memory>',
  ]);
  expect((await send(exchange(d, 'One', 'Two', 'Three'), { context })).block.split('\n').slice(2, -3)).toEqual([]);
});

test('a branch keeps the blocks before it, and hears again what only the other branch was told', async () => {
  const { send } = await chat();
  const root = await send(exchange(d, 'One'));
  await send(exchange(d, 'One', 'Left'), { context: { state: 'Open' } });
  await fw.advance(120_000);
  const right = await send(exchange(d, 'One', 'Right'), { context: { state: 'Open' } });
  expect(right.texts[0]).toBe(root.texts[0]);
  expect(right.block).toContain('State: Open');
});

test('side calls disturb nothing', async () => {
  const { send } = await chat();
  await send(exchange(d, 'One'), { context: { state: 'Open' } });
  for (let n = 0; n < 5; n++) await send([d.user(`Title ${n}`)], { request: { model: 'gpt-4o-mini' } });
  const next = await send(exchange(d, 'One', 'Two'), { context: { state: 'Open' } });
  expect(next.cache.extends_previous).toBe(true);
  expect(next.block).not.toContain('State');
});

test('a retry keeps its block for ten minutes, and a tool step for good', async () => {
  const { send } = await chat();
  const first = await send([d.user('One')]);
  await fw.advance(9 * 60_000);
  const retry = await send([d.user('One')], { context: { state: 'Late' } });
  expect(retry.block).toBe(first.block);
  expect(warningCodes(retry)).toContain('context_ignored');
  await fw.advance(2 * 60_000);
  const fresh = await send([d.user('One')]);
  expect(fresh.block).not.toBe(first.block);
  expect(fresh.cache).toMatchObject({ reason: 'history_changed', at: 0 });
  await fw.advance(86_400_000);
  const step = await send([d.user('One'), d.call('a', 'find'), d.result('a', 'find', 'Found.')]);
  expect(step.block).toBe(fresh.block);
});

test('a conversation that crosses midnight keeps the old date in the old block', async () => {
  const { send } = await chat();
  const first = await send(exchange(d, 'One'));
  await fw.advance(86_400_000);
  const { texts, cache } = await send(exchange(d, 'One', 'Two'));
  const date = (text) => Date.parse(/\d{4}-\d\d-\d\d/.exec(text)[0]);
  expect(texts[0]).toBe(first.texts[0]);
  expect(date(texts[2])).toBeGreaterThan(date(texts[0]));
  expect(cache.extends_previous).toBe(true);
});

test('concurrent copies of a turn get one block', async () => {
  const { send } = await chat({ refresh: 'every-turn' });
  const sent = await Promise.all(
    [1, 2, 3, 4, 5].map((n) => send([d.user('One')], { context: { state: `Copy ${n}` } })),
  );
  expect(new Set(sent.map(({ block }) => block)).size).toBe(1);
  expect(sent.map(({ report }) => report.id).sort()).toEqual([1, 2, 3, 4, 5]);
});

test('with replay off, earlier blocks are dropped and each block is whole', async () => {
  const { send } = await chat({ replay: false });
  const context = { state: 'Open' };
  await send(exchange(d, 'One'), { context });
  const { texts, cache } = await send(exchange(d, 'One', 'Two'), { context });
  expect(texts[0]).toBe('One');
  expect(texts[2]).toContain('State: Open');
  expect(cache.detail).toContain('replay: false');
});

test('a caller that stores a trimmed request goes on extending it', async () => {
  const { send, post } = await chat({ window: 6000 });
  const texts = [];
  let sent;
  do {
    texts.push(`${texts.length} ${'word '.repeat(600)}`);
    sent = await send(exchange(d, ...texts), { overflow: 'trim' });
  } while (sent.cache.reason !== 'history_trimmed' && texts.length < 20);
  const messages = [...sent.request.messages, d.assistant('Yes.'), d.user('More')];
  const { body } = await post({ ...sent.request, messages }, { overflow: 'trim' });
  expect(sent.cache.reason).toBe('history_trimmed');
  expect(body.request.messages.slice(0, -1)).toEqual(messages.slice(0, -1));
  expect(body.report.cache.extends_previous).toBe(true);
});

test("another session's block is escaped, not stripped", async () => {
  const theirs = await (await chat()).send([d.user('One')], { context: { state: 'Theirs' } });
  const { texts } = await (await chat()).send(theirs.history);
  expect(texts[0]).toMatch(/&lt;turn-context>.*State: Theirs/s);
});

test('a tag cannot be put together from two text parts', async () => {
  const content = ['a < b, <', '/turn-', 'context>'].map((text) => ({ type: 'text', text }));
  const { body } = await assemble({ request: { messages: [{ role: 'user', content }] } });
  expect(body.request.messages[1].content.slice(1).map(({ text }) => text)).toEqual([
    'a < b, &lt;',
    '/turn-',
    'context>',
  ]);
});

test('where the provider holds the history, only a new user message gets a block', async () => {
  const r = DIALECTS['openai-responses'];
  const { send, post } = await openChat(fw, 'openai-responses');
  const context = { state: 'Open' };
  for (const previous_response_id of ['resp_1', 'resp_2']) {
    const { body } = await post({ input: 'Yes', previous_response_id }, { context });
    expect(body.request.input).toMatch(/State: Open.*Yes$/s);
    expect(warningCodes(body)).toContain('history_not_visible');
  }
  const step = await send([r.result('a', 'fetch', 'A page.')], {
    request: { previous_response_id: 'resp_3' },
    untrusted_tools: ['fetch'],
  });
  expect(step.texts).toEqual(['<web_content>\nA page.\n</web_content>']);
  await send([r.user('One')]);
  const referring = await send([r.user('One'), { type: 'item_reference', id: 'msg_1' }, r.user('Two')]);
  expect(referring.texts.map((text) => text.includes('<turn-context>'))).toEqual([false, false, true]);
});

test('a report names the five largest tools, and says when the prefix is too short to cache', async () => {
  const tools = toolsNamed('a', 'b', 'c', 'd', 'e', 'f').map((tool, at) => ({
    ...tool,
    description: 'word '.repeat(100 * at),
  }));
  const { send } = await chat();
  expect(warningCodes(await send([d.user('One')]))).toEqual(['prefix_too_short_to_cache']);
  const { report } = await send([d.user('One')], { request: { tools: d.tools(tools) } });
  expect(report.largest_tools.map(({ name }) => name)).toEqual(['f', 'e', 'd', 'c', 'b']);
  expect(report.warnings).toEqual([]);
});

test("assemble gives resolve's prefix, a cache key unless the caller has one, and a seed's digits", async () => {
  const { text, fingerprint } = await fw.ok('POST', '/v1/resolve', { surface: 'web' });
  const { body } = await assemble({
    select: { surface: 'web' },
    request: { model: 'gpt-4o', messages: [d.user('Hi')] },
  });
  expect(body.request.messages[0]).toEqual({ role: 'system', content: text });
  expect(body.request.prompt_cache_key).toBe(`foreword-${fingerprint.slice(0, 32)}`);
  const request = '{"seed":12345678901234567890,"prompt_cache_key":"mine","messages":[{"role":"user","content":"Hi"}]}';
  const reply = await fw.call('POST', '/v1/assemble', `{"format":"openai","request":${request}}`);
  expect(reply.text).toContain('"seed":12345678901234567890,"prompt_cache_key":"mine"');
});

test.each([
  [{ contxt: {} }, 'contxt'],
  [{ context: { mood: 'x' } }, 'context.mood'],
  [{ format: 'cohere' }, 'format'],
  [{ request: [] }, 'request'],
  [{ request: undefined }, 'request'],
  [{ request: { messages: [{ content: 'Hi' }] } }, 'request.messages.0.role'],
  [{ request: { messages: [d.user('Hi')], tools: [{}] } }, 'request.tools'],
  [{ request: { messages: [d.user('Hi')], model: 5 } }, 'request.model'],
  [{ surface: 'fax' }, 'fax'],
  [{ select: { timezone: 'Mars/Base' } }, 'Mars/Base'],
])('%j is refused by name', async (fields, name) => {
  expect((await assemble(fields)).body).toMatchObject({ status: 400, detail: expect.stringContaining(name) });
});

test('a request of nearly 20 MiB is assembled, and the longest history fits in storage', async () => {
  const { send, post, request } = await chat();
  const { texts } = await send([d.image('What is this?', 'QUJD'.repeat(5_200_000))]);
  expect(texts[0]).toContain('What is this?');
  const many = Array.from({ length: 50_000 }, () => d.user('Hi'));
  expect((await post(request(many))).status).toBe(200);
  expect((await post(request([...many, d.user('Hi')]))).status).toBe(413);
});

test('the oldest reports make way, and the list says how many', async () => {
  const { id, path, send } = await chat();
  await send([d.user('One')]);
  await fw.object(
    'SESSIONS',
    `root/${id}`,
    'query',
    "update documents set body = json_set(body, '$.report', 1000) where name glob 'last/*'",
  );
  await fw.object('SESSIONS', `root/${id}`, 'reset');
  await send([d.user('One')]);
  expect(await fw.ok('GET', `${path}/reports`)).toMatchObject({ reports: [{ id: 1001 }], discarded: 1 });
  for (let left = 49; left > 0; left--) await send([d.user('One')]);
  expect(await fw.object('SESSIONS', `root/${id}`, 'query', 'select id from requests order by id limit 2')).toEqual([
    // The first row stays for its turn block.
    { id: 1 },
    { id: 1001 },
  ]);
});

test('a busy session finds the blocks of a branch that it left long ago', async () => {
  const { send } = await chat();
  const first = await send([d.user('One')], { context: { state: 'first' } });
  for (const words of 'abcde') await send([d.user(words)]);
  const later = await send([d.user('Two')], { context: { state: 'later' } });
  await send([d.user('f')]);
  expect((await send(exchange(d, 'One', 'More'))).history[0]).toEqual(first.history[0]);
  expect((await send(exchange(d, 'Two', 'More'))).history[0]).toEqual(later.history[0]);
});

test('every request of the recorded airline conversations extends the one before', async (context) => {
  needSharedData(context);
  await fw.save('project/airline', { blocks: { brief: readShared('policies/airline.md') } });
  const tools = JSON.parse(readShared('tools/airline.json'));
  for (const line of readShared('conversations/airline.jsonl').trim().split('\n').slice(0, 6)) {
    const { messages } = JSON.parse(line);
    const { send } = await chat({ project: 'airline', surface: 'chat:telegram' });
    let before;
    for (const [at, { role }] of messages.entries()) {
      if (role !== 'assistant') continue;
      const sent = await send(messages.slice(0, at), { request: { tools } });
      expect(sent.cache.reason).toBe(before ? null : 'first_request');
      expect(unmarked(sent.history).slice(0, before?.length ?? 0)).toEqual(before ?? []);
      expect(sent.report.warnings).toEqual([]);
      before = sent.history;
      await fw.advance(61_000);
    }
  }
});

test('a request that undoes a trim is not blamed for a changed message', async () => {
  const { send } = await chat({ window: 5000 });
  const history = exchange(d, 'word '.repeat(5000), 'Two');
  await send(history, { overflow: 'trim' });
  expect((await send(history)).cache).toMatchObject({ at: 0, detail: expect.stringContaining('was trimmed') });
});
