import { expect, test } from 'vitest';
import { CALLS } from '../../support/gateway.ts';
import { setUpHosted } from '../../support/hosted.ts';

const hosted = setUpHosted();

let projects = 0;
async function newProject() {
  const project = `p${++projects}`;
  await hosted.foreword.save(`project/${project}`);
  return project;
}
const usageOf = async (project) => (await hosted.foreword.ok('GET', `/v1/usage?project=${project}`)).totals;

test('each of many fast streams is counted, though its client hangs up after the first chunk', async () => {
  const project = await newProject();
  hosted.model.always({ chunks: Array(300).fill('word ') });
  async function hangUp(at) {
    const stop = new AbortController();
    const headers = {
      authorization: 'Bearer root-key-for-tests',
      'x-foreword-project': project,
      ...(at % 2 && { 'x-foreword-session': `fast${at}` }),
    };
    const body = JSON.stringify(CALLS.openai.body(true, 'Hi'));
    const response = await fetch(hosted.foreword.url + CALLS.openai.path(), {
      method: 'POST',
      headers,
      body,
      signal: stop.signal,
    });
    await response.body.getReader().read();
    stop.abort();
  }
  await Promise.all(Array.from({ length: 100 }, (_, at) => hangUp(at)));
  await expect.poll(() => usageOf(project), { timeout: 15_000 }).toMatchObject({ requests: 100 });
});

test('each try of a hosted call that breaks off or stalls is counted as an estimate, and a refusal is not', async () => {
  const [project, never] = [await newProject(), new Promise(() => {})];
  hosted.model.script(
    { text: 'One two', breaks: 'reset' },
    { text: 'One two', pause: never },
    { wait: never },
    { status: 400 },
  );
  await hosted.foreword.ok('PUT', '/v1/providers/hasty', {
    format: 'openai',
    base_url: `${hosted.model.url}/v1`,
    timeout_ms: 1000,
  });
  const session = await hosted.open({ project, model: 'hasty:small' });
  expect([(await session.say('Hi')).status, (await session.say('Hi again')).status]).toEqual([502, 502]);
  await expect.poll(() => usageOf(project)).toMatchObject({ requests: 3, estimated_requests: 3 });
  expect((await usageOf(project)).input_tokens).toBeGreaterThan(1000);
});

test.each([
  ['words', 'word '.repeat(2000), 500_000],
  ['three-byte characters', '語'.repeat(10_000), 500_000],
  ['control characters', 'a\u0001\u0001\u0001'.repeat(2500), 280_000],
])('a model that streams 3 MB of %s is ended with a warning, and the conversation goes on', async (_, chunk, least) => {
  hosted.model.script({ chunks: Array(300).fill(chunk) });
  const session = await hosted.open({ model: 'gemini:gemini-2.5-flash', window: 4_000_000 });
  const { body } = await session.say('Go on');
  expect(body.detail).toBeUndefined();
  expect(body.warnings).toEqual([{ code: 'truncated', detail: 'The answer was ended at 500000 characters.' }]);
  expect(body.text.length).toBeGreaterThanOrEqual(least - 1);
  expect(body.text.length).toBeLessThanOrEqual(500_000);
  expect((await session.say('Thanks')).status).toBe(200);
});

const event = (delta, finish_reason) =>
  `data: ${JSON.stringify({ id: 'x', model: 'm', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const streaming = (events) => ({
  raw: (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events),
});
const WORDS = 'word '.repeat(2000);
const ANSWER = `${event({ content: 'Answer' }, 'stop')}data: [DONE]\n\n`;

test.each([
  ['reasoning', event({ reasoning_content: WORDS }).repeat(51)],
  ['reasoning in tags', event({ content: '<think>' }) + event({ content: WORDS }).repeat(51)],
  [
    "a tool's arguments",
    event({ tool_calls: [{ index: 0, id: 'c', function: { name: 'look', arguments: '{"a":"' } }] }) +
      event({ tool_calls: [{ index: 0, function: { arguments: WORDS } }] }).repeat(51),
  ],
])('an answer that is ended within %s is paid for once, and the error names the limit', async (_, events) => {
  const project = await newProject();
  hosted.model.always(streaming(events + ANSWER));
  const { status, body } = await (await hosted.open({ project, model: 'openai:gpt-4o' })).say('Hi');
  expect([status, body.detail]).toEqual([502, expect.stringContaining('ended at 500000 characters')]);
  await expect.poll(() => usageOf(project)).toMatchObject({ requests: 1, estimated_requests: 1 });
  expect((await usageOf(project)).output_tokens).toBeGreaterThan(99_000);
});

test("3 MB of a server's own reasoning state is left out with a warning, and the answer is kept", async () => {
  const state = event({ reasoning_details: [{ type: 'reasoning.text', text: WORDS }] }).repeat(300);
  hosted.model.script(streaming(state + ANSWER));
  const session = await hosted.open({ model: 'openai:gpt-4o' });
  const { body } = await session.say('Hi');
  expect(body).toMatchObject({
    text: 'Answer',
    warnings: [{ code: 'truncated', detail: expect.stringContaining('reasoning') }],
  });
  expect((await session.say('Thanks')).status).toBe(200);
  expect(hosted.model.requests.at(-1).body.messages).toContainEqual({ role: 'assistant', content: 'Answer' });
});

test('the error for a stream that breaks off says so', async () => {
  hosted.model.always({ text: 'One two', breaks: 'reset' });
  const { body } = await (await hosted.open({ model: 'openai:gpt-4o' })).say('Hi');
  expect(body.detail).toBe('The model call failed: its answer broke off.');
});
