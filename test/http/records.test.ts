import { beforeAll, describe, expect, test } from 'vitest';
import { ADMIN_KEY } from '../support/foreword.ts';
import { CALLS, FORMATS } from '../support/gateway.ts';
import { callTool, chunksOf, gate, MODELS, setUpHosted, userMessage } from '../support/hosted.ts';
import { PROVIDER_KEYS } from '../support/mock-model.ts';

const hosted = setUpHosted();
const DAY_MS = 86_400_000;
const call = (...args) => hosted.foreword.call(...args);
const ok = (...args) => hosted.foreword.ok(...args);

let projects = 0;
async function recordedProject(settings = { days: 7 }) {
  const project = `p${++projects}`;
  await hosted.foreword.save(`project/${project}`, { blocks: { brief: 'Refunds take five days.' } });
  await ok('PUT', `/v1/projects/${project}/recording`, settings);
  return project;
}

async function send(project, text, { format = 'openai', stream = false, fields = {}, headers = {}, key } = {}) {
  const { path, body } = CALLS[format];
  const options = { key, headers: { 'x-foreword-project': project, ...headers } };
  return (await call('POST', path(stream), { ...body(stream, text), ...fields }, options)).headers.get(
    'x-foreword-turn',
  );
}

const read = (id, options?) => ok('GET', `/v1/turns/${id}`, undefined, options);
const statusOf = async (id, key?) => (await call('GET', `/v1/turns/${id}`, undefined, { key })).status;
const find = async (project, query = '', options?) =>
  (await ok('GET', `/v1/turns?project=${project}&${query}`, undefined, options)).turns;
const saidIn = async (...args) => (await find(...args)).map(({ said }) => said);
const stored = async (...args) => (await read(await send(...args))).id;
const usageOf = async (project) => (await ok('GET', `/v1/usage?project=${project}&group_by=revision`)).totals;

/** Runs a query in the shard that holds a record. */
function inShard(id, action, sql?) {
  const [, time, digest, lane, lanes] = /^turn_(.{9})(.{16})(.)(.)/.exec(id);
  const day = Math.floor(Number.parseInt(time, 36) / DAY_MS);
  const name = [digest, day, Number.parseInt(lane, 16), Number.parseInt(lanes, 16) + 1].join('/');
  return hosted.foreword.object('RECORD_SHARDS', name, action, sql);
}
const wordsLeft = async (id, word) =>
  (
    await inShard(
      id,
      'query',
      `select 1 from pieces where instr(body, '${word}') union all select 1 from turns where instr(summary, '${word}')
        union all select 1 from turn_terms_data where instr(block, cast('${word.slice(2, 7)}' as blob))`,
    )
  ).length;

test('nothing is recorded until a project asks, or after it stops', async () => {
  await hosted.foreword.save('project/quiet');
  expect(await send('quiet', 'Hi')).toBeNull();
  expect(await ok('GET', '/v1/projects/quiet/recording')).toEqual({ days: null, sample: 0 });
  expect(await ok('PUT', '/v1/projects/quiet/recording', { days: 3 })).toEqual({ days: 3, sample: 1 });
  const id = await stored('quiet', 'Kept');
  await ok('DELETE', '/v1/projects/quiet/recording');
  expect(await send('quiet', 'Hi')).toBeNull();
  expect(await saidIn('quiet')).toEqual(['Kept']);
  await ok('DELETE', '/v1/projects/quiet/recording?erase=true');
  expect([await find('quiet'), await statusOf(id)]).toEqual([[], 404]);
  const { entries } = await ok('GET', '/v1/audit?action=recording&project=quiet');
  expect(entries.map(({ action }) => action)).toEqual(['recording.stop', 'recording.stop', 'recording.save']);
  for (const wrong of [{}, { days: 0 }, { days: 366 }, { days: 1, sample: 2 }])
    expect((await call('PUT', '/v1/projects/quiet/recording', wrong)).status).toBe(400);
  expect((await call('PUT', '/v1/projects/misspelt/recording', { days: 1 })).status).toBe(404);
});

