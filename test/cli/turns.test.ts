import { afterAll, beforeEach, expect, test } from 'vitest';
import { sideBySide } from '../../src/cli/turns/columns.ts';
import { startForeword } from '../support/foreword.ts';
import { callTool, gate } from '../support/hosted.ts';
import { startMockModel } from '../support/mock-model.ts';
import { workspace } from './support/foreword-cli.ts';

const model = await startMockModel();
const server = await startForeword({ ...model.settings, FOREWORD_DEFAULT_MODEL: 'openai:gpt-4o' });
afterAll(() => Promise.all([server.stop(), model.stop()]));
beforeEach(() => model.reset());

const { revision } = await server.save('project/shop', { blocks: { brief: 'Refunds take five days.' } });
await server.ok('PUT', '/v1/projects/shop/recording', { days: 7 });
const SHOP = ['--project', 'shop'];

async function record(content, answer, more = {}) {
  model.script(answer);
  const body = { model: 'gpt-4o', messages: [{ role: 'user', content }] };
  const headers = { 'x-foreword-project': 'shop', ...more };
  const id = (await server.call('POST', '/openai/v1/chat/completions', body, { headers })).headers.get(
    'x-foreword-turn',
  );
  return (await server.ok('GET', `/v1/turns/${id}`)).id;
}

test('recording starts with its days, changes only the fields given, and stops', async () => {
  await server.save('project/desk');
  const here = workspace(server);
  expect(await here.run('recording', 'set', 'desk', '--sample', '0.5')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--days'),
  });
  await here.ok('recording', 'set', 'desk', '--days', '3', '--sample', '0.07');
  expect(await here.ok('recording', 'set', 'desk', '--days', '1')).toBe(
    'A sample of 7% of the turns of desk is recorded and kept for 1 day.\n',
  );
  await here.ok('recording', 'stop', 'desk', '--erase');
  expect(await here.ok('recording', 'show', 'desk')).toBe('desk is not recorded.\n');
  expect((await server.ok('GET', '/v1/audit?action=recording.stop')).entries[0].detail).toEqual({ erase: true });
});

test('turns are scored, and found by every filter', async () => {
  const id = await record('Where is my kettle?', 'In Oslo.', { 'x-foreword-session': 'k', 'x-foreword-user': 'ada' });
  await record('And my other kettle?', 'In Bergen.');
  const here = workspace(server);
  await here.ok('turns', 'score', id, 'negative', '--comment', 'It is lost');
  const filters = {
    ...{ search: 'kettle', feedback: 'negative', session: 'k', owner: 'root', user: 'ada', model: 'gpt-4o' },
    ...{ revision: (await here.json('turns', 'show', id)).revision, since: '2020-01-01', until: '2999-01-01' },
  };
  const flags = Object.entries(filters).flatMap(([name, value]) => [`--${name}`, String(value)]);
  expect(await here.ok('turns', ...SHOP, ...flags)).toMatch(
    new RegExp(`^${id}\n.*session k, user ada.*\n  Said: Where is my kettle.\n.*In Oslo.\n.*negative, "It is lost"\n$`),
  );
  expect(await here.json('turns', ...SHOP, '--search', 'kettle', '-n', '1')).toMatchObject({
    turns: [{ answer: 'In Bergen.' }],
    more: true,
  });
  const misses = [
    ['--tenant', 'acme'],
    ['--warning', 'truncated'],
    ['--revision', '99'],
    ['--model', 'o3'],
  ];
  for (const listed of await Promise.all(misses.map((miss) => here.json('turns', ...SHOP, ...miss))))
    expect(listed.turns).toEqual([]);
});

