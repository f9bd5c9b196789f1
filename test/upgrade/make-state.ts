// Stores a state folder of this version, for every later one to open: npx tsx test/upgrade/make-state.ts
// Run it once for each release, and never again for a version that has been released.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../../scripts/build/sources.js';
import build from '../support/build.ts';
import { MESSAGES, postHook, registerBot } from '../support/webhooks.ts';
import { EXPECTED_FILE, STATES, startWithMocks } from './stored-state.ts';

await build();
const { foreword, model, platforms, stop } = await startWithMocks();
const { ok, save } = foreword;

async function until(path, isReady) {
  for (let tries = 0; !isReady((await foreword.call('GET', path)).body); tries++) {
    if (tries === 300) throw new Error(`${path} never became ready.`);
    await sleep(100);
  }
}

try {
  await save('shared', { blocks: { guardrails: 'Never promise a date.' }, variables: { shop: 'Fjord & Söhne' } });
  const { revision } = await save('project/support', {
    blocks: { brief: 'Help the customers of {{shop}}.' },
    appendices: [{ name: 'refunds.md', text: 'Refunds take 5 days.' }],
  });
  const assert = [{ type: 'prompt-contains', value: 'Help the customers' }];
  await ok('PUT', '/v1/evals/smoke', { cases: [{ name: 'brief', select: { project: 'support' }, assert }] });
  const run = await ok('POST', '/v1/evals/smoke/runs', { revision });
  await ok('PUT', '/v1/labels/stable', { revision, gate: 'smoke', note: 'passed' });
  const key = await foreword.newKey({ name: 'app', projects: ['support'], rate_limit: 1000 });

  await ok('PUT', '/v1/sessions/turns', { project: 'support', surface: 'web' }, { key });
  const history = [];
  let sent;
  for (const order of [7, 8]) {
    history.push({ role: 'user', content: `Where is order ${order}?` });
    const context = { recall: [{ id: `m${order}`, text: `Order ${order} has shipped.` }] };
    const turn = { format: 'openai', request: { model: 'gpt-4o', messages: history }, context };
    sent = (await ok('POST', '/v1/sessions/turns/turns', turn, { key })).request.messages;
    history.push({ role: 'assistant', content: 'On its way.' });
  }

  const select = { project: 'support', model: 'openai:gpt-4o' };
  model.always('Refunds take five days.');
  await ok('PUT', '/v1/sessions/hosted', select, { key });
  await ok('POST', '/v1/sessions/hosted/messages', { id: 'first', text: 'How long is a refund?' }, { key });
  await registerBot(foreword, 'desk', 'telegram', { select, allow: ['42'] });
  await postHook(foreword, 'desk', 'telegram', MESSAGES.telegram('42', 'And a return?'));
  const isAnswered = ({ waiting, unsent }) => platforms.messages.length > 0 && !waiting && !unsent;
  await until('/v1/sessions/telegram:42/conversation?owner=bot:desk', isAnswered);

  await save('project/support', { blocks: { brief: 'Be brief with the customers of {{shop}}.' } });
  await save('agent/old', { blocks: { instructions: 'Sort the mail.' } });
  await ok('DELETE', '/v1/layers/agent/old?note=retired');
  await ok('PUT', '/v1/presentations/prices', { note: 'own', shape: 'table', description: 'Prices', enabled: true });
  await save('tenant/acme', { project: 'support', blocks: { instructions: 'Sign as Acme.' } });
  await ok('PUT', '/v1/providers/local', {
    format: 'openai',
    base_url: 'http://127.0.0.1:9/v1',
    api_key: 'a-local-key',
  });
  await ok('PUT', '/v1/models/usual', { targets: ['local:small', 'openai:gpt-4o'] });
  await ok('PUT', '/v1/projects/support/labels/stable', { revision, note: 'its own' });
  await ok('PUT', '/v1/projects/support/users/ada', { aliases: ['telegram:7'] });
  await ok('POST', '/v1/projects/support/users/ada/memories', { text: 'Ada drinks green tea.' });
  await ok('PUT', '/v1/projects/support/recording', { days: 365 });
  // A record must not expire while its archive waits in the repository.
  await foreword.d1('update recording set days = 36500');
  await ok('GET', '/v1/projects/support/recording');
  const request = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Is the kettle in stock?' }] };
  const headers = { 'x-foreword-project': 'support', 'x-foreword-user': 'ada' };
  const record = (await foreword.call('POST', '/openai/v1/chat/completions', request, { key, headers })).headers.get(
    'x-foreword-turn',
  );
  await ok('POST', `/v1/turns/${record}/feedback`, { score: -1, comment: 'Not an answer.' });
  await until('/v1/usage', ({ totals }) => totals.requests === 3 && totals.negative_feedback === 1);
  await until('/v1/sessions?owner=*', ({ sessions }) => sessions.length === 3);

  const { from, to } = await ok('GET', '/v1/usage');
  const paths = [
    ...['/v1/layers?full=1', `/v1/layers/project/support?revision=${revision}`, '/v1/revisions', '/v1/export'],
    ...['/v1/keys', '/v1/labels', '/v1/labels/stable/moves', '/v1/bots', '/v1/presentations/prices'],
    ...['/v1/evals/smoke', `/v1/evals/smoke/runs/${run.id}`, `/v1/usage?from=${from}&to=${to}`],
    ...['/v1/sessions?owner=*', '/v1/sessions/turns?owner=app', '/v1/sessions/turns/reports?owner=app'],
    ...['/v1/sessions/hosted/messages?owner=app', '/v1/sessions/telegram:42/messages?owner=bot:desk'],
    ...[
      '/v1/providers/local',
      '/v1/models',
      '/v1/projects/support/labels',
      '/v1/audit',
      '/v1/projects/support/users/ada',
    ],
    ...[
      '/v1/projects/support/users/ada/memories?query=tea',
      '/v1/turns?project=support&search=kettle',
      `/v1/turns/${record}`,
    ],
  ];
  const replies = {};
  for (const path of paths) replies[path] = await ok('GET', path);
  await foreword.kill();

  writeFileSync(join(foreword.state, EXPECTED_FILE), JSON.stringify({ key, history, sent, replies }));
  const archive = join(STATES, `${JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version}.tar.gz`);
  const anonymous = ['--owner=0', '--group=0', '--numeric-owner', '--exclude=*-shm'];
  execFileSync('tar', ['-czf', archive, ...anonymous, '-C', foreword.state, '.']);
  console.log(`Wrote ${relative(root, archive)}, ${statSync(archive).size} bytes.`);
} finally {
  await stop();
}
