import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { CALLS } from '../support/gateway.ts';
import { callTool, setUpHosted } from '../support/hosted.ts';

const collector = { spans: [], requests: [], hangs: false };
const server = createServer(async (request, response) => {
  const body = await json(request);
  if (collector.hangs) return;
  collector.requests.push({ url: request.url, headers: request.headers, body });
  for (const span of body.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) => spans)) {
    const attributes = Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
    collector.spans.push({ ...span, attributes });
  }
  response.end('{}');
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close().closeAllConnections());

const hosted = setUpHosted({
  FOREWORD_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}/otel/`,
  FOREWORD_OTLP_HEADERS: 'Authorization=Basic c2VjcmV0cw==, x-team = a%2Cb',
});

let traces = 0;
let traceId;
beforeEach(() => {
  traceId = String(++traces).padStart(32, 'a');
});
const PARENT = '00f067aa0ba902b7';
const traced = (flags = '01') => ({
  headers: { traceparent: `00-${traceId}-${PARENT}-${flags}`, 'x-foreword-project': 'shop' },
});
const spansNow = () => collector.spans.filter((span) => span.traceId === traceId);
async function spans(count) {
  await expect.poll(spansNow).toHaveLength(count);
  return spansNow().sort((a, b) => a.kind - b.kind);
}
const send = (options, format = 'anthropic') =>
  hosted.foreword.call('POST', CALLS[format].path(true), CALLS[format].body(true, 'My xylophone'), options);

test("a gateway call joins the caller's trace, with the GenAI attributes and no text", async () => {
  const { revision } = await hosted.foreword.save('project/shop', { blocks: { brief: 'A secret brief.' } });
  hosted.model.script({ text: 'A quiet answer', usage: { cached: 60 } });
  const { headers } = await send(traced());
  const [request, model] = await spans(2);
  expect(request).toMatchObject({ name: 'POST /anthropic/v1/messages', kind: 2, parentSpanId: PARENT });
  expect(model).toMatchObject({ name: 'chat claude-sonnet-4-5', kind: 3, parentSpanId: request.spanId, status: {} });
  expect(model.attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'anthropic',
    'gen_ai.request.model': 'claude-sonnet-4-5',
    'gen_ai.response.finish_reasons': { values: [{ stringValue: 'end_turn' }] },
    'gen_ai.usage.input_tokens': '100',
    'gen_ai.usage.cache_read.input_tokens': '60',
    'gen_ai.usage.output_tokens': '10',
    'gen_ai.usage.cost': expect.any(Number),
    'foreword.project': 'shop',
    'foreword.revision': String(revision),
    'foreword.fingerprint': headers.get('x-foreword-fingerprint'),
    'foreword.cache.hit': true,
  });
  expect(collector.requests[0]).toMatchObject({
    url: '/otel/v1/traces',
    headers: { authorization: 'Basic c2VjcmV0cw==', 'x-team': 'a,b' },
  });
  expect(JSON.stringify(collector.requests)).not.toMatch(/xylophone|secret brief|quiet answer/);
});

test("a hosted turn's model and tool calls are in the trace, though they run in an object", async () => {
  const session = await hosted.open({ project: 'shop', memory: 'tools', user: 'ada' });
  hosted.model.script(callTool('memory_search', { query: 'xylophone' }), 'No.');
  await session.call('POST', '/messages', { text: 'Hi' }, traced());
  const [tool, request, ...models] = await spans(4);
  expect([tool, ...models].map(({ name, parentSpanId }) => [name, parentSpanId])).toEqual(
    ['execute_tool memory_search', 'chat gpt-4o', 'chat gpt-4o'].map((name) => [name, request.spanId]),
  );
  expect(models[1].attributes).toMatchObject({
    'gen_ai.conversation.id': session.id,
    'session.id': session.id,
    'foreword.cache.extends_previous': true,
  });
  expect(JSON.stringify(collector.requests)).not.toContain('xylophone');
});

test("a refusal is an error without the provider's words, and a trace that is not sampled has no span", async () => {
  await send(traced('00'));
  hosted.model.script({ status: 429, body: { error: { message: 'About the xylophone' } } });
  await send(traced());
  expect((await spans(2))[1]).toMatchObject({ status: { code: 2 }, attributes: { 'error.type': '429' } });
  expect(JSON.stringify(collector.requests)).not.toContain('xylophone');
});

test('a header that is not a traceparent starts a new trace', async () => {
  await hosted.foreword.call('GET', '/v1/resolve?project=shop', undefined, {
    headers: { traceparent: `00-${'0'.repeat(32)}-${PARENT}-01` },
  });
  const resolves = () => collector.spans.filter(({ name }) => name === 'GET /v1/resolve');
  await expect
    .poll(resolves)
    .toMatchObject([{ traceId: expect.stringMatching(/[1-9a-f]/), attributes: { 'foreword.project': 'shop' } }]);
  expect(resolves()[0].parentSpanId).toBeUndefined();
});

test('FOREWORD_OTLP_CONTENT adds the messages', async () => {
  await hosted.foreword.restart({ FOREWORD_OTLP_CONTENT: 'true' });
  await send(traced(), 'gemini');
  const { name, attributes } = (await spans(2))[1];
  expect(name).toBe('generate_content gemini-2.5-flash');
  expect(attributes['gen_ai.system_instructions']).toContain('A secret brief.');
  expect(JSON.parse(attributes['gen_ai.input.messages'])[0].parts.at(-1)).toEqual({
    type: 'text',
    content: 'My xylophone',
  });
  expect(JSON.parse(attributes['gen_ai.output.messages'])).toEqual([
    { role: 'assistant', parts: [{ type: 'text', content: 'Hello from the mock.' }], finish_reason: 'STOP' },
  ]);
});

test('no reply waits for a collector that never answers, and the lost spans are logged', async () => {
  collector.hangs = true;
  await hosted.foreword.stopClock();
  for (let at = 0; at < 3; at++) expect((await send(traced())).status).toBe(200);
  expect(hosted.foreword.logs()).not.toContain('otlp_dropped');
  await expect
    .poll(async () => (await hosted.foreword.advance(6000)) && hosted.foreword.logs())
    .toContain('otlp_dropped');
  expect(hosted.foreword.logs()).not.toContain('c2VjcmV0cw');
});
