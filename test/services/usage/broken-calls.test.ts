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
