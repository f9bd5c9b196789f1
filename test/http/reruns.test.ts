import { beforeAll, expect, test } from 'vitest';
import { CALLS, FORMATS } from '../support/gateway.ts';
import { callTool, gate, lastMessage, setUpHosted } from '../support/hosted.ts';

const hosted = setUpHosted();
const ok = (...args) => hosted.foreword.ok(...args);
const OLD = 'Refunds take five days.';
const NEW = 'Refunds take $& two days.';
const draft = { 'project/shop': { blocks: { brief: NEW } } };

let first;
beforeAll(async () => {
  first = (await hosted.foreword.save('project/shop', { blocks: { brief: OLD } })).revision;
  await ok('PUT', '/v1/projects/shop/recording', { days: 7 });
});

async function record(format, text, { fields = {}, headers = {}, key = undefined } = {}) {
  const { path, body } = CALLS[format];
  const options = { key, headers: { 'x-foreword-project': 'shop', ...headers } };
  const id = (await hosted.foreword.call('POST', path(true), { ...body(true, text), ...fields }, options)).headers.get(
    'x-foreword-turn',
  );
  return ok('GET', `/v1/turns/${id}`);
}

async function rerun(turns, more = {}) {
  const { id } = await ok('POST', '/v1/reruns', { turns: { project: 'shop', ...turns }, draft, ...more });
  await expect.poll(async () => (await ok('GET', `/v1/reruns/${id}`)).status).toBe('done');
  return ok('GET', `/v1/reruns/${id}`);
}

test.each(FORMATS)('a rerun in %s sends the recorded request with only its prefix changed', async (format) => {
  hosted.model.script('Five days.', { text: 'Two days.', usage: { input: 90, output: 4 } });
  const headers = { 'x-foreword-session': format };
  const turn = await record(format, 'How long?', {
    headers,
    fields: { foreword: { context: { state: 'Order 7 is late' } } },
  });
  const done = await rerun({ session: format });
  const { stream: _, stream_options: __, ...before } = turn.request;
  const { store: ___, ...after } = hosted.model.requests[1].body;
  expect(after).toEqual(JSON.parse(JSON.stringify(before).replace(OLD, () => NEW)));
  expect(done).toMatchObject({ draft: true, total: 1, done: 1, errors: 0, tokens: 94 });
  expect(done.results).toMatchObject([
    { turn: turn.id, said: 'How long?', old: { text: 'Five days.' }, new: { text: 'Two days.' }, warnings: [] },
  ]);
  expect(done.totals).toMatchObject({
    old: { input_tokens: 100, output_tokens: 10 },
    new: { input_tokens: 90, output_tokens: 4 },
  });
  expect(done.totals.new.cost).toBeLessThan(done.totals.old.cost);
  expect(await ok('GET', `/v1/turns?project=shop&session=${format}`)).toMatchObject({ turns: { length: 1 } });
});

test('no tool runs, neither ours nor one that the provider would run', async () => {
  const tools = [
    { type: 'mcp', server_label: 'crm' },
    { type: 'function', name: 'track', parameters: { type: 'object' } },
  ];
  await record('openai-responses', 'Cancel the kettle', { fields: { tools } });
  hosted.model.script(callTool('track', { order: 7 }));
  const [result] = (await rerun({ search: 'kettle' })).results;
  expect(hosted.model.requests).toHaveLength(2);
  expect(hosted.model.requests[1].body.tools).toEqual([tools[1]]);
  expect(result).toMatchObject({
    new: { tool_calls: [{ name: 'track', arguments: { order: 7 } }] },
    warnings: [{ code: 'tools_removed' }],
  });
});

test("a hosted turn takes the draft's settings, and its model in another format", async () => {
  const config = { model: 'openai:gpt-4o', temperature: 0.9 };
  await hosted.foreword.save('project/desk', { config });
  await ok('PUT', '/v1/projects/desk/recording', { days: 1 });
  await ok(
    'GET',
    `/v1/turns/${(await (await hosted.open({ project: 'desk', model: undefined })).say('Hello there')).body.turn}`,
  );
  const against = (changed) => rerun({ project: 'desk' }, { draft: { 'project/desk': { config: changed } } });
  await against({ ...config, temperature: 0.1 });
  expect(hosted.model.requests[1].body.temperature).toBe(0.1);
  const [result] = (await against({ model: 'anthropic:claude-sonnet-4-5' })).results;
  expect(result).toMatchObject({
    new: { model: 'anthropic:claude-sonnet-4-5' },
    warnings: [{ code: 'request_rebuilt' }],
  });
  expect(JSON.stringify(hosted.model.requests[2].body.messages)).toContain('Hello there');
});