test("a turn is shown as the model read it, and a person's text cannot drive the terminal", async () => {
  const said = 'Siren\u001b]0;owned\u0007\u009b2J\r\nANSWER';
  const id = await record(said, callTool('track', { order: 7 }, 'Looking\u001b[2J'));
  await server.ok('POST', `/v1/turns/${id}/feedback`, { score: -1, comment: '\u001b[31m' });
  const here = workspace(server);
  const [shown, listed, rerun, whole] = await Promise.all([
    here.ok('turns', 'show', id),
    here.ok('turns', ...SHOP, '--search', 'siren'),
    here.ok('rerun', ...SHOP, '--search', 'siren'),
    here.json('turns', 'show', id),
  ]);
  expect(shown).toMatch(/project\/shop at 1[\s\S]*\nSYSTEM\n[\s\S]*Refunds take five days[\s\S]*\nUSER\n/);
  expect(shown.split('\nANSWER\n').slice(1)).toEqual(['  Looking\\u001b[2J\n  [calls track {"order":7}]\n']);
  for (const output of [shown, listed, rerun]) {
    expect(output).toContain('Siren\\u001b]0;owned');
    expect(output).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(whole).toMatchObject({ said, request: model.requests[0].body });
});

test('a turn becomes a case, at once or after an edit, with a word on what that keeps', async () => {
  const id = await record('I am Ada. How long?', 'A year.');
  const here = workspace(server);
  expect(await here.run('turns', 'add', 'found', id)).toMatchObject({ code: 2 });
  const added = await here.run('turns', 'add', 'found', id, '--contains', 'five days', '--name', 'As said');
  expect(added).toMatchObject({ code: 0, stderr: expect.stringContaining('outlives the record') });
  here.write({ 'case.json': (await here.ok('turns', 'case', id, '--rubric', 'It is kind.')).replaceAll('Ada', 'X') });
  await here.ok('turns', 'add', 'found', '--file', 'case.json', '--not-contains', 'year');
  expect((await server.ok('GET', '/v1/evals/found')).cases).toMatchObject([
    { name: 'As said', select: { project: 'shop' }, assert: [{ type: 'contains', value: 'five days' }] },
    { messages: [{ content: 'I am X. How long?' }], assert: [{ type: 'rubric' }, { type: 'not-contains' }] },
  ]);
});

test("a rerun on a draft shows both answers, the change in tokens and cost, and a model's preference", async () => {
  await record('When is the draft refund due?', 'In five days.');
  model.script({ text: 'In two days.', usage: { input: 80, output: 10 } }, '{"reason": "Alike.", "better": "neither"}');
  const here = workspace(server);
  await here.ok('pull');
  here.write({ 'prompts/project/shop.md': here.read('prompts/project/shop.md').replace('five', 'two') });
  const flags = ['--search', 'draft', '--draft', 'prompts', '--judge-model', 'openai:judge'];
  const { code, stdout, stderr } = await here.run('rerun', ...SHOP, ...flags);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Rerunning 1 turn of shop.')]);
  expect(JSON.stringify(model.requests[1].body)).toContain('Refunds take two days.');
  expect(stdout).toMatch(/^In five days\. +│ In two days\.$/m);
  expect(stdout).toMatch(/^Input tokens +100 +80 +-20 \(-20\.0%\)\n.* none\nCost .* -\$0\.000050 /m);
  expect(stdout).toContain('A model, openai:judge, prefers neither answer: Alike.');
});

test('--label alone tests what the label holds, and with --revision what it would serve', async () => {
  await server.ok('PUT', '/v1/labels/live', { revision, note: 'Pin' });
  const next = (await server.save('project/shop', { blocks: { brief: 'Refunds take nine days.' } })).revision;
  await record('A labelled question', 'Five.');
  const rerun = (...flags) =>
    workspace(server).json('rerun', ...SHOP, '--search', 'labelled', '--label', 'live', ...flags);
  expect((await rerun()).revision).toBe(revision);
  await rerun('--revision', String(next));
  const briefs = model.requests.map(({ body }) => /take (\w+) days/.exec(JSON.stringify(body))[1]);
  expect(briefs).toEqual(['five', 'five', 'nine']);
});

test('a rerun fails at its token limit, and Ctrl-C cancels one and prints the answers so far', async () => {
  for (const word of ['one', 'two']) await record(`Slow ${word}`, 'Old.');
  const RERUN = ['rerun', ...SHOP, '--search', 'slow', '--concurrency', '1'];
  const here = workspace(server);
  const limited = await here.run(...RERUN, '--token-limit', '1');
  expect(limited).toMatchObject({ code: 1, stdout: expect.stringContaining('token_limit of 1') });

  const { opened: wait, open } = gate();
  model.script('Quick.', { wait });
  const { child, output, done } = here.start(RERUN);
  await expect.poll(() => model.requests.length).toBe(5);
  await expect.poll(() => output.stderr).toContain('Ctrl-C');
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 1, stdout: expect.stringMatching(/Quick\.[\s\S]*Cancelled after 1 of 2/) });
  open();
});

test('columns wrap at spaces, inside long words and by the width of wide characters', () => {
  expect(sideBySide('東京に発送します\n\nok', 'It ships to Tokyo abcdefghijkl', 23)).toEqual([
    '東京に発送 │ It ships',
    'します     │ to Tokyo a',
    '           │ bcdefghijk',
    'ok         │ l',
  ]);
});