test('a sample records about its share, over several objects', async () => {
  const project = await recordedProject({ days: 1, sample: 0.5 });
  const ids = (await Promise.all(Array.from({ length: 80 }, (_, at) => send(project, `Hi ${at}`)))).filter(Boolean);
  expect(ids.length).toBeGreaterThan(15);
  expect(ids.length).toBeLessThan(65);
  await expect.poll(() => find(project)).toHaveLength(ids.length);
  expect(new Set(ids.map((id) => id[30])).size).toBeGreaterThan(1);
  const paged = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await ok('GET', `/v1/turns?project=${project}&limit=7&cursor=${cursor}`);
    paged.push(...page.turns);
    cursor = page.next_cursor;
  }
  expect(paged.map(({ id }) => id).sort()).toEqual(ids.sort());
  const times = paged.map(({ created_at }) => created_at);
  expect(times).toEqual(times.toSorted().reverse());
});

describe('a gateway call', () => {
  let project;
  beforeAll(async () => {
    project = await recordedProject();
  });

  test.each(FORMATS.flatMap((format) => [true, false].map((stream) => [format, stream])))(
    'in %s (stream: %s) has the very body that the provider got, and its whole answer',
    async (format, stream) => {
      hosted.model.script({
        text: 'It takes five days.',
        toolCalls: [{ name: 'track', args: { order: 'Å-1' } }],
        usage: { cached: 40 },
      });
      const turn = await read(await send(project, 'Where is my refund?', { format, stream }));
      expect(JSON.stringify(turn.request)).toBe(JSON.stringify(hosted.model.requests[0].body));
      expect(turn).toMatchObject({
        ...{ source: 'gateway', project, format, provider: format, status: 200, owner: 'root', previous: null },
        ...{ said: 'Where is my refund?', answer: 'It takes five days.' },
        usage: { input_tokens: 100, cached_tokens: 40, output_tokens: 10, estimated: false, cost: expect.any(Number) },
        first_token_ms: expect.any(Number),
        tool_calls: [{ name: 'track', arguments: { order: 'Å-1' }, result: null }],
        report: { fingerprint: expect.any(String) },
      });
      expect(turn.error).toBeUndefined();
      expect(JSON.stringify(turn.reply)).toContain('It takes five days.');
      const { start, end } = turn.prompt.sections
        .flatMap(({ spans = [] }) => spans)
        .find(({ layer }) => layer === `project/${project}`);
      expect(turn.prompt.text.slice(start, end)).toContain('Refunds take five days.');
    },
  );

  test.each([{}, { 'x-foreword-session': 'tools' }])(
    'gets its tool results from the next request (%o)',
    async (headers) => {
      hosted.model.script({ toolCalls: [{ id: 'call_a', name: 'track', args: { order: 7 } }] }, 'On its way.');
      const first = await stored(project, 'Track order 7', { headers });
      const messages = [
        { role: 'user', content: 'Track order 7' },
        {
          role: 'assistant',
          tool_calls: [{ id: 'call_a', type: 'function', function: { name: 'track', arguments: '{"order":7}' } }],
        },
        { role: 'tool', tool_call_id: 'call_a', content: 'In Oslo' },
      ];
      await stored(project, 'Something else');
      const second = await read(await send(project, '', { headers, fields: { messages } }));
      const calls = [{ id: 'call_a', name: 'track', arguments: { order: 7 }, result: 'In Oslo' }];
      expect(second).toMatchObject({ previous: first, tool_calls: calls, said: 'Track order 7' });
      expect((await read(first)).tool_calls).toEqual(calls);
    },
  );

  test('has the report that the same request gets when it is counted at once', async () => {
    const tools = [
      { type: 'function', function: { name: 'track', description: 'Finds a parcel', parameters: { type: 'object' } } },
    ];
    const messages = ['One', 'Two', 'And three, at some length'].map((content, at) => ({
      role: at % 2 ? 'assistant' : 'user',
      content,
    }));
    const { report, request } = await read(await send(project, '', { fields: { messages, tools } }));
    const counted = await ok('POST', '/v1/assemble', {
      format: 'openai',
      request: { model: 'gpt-4o', messages, tools },
      select: { project },
    });
    const { created_at: _, target: __, ...rest } = report;
    expect(counted.report).toMatchObject(rest);
    expect(request.prompt_cache_key).toBe(counted.request.prompt_cache_key);
  });

  test('keeps no credential', async () => {
    const key = await hosted.foreword.newKey({});
    hosted.model.script(`Your key is ${PROVIDER_KEYS.openai}`);
    const tools = [
      {
        type: 'mcp',
        server_label: 'crm',
        server_url: 'https://crm.example/mcp?api_key=crm-query-secret',
        authorization: 'crm-oauth-token',
        headers: { 'x-key': 'crm-header-secret' },
      },
    ];
    const id = await send(project, `Is ${key} mine? Or ${ADMIN_KEY}, or ${PROVIDER_KEYS.gemini}?`, {
      format: 'openai-responses',
      stream: true,
      fields: { tools },
      key,
    });
    const all = JSON.stringify([
      await read(id),
      await find(project),
      await inShard(id, 'query', 'select body from pieces'),
    ]);
    for (const secret of [
      key,
      PROVIDER_KEYS.openai,
      'crm-oauth-token',
      'crm-header-secret',
      'crm-query-secret',
      ADMIN_KEY,
      PROVIDER_KEYS.gemini,
    ])
      expect(all).not.toContain(secret);
    expect(all).toContain('Is [redacted] mine?');
  });

  test('that fails or breaks off is recorded with what came', async () => {
    hosted.model.script(
      { status: 400, body: { error: { message: 'Bad temperature' } } },
      { text: 'One two', breaks: 'end' },
    );
    expect(await read(await send(project, 'Hi'))).toMatchObject({
      status: 400,
      reply: { error: { message: 'Bad temperature' } },
      usage: null,
    });
    expect(await read(await send(project, 'Hi', { stream: true }))).toMatchObject({
      answer: 'One ',
      error: expect.stringContaining('broke off'),
      usage: { estimated: true },
    });
  });

  test("keeps a long seed's digits, and the answer of a target that failed before a fallback", async () => {
    await ok('PUT', '/v1/models/either', { targets: ['openai:gpt-4o', 'openai:gpt-4o-mini'] });
    hosted.model.script({ status: 500, body: { error: { message: 'On fire' } } });
    const body = '{"model":"either","seed":12345678901234567890,"messages":[{"role":"user","content":"Seeded"}]}';
    await call('POST', CALLS.openai.path(), body, { headers: { 'x-foreword-project': project } });
    await expect.poll(() => find(project, 'search=seeded')).toHaveLength(2);
    const [failed] = await find(project, 'search=seeded&model=gpt-4o');
    const { text, body: turn } = await call('GET', `/v1/turns/${failed.id}`);
    expect(turn).toMatchObject({ status: 500, reply: { error: { message: 'On fire' } } });
    expect(text).toContain('"seed":12345678901234567890');
  });

  test('that is too long to record is answered, and counted', async () => {
    const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${'A'.repeat(10_100_000)}` } };
    expect(await send(project, '', { fields: { messages: [{ role: 'user', content: [image] }] } })).toBeNull();
    expect(hosted.model.requests).toHaveLength(1);
    await expect.poll(() => usageOf(project)).toMatchObject({ unrecorded_requests: 1 });
  });
});

test('a record that its object refuses is counted', async () => {
  const project = await recordedProject({ days: 1, shards: 1 });
  await inShard(
    await stored(project, 'One'),
    'query',
    "create trigger full before insert on turns begin select raise(abort, 'full'); end",
  );
  expect(await send(project, 'Two')).toMatch(/^turn_/);
  await expect.poll(() => usageOf(project)).toMatchObject({ requests: 2, unrecorded_requests: 1 });
});

test('requests that are handed back are recorded, with no reply', async () => {
  const project = await recordedProject();
  const turn = {
    format: 'anthropic',
    request: CALLS.anthropic.body(false, 'Hello'),
    context: { recall: [{ id: 'r', text: 'Likes tea' }] },
  };
  await ok('PUT', '/v1/sessions/back', { project });
  for (const [path, body] of [
    ['/v1/assemble', { ...turn, select: { project } }],
    ['/v1/sessions/back/turns', turn],
  ]) {
    const reply = await call('POST', path, body);
    expect(reply.headers.get('x-foreword-turn')).toBe(reply.body.turn);
    expect(await read(reply.body.turn)).toMatchObject({
      source: 'assembled',
      request: reply.body.request,
      report: reply.body.report,
      reply: null,
      said: 'Hello',
    });
  }
});

test.each(MODELS)('a hosted turn on %s is one entry, and each of its calls can be read', async (model) => {
  const project = await recordedProject();
  const session = await hosted.open({ project, model, memory: 'tools', user: 'ada' });
  hosted.model.script(callTool('memory_search', { query: 'tea' }), 'Nothing on tea.');
  const { body, headers } = await session.say('Do I like tea?');
  expect(headers.get('x-foreword-turn')).toBe(body.turn);
  await expect.poll(async () => (await read(body.turn)).answer).toBe('Nothing on tea.');
  const turn = await read(body.turn);
  expect(turn).toMatchObject({
    source: 'hosted',
    session: session.id,
    user: 'ada',
    previous: `${body.turn}.1`,
    request: hosted.model.requests[1].body,
  });
  expect(turn.tool_calls).toEqual([
    { id: expect.any(String), name: 'memory_search', arguments: { query: 'tea' }, result: expect.any(String) },
  ]);
  expect((await read(turn.previous)).request).toEqual(hosted.model.requests[0].body);
  expect(await find(project, 'search=tea')).toHaveLength(1);

  const streamed = await session.chat([userMessage('m2', 'And coffee?')]);
  const id = streamed.headers.get('x-foreword-turn');
  expect(chunksOf(streamed.text).at(-1).messageMetadata.turn).toBe(id);
  expect(await read(id)).toMatchObject({ said: 'And coffee?', previous: body.turn });
});

test('a hosted turn that fails names its record too', async () => {
  const session = await hosted.open({ project: await recordedProject() });
  hosted.model.script({ status: 400 });
  const { status, headers } = await session.say('Hi');
  expect([status, (await read(headers.get('x-foreword-turn'))).status]).toEqual([502, 400]);
});

test('each filter finds its turns, and a search only what was said in that turn', async () => {
  const project = await recordedProject();
  hosted.model.script('Parcels leave on Fridays.', '東京に発送します', 'It is not in stock.');
  const first = await read(
    await send(project, 'When do PayPal orders ship?', { headers: { 'x-foreword-session': 'find' } }),
  );
  await ok('PUT', `/v1/projects/${project}/users/ada`, { aliases: ['telegram:5'] });
  await stored(project, 'Und nach München?', { format: 'anthropic', headers: { 'x-foreword-user': 'telegram:5' } });
  const { revision } = await hosted.foreword.save(`project/${project}`, { blocks: { brief: 'New.' } });
  const messages = [
    { role: 'user', content: 'An earlier zebra' },
    { role: 'assistant', content: 'Yes' },
    { role: 'user', content: 'The lamp?' },
  ];
  const last = await read(await send(project, '', { fields: { messages }, headers: { 'x-odd': '1' } }));
  const [one, two, three] = ['When do PayPal orders ship?', 'Und nach München?', 'The lamp?'];
  const expected = {
    '': [three, two, one],
    'search=PARCEL friday': [one],
    'search=paypal shipping': [one],
    'search=munchen': [two],
    'search=東京': [two],
    'search=not': [three],
    'search=zebra': [],
    'search=refunds': [],
    'search=lamp" OR "ship': [],
    'search=*': [],
    'session=find': [one],
    'user=ada': [two],
    'model=claude-sonnet-4-5': [two],
    'model=openai:gpt-4o&search=lamp': [three],
    'warning=header_dropped': [three],
    [`revision=${revision}`]: [three],
    [`since=${last.created_at}`]: [three],
    [`until=${last.created_at}`]: [two, one],
    [`until=${first.created_at}`]: [],
  };
  for (const [query, said] of Object.entries(expected))
    expect([query, await saidIn(project, query)]).toEqual([query, said]);
});

test('whoever had a turn may score it, and usage counts each turn once', async () => {
  const project = await recordedProject();
  const chat = await hosted.foreword.newKey({ name: 'site', role: 'chat', defaults: { project } });
  const other = await hosted.foreword.newKey({ name: 'other', role: 'chat', defaults: { project } });
  const score = async (id, body, key?) => (await call('POST', `/v1/turns/${id}/feedback`, body, { key })).status;
  const id = await send(project, 'Bad', { key: chat });
  expect([await score(id, { score: 1 }, chat), await score(id, { score: -1, comment: 'Wrong' }, chat)]).toEqual([
    200, 200,
  ]);
  expect([
    await score(id, { score: 1 }, other),
    await score(id, { score: 0 }),
    await score(id, { score: 1 }, null),
  ]).toEqual([404, 400, 401]);

  const [mine, theirs] = [await hosted.open({ project }), await hosted.open({ project })];
  const tokenOf = async (session) => (await session.call('POST', '/tokens', {})).body.token;
  const token = await tokenOf(mine);
  const { turn } = (await hosted.session(mine.id, { key: token }).say('Good')).body;
  expect([await score(turn, { score: -1 }, await tokenOf(theirs)), await score(turn, { score: 1 }, token)]).toEqual([
    404, 200,
  ]);
  expect((await mine.read('/messages')).messages.at(-1)).toMatchObject({ turn, score: 1 });
  expect([await statusOf(turn, token), await statusOf(id, chat)]).toEqual([401, 403]);

  expect(await find(project, 'feedback=negative')).toMatchObject([{ id, feedback: { score: -1, comment: 'Wrong' } }]);
  expect(await saidIn(project, 'feedback=positive')).toEqual(['Good']);
  await expect.poll(() => usageOf(project)).toMatchObject({ requests: 2, positive_feedback: 1, negative_feedback: 1 });
});

test('each key reads only the records within its owner, projects and tenant', async () => {
  const [project, elsewhere] = [await recordedProject(), await recordedProject()];
  const keyWith = (fields) => hosted.foreword.newKey({ projects: [project], ...fields });
  const keys = {
    app: await keyWith({ name: 'app' }),
    acme: await keyWith({ name: 'app', tenant: 'acme' }),
    globex: await keyWith({ name: 'app', tenant: 'globex' }),
    stranger: await keyWith({ name: 'stranger' }),
    editor: await keyWith({ role: 'editor' }),
    operator: await keyWith({ role: 'operator', tenant: 'acme' }),
    otherTeam: await keyWith({ role: 'editor', projects: [elsewhere] }),
    tenantEditor: await keyWith({ role: 'editor', tenant: 'acme' }),
    viewer: await keyWith({ role: 'viewer' }),
    chat: await keyWith({ name: 'app', role: 'chat', defaults: { project } }),
  };
  const ids = {};
  for (const name of ['app', 'acme', 'globex']) ids[name] = await stored(project, name, { key: keys[name] });
  const seen = {};
  for (const [name, key] of Object.entries(keys)) {
    const listed = (await call('GET', `/v1/turns?project=${project}`, undefined, { key })).body.turns?.map(
      ({ said }) => said,
    );
    for (const [said, id] of Object.entries(ids)) {
      for (const path of [id, `${id}/case`])
        expect([name, said, (await statusOf(path, key)) === 200]).toEqual([
          name,
          said,
          listed?.includes(said) ?? false,
        ]);
    }
    seen[name] = listed;
  }
  expect(seen).toEqual({
    app: ['app'],
    acme: ['acme'],
    globex: ['globex'],
    stranger: [],
    editor: ['globex', 'acme', 'app'],
    operator: ['acme'],
  });
  expect((await call('GET', `/v1/turns?project=${project}&owner=app`, undefined, { key: keys.stranger })).status).toBe(
    403,
  );
});

test('ten times the turns in a conversation take at most twelve times the space', async () => {
  async function bytesOf(turns) {
    const project = await recordedProject();
    await ok('PUT', `/v1/sessions/${project}`, { project });
    const messages = [];
    let id;
    for (let at = 0; at < turns; at++) {
      messages.push({ role: 'user', content: `Question ${at}. ${'word '.repeat(60)}` });
      const request = { model: 'claude-sonnet-4-5', max_tokens: 100, messages };
      id = (await ok('POST', `/v1/sessions/${project}/turns`, { format: 'anthropic', request })).turn;
      messages.push({ role: 'assistant', content: `Answer ${at}. ${'word '.repeat(200)}` });
    }
    expect((await read(id)).request.messages).toHaveLength(2 * turns - 1);
    return (await inShard(id, 'query', 'select sum(length(body)) as bytes from pieces'))[0].bytes;
  }
  expect((await bytesOf(100)) / (await bytesOf(10))).toBeLessThan(12);
});

describe('a record goes', () => {
  test.each([
    ['session', { 'x-foreword-session': 'gone' }, () => '/v1/sessions/gone'],
    [
      "session's user",
      { 'x-foreword-session': 'hers', 'x-foreword-user': 'ada' },
      (project) => `/v1/projects/${project}/users/ada`,
    ],
    ['user', { 'x-foreword-user': 'ada' }, (project) => `/v1/projects/${project}/users/ada`],
  ])('with its %s, also one whose reply is still coming', async (_, headers, path) => {
    const project = await recordedProject({ days: 7, shards: 1 });
    const kept = await stored(project, 'Harmless', { headers: { 'x-foreword-user': 'bob' } });
    const id = await stored(project, 'My xylophone', { headers });
    expect(await wordsLeft(id, 'xylophone')).toBeGreaterThan(2);
    const { opened, open } = gate();
    hosted.model.script({ wait: opened });
    const late = send(project, 'My other xylophone', { headers });
    await expect.poll(() => hosted.model.requests).toHaveLength(3);
    await ok('DELETE', path(project));
    open();
    expect([await statusOf(await late), await statusOf(id), await statusOf(kept)]).toEqual([404, 404, 200]);
    expect([await wordsLeft(id, 'xylophone'), await find(project, 'search=xylophone')]).toEqual([0, []]);
    expect((await read(await send(project, 'Back again', { headers }))).said).toBe('Back again');
  });

  test("into its user's export", async () => {
    const project = await recordedProject();
    const id = await stored(project, 'Mine', { headers: { 'x-foreword-user': 'ada' } });
    await stored(project, 'Not mine', { headers: { 'x-foreword-user': 'ada', 'x-foreword-tenant': 'acme' } });
    const { recorded_turns } = await ok('GET', `/v1/projects/${project}/users/ada/export`);
    expect(recorded_turns).toMatchObject([{ id, said: 'Mine', answer: 'Hello from the mock.' }]);
  });

  test('when its days are up, also if they were shortened, and its object is then emptied', async () => {
    const project = await recordedProject({ days: 30 });
    const old = await stored(project, 'Old', { headers: { 'x-foreword-session': 'days' } });
    await hosted.foreword.advance(DAY_MS);
    expect((await read(await send(project, 'New', { headers: { 'x-foreword-session': 'days' } }))).previous).toBe(old);
    await hosted.foreword.advance(1.5 * DAY_MS);
    expect(await saidIn(project)).toEqual(['New', 'Old']);
    await ok('PUT', `/v1/projects/${project}/recording`, { days: 2 });
    expect([await saidIn(project), await statusOf(old)]).toEqual([['New'], 404]);
    await hosted.foreword.advance(DAY_MS);
    await inShard(old, 'ring');
    expect(await inShard(old, 'query', "select name from sqlite_master where name not glob '_*'")).toEqual([]);
  });
});