test("the judge's preference follows the answer, whichever came first, and is labelled as a model's", async () => {
  for (let at = 0; at < 8; at++) await record('openai', `Judged ${at}`);
  const judge = (request) =>
    JSON.stringify({
      reason: 'It is right.',
      better: /name="first">\nBetter/.test(lastMessage(request)) ? 'first' : 'second',
    });
  hosted.model.always((request) => (request.model === 'judge' ? judge(request) : 'Better'));
  const { results, tokens } = await rerun(
    { search: 'judged' },
    { judge_model: 'openai:judge', revision: first, draft: undefined },
  );
  const preference = { prefers: 'new', reason: 'It is right.', model: 'openai:judge', model_labelled: true };
  expect(results.map((result) => result.preference)).toEqual(Array(8).fill(preference));
  expect(tokens).toBe(16 * 110);
});

test('a rerun stops at its token limit, shows progress, can be cancelled, and forgets an erased turn', async () => {
  for (const id of ['a', 'b', 'c']) await record('openai', `Limited ${id}`, { headers: { 'x-foreword-session': id } });
  hosted.model.script({ text: 'Half an answer', breaks: 'error' });
  await record('openai', 'Limited, and broken off');
  const limited = await rerun({ search: 'limited' }, { token_limit: 150, concurrency: 1 });
  expect(limited.results.map(({ error }) => error)).toEqual([
    undefined,
    undefined,
    expect.stringContaining('token_limit of 150'),
  ]);
  await ok('DELETE', '/v1/sessions/c');
  expect((await ok('GET', `/v1/reruns/${limited.id}`)).results.map(({ said }) => said)).toEqual([
    'Limited b',
    'Limited a',
  ]);

  const { opened, open } = gate();
  hosted.model.script('Quick', { wait: opened });
  const { id } = await ok('POST', '/v1/reruns', { turns: { project: 'shop', search: 'limited' }, concurrency: 1 });
  await expect.poll(() => ok('GET', `/v1/reruns/${id}`)).toMatchObject({ status: 'running', done: 1, total: 2 });
  expect(await ok('POST', `/v1/reruns/${id}/cancel`)).toMatchObject({
    status: 'done',
    cancelled: true,
    results: { length: 1 },
  });
  open();

  const statusFor = async (fields, ...args) =>
    (await hosted.foreword.call(...args, { key: await hosted.foreword.newKey(fields) })).status;
  expect(await statusFor({ role: 'editor', projects: ['desk'] }, 'GET', `/v1/reruns/${id}`, undefined)).toBe(404);
  expect(
    await statusFor({ role: 'editor', projects: ['desk'] }, 'POST', '/v1/reruns', { turns: { project: 'shop' } }),
  ).toBe(403);
  expect(await statusFor({ role: 'viewer' }, 'GET', `/v1/reruns/${id}`, undefined)).toBe(403);
  expect(
    (await hosted.foreword.call('POST', '/v1/reruns', { turns: { project: 'shop', search: 'unsaid' } })).status,
  ).toBe(400);
});

test("a turn's case holds what the caller sent, says what it lacks, and runs in a suite", async () => {
  const key = await hosted.foreword.newKey({ system_messages: 'append' });
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const fields = {
    system: 'Answer in Danish.',
    tools: [{ name: 'track', description: 'Finds a parcel', input_schema: { type: 'object' } }],
    messages: [
      { role: 'user', content: [{ type: 'text', text: 'Where is\nthis?' }, image] },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_1', name: 'track', input: { order: 7 } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_1', content: 'In Oslo' }] },
    ],
    foreword: { context: { recall: [{ id: 'faq', text: 'Oslo is near.' }] } },
  };
  const { id } = await record('anthropic', '', { fields, key, headers: { 'x-foreword-user': 'ada' } });
  const made = await ok('GET', `/v1/turns/${id}/case`);
  expect(made.case).toEqual({
    name: 'Where is this?',
    select: { project: 'shop' },
    messages: [
      { role: 'system', content: 'Answer in Danish.' },
      { role: 'user', content: 'Where is\nthis?' },
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id: 'toolu_1', function: { name: 'track', arguments: '{"order":7}' } }],
      },
      { role: 'tool', tool_call_id: 'toolu_1', content: 'In Oslo' },
    ],
    tools: [{ name: 'track', description: 'Finds a parcel', parameters: { type: 'object' } }],
    context: fields.foreword.context,
  });
  expect(made.warnings).toEqual([{ code: 'case_incomplete', detail: expect.stringContaining('image') }]);
  await ok('PUT', '/v1/evals/found', {
    model: 'openai:gpt-4o',
    cases: [{ ...made.case, assert: [{ type: 'contains', value: 'mock' }] }],
  });
  expect((await ok('POST', '/v1/evals/found/runs', {})).passed).toBe(true);
  const sent = JSON.stringify(hosted.model.requests.at(-1).body);
  for (const text of ['<app-instructions>', 'Answer in Danish.', 'Oslo is near.', OLD]) expect(sent).toContain(text);
});
