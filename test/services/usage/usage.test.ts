import { expect, it } from 'vitest';
import { findModel } from '../../../src/core/models/catalogue.ts';
import { usagePageSchema } from '../../../src/schemas/usage.ts';
import { FORMATS, setUpGateway } from '../../support/gateway.ts';

const gateway = setUpGateway();
const usage = { input: 1000, cached: 600, cacheWritten: 0, output: 50 };

const newKey = (fields = {}) => gateway.foreword.ok('POST', '/v1/keys', { name: 'app', role: 'caller', ...fields });
const read = (query, options?) => gateway.foreword.ok('GET', `/v1/usage?${query}`, undefined, options);
const ask = gateway.read;
const ring = (id) => gateway.foreword.object('METERS', id, 'ring');

/** The key's usage, once D1 has that many of its requests. */
async function settled(id, requests) {
  const current = () => ring(id).then(() => read(`key=${id}`));
  await expect.poll(async () => (await current()).totals.requests).toBe(requests);
  return current();
}

it.each(FORMATS)("counts the provider's own tokens in the %s format, streamed or not", async (format) => {
  const { id, key } = await newKey();
  gateway.model.always({ usage });
  for (const stream of [false, true]) await ask(format, { key, stream });
  const page = usagePageSchema.parse(await settled(id, 2));
  const { prices } = findModel(gateway.model.last().model);
  expect(page.usage).toEqual([
    {
      day: page.to,
      key: id,
      project: 'support',
      model: gateway.model.last().model,
      revision: 1,
      requests: 2,
      input_tokens: 2000,
      cached_tokens: 1200,
      cache_write_tokens: 0,
      output_tokens: 100,
      cache_share: 0.6,
      cost: expect.closeTo((800 * prices.input + 1200 * prices.cacheRead + 100 * prices.output) / 1e6, 8),
      unpriced_requests: 0,
      estimated_requests: 0,
      positive_feedback: 0,
      negative_feedback: 0,
      unrecorded_requests: 0,
    },
  ]);
});

it('writes to D1 by itself, in far fewer writes than there were requests', async () => {
  const { id, key } = await newKey();
  await gateway.foreword.operations();
  await Promise.all(Array.from({ length: 40 }, () => ask('openai', { key })));
  await expect.poll(async () => (await read(`key=${id}`)).totals).toMatchObject({ requests: 40, input_tokens: 4000 });
  const writes = (await gateway.foreword.operations()).filter((line) => line.includes('insert into "usage"'));
  expect(writes.length).toBeGreaterThan(0);
  expect(writes.length).toBeLessThan(20);
});

it('prices cache writes, marks what it cannot price, and does not count a refusal', async () => {
  const { id, key } = await newKey();
  gateway.model.script({ status: 500 }, { usage: { input: 1000, cacheWritten: 1000, output: 0 } });
  await ask('anthropic', { key });
  await ask('anthropic', { key });
  await ask('openai', { key, fields: { model: 'home-made' } });
  const { totals } = await settled(id, 2);
  expect(totals.cost).toBeCloseTo(findModel('claude-sonnet-4-5').prices.cacheWrite / 1000, 8);
  expect(totals).toMatchObject({ cache_write_tokens: 1000, unpriced_requests: 1 });
});

it('finds the counts at the end of a reply that is too long to hold', async () => {
  const { id, key } = await newKey();
  gateway.model.always({ chunks: ['"usage": {"input_tokens": 1} '.repeat(60_000)], usage });
  await ask('openai', { key });
  await ask('openai-responses', { key, stream: true });
  const expected = { input_tokens: 2000, cached_tokens: 1200, output_tokens: 100, estimated_requests: 0 };
  expect((await settled(id, 2)).totals).toMatchObject(expected);
});

it('estimates a stream that its client abandons, so that hanging up is not free', async () => {
  const { id, key } = await newKey();
  gateway.model.script({ drips: true });
  const caller = new AbortController();
  const response = await gateway.send('openai', { key, stream: true, signal: caller.signal });
  await response.body.getReader().read();
  caller.abort();
  const { totals } = await settled(id, 1);
  expect(totals.estimated_requests).toBe(1);
  expect(totals.input_tokens).toBeGreaterThan(300);
});

it('loses nothing and repeats nothing when D1 is down and the process is killed', async () => {
  const { id, key } = await newKey({ daily_tokens: 1e6 });
  await ask('openai', { key });
  await settled(id, 1);
  await gateway.foreword.faults({ d1: 'down' });
  await ask('openai', { key });
  await expect.poll(() => ring(id).then(gateway.foreword.logs)).toContain('usage_write_failed');
  await gateway.foreword.restart();
  await ring(id);
  expect((await settled(id, 2)).totals.input_tokens).toBe(200);
});

it('filters, groups and pages by day, project and revision', async () => {
  const { id, key } = await newKey();
  await ask('openai', { key });
  const { to: first } = await settled(id, 1);
  const { revision } = await gateway.foreword.save('project/sales');
  await gateway.foreword.advance(86_400_000);
  for (const project of ['support', 'sales', ''])
    await ask('openai', { key, headers: { 'x-foreword-project': project } });
  await settled(id, 4);

  const rows = async (query) => (await read(`key=${id}&${query}`)).usage;
  expect(await rows('group_by=revision')).toMatchObject([
    { revision: 1, requests: 1 },
    { revision, requests: 3 },
  ]);
  expect((await rows('group_by=project')).map(({ project }) => project)).toEqual([null, 'sales', 'support']);
  expect(await rows(`group_by=day&to=${first}`)).toMatchObject([{ day: first, requests: 1 }]);
  expect(await rows(`group_by=key&project=Support&revision=${revision}&model=openai:gpt-4o`)).toMatchObject([
    { requests: 1 },
  ]);
  const page = await read(`key=${id}&limit=3`);
  expect([page.usage.length, page.totals.requests]).toEqual([3, 4]);
  expect(await read(`key=${id}&limit=3&cursor=${page.next_cursor}`)).toMatchObject({ usage: [{}], next_cursor: null });

  const editor = { key: (await newKey({ role: 'editor', projects: ['sales'] })).key };
  expect(await read('group_by=project', editor)).toMatchObject({
    usage: [{ project: 'sales' }],
    totals: { requests: 1 },
  });
  expect((await gateway.foreword.call('GET', '/v1/usage?project=support', undefined, editor)).status).toBe(403);
  expect((await gateway.foreword.call('GET', '/v1/usage', undefined, { key })).status).toBe(403);
});

it.each(['from=yesterday', 'from=2026-02-02&to=2026-02-01', 'group_by=colour', 'cursor=x', 'porject=a'])(
  'refuses ?%s and names the field',
  async (query) => {
    const { status, body } = await gateway.foreword.call('GET', `/v1/usage?${query}`);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(query.split('=')[0])]);
  },
);

it.each([{}, { projects: ['support'] }])("files a resumed session's calls under its project: %j", async (limits) => {
  const { id, key } = await newKey(limits);
  for (const project of ['support', '']) {
    await ask('openai', { key, headers: { 'x-foreword-session': id, 'x-foreword-project': project } });
  }
  expect((await settled(id, 2)).usage).toMatchObject([{ project: 'support', requests: 2 }]);
});
