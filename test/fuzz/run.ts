// npm run fuzz -- [schemathesis options, such as --seed 7 --max-examples 200]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import build from '../support/build.ts';
import { ADMIN_KEY, startForeword } from '../support/foreword.ts';
import { startMockModel } from '../support/mock-model.ts';
import { startMockPlatforms } from '../support/mock-platforms.ts';
import { registerBot } from '../support/webhooks.ts';

const LOG_FILE = 'dist/fuzz.log';
/** Each kind of thing exists under this name, so that half of the requests get past a 404. */
const NAME = 'fuzz';
const PINNED = {
  revision: 1,
  ...Object.fromEntries(['id', 'name', 'project', 'user', 'bot'].map((key) => [key, NAME])),
};

// Generated requests save and try providers, MCP servers and webhooks at made-up addresses.
if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal))) {
  console.error('This must run where there is no network but loopback. Use npm run fuzz.');
  process.exit(2);
}

await build();
const [model, platforms] = await Promise.all([startMockModel(), startMockPlatforms()]);
const foreword = await startForeword({ ...model.settings, ...platforms.settings });

async function schemathesis(parameters: object, ...options: string[]): Promise<number> {
  const config = join(foreword.state, 'schemathesis.toml');
  const lines = Object.entries(parameters).map(([name, value]) => `"path.${name}" = "${value}"`);
  const statuses = 'expected-statuses = ["2xx", "3xx", "4xx", 502, 503]';
  writeFileSync(config, ['[checks.not_a_server_error]', statuses, '[parameters]', ...lines].join('\n'));
  const run = ['--config-file', config, 'run', `${foreword.url}/openapi.json`, '--checks=not_a_server_error'];
  const more = ['--phases=coverage,fuzzing', '--suppress-health-check=all', '--max-examples=25', ...options];
  const child = spawn(
    'schemathesis',
    [...run, '-H', `Authorization: Bearer ${ADMIN_KEY}`, ...more, ...process.argv.slice(2)],
    {
      cwd: foreword.state,
      stdio: 'inherit',
    },
  );
  return (await once(child, 'exit'))[0];
}

try {
  await foreword.save(`project/${NAME}`, { blocks: { brief: 'Help.' } });
  await foreword.ok('PUT', `/v1/sessions/${NAME}`, { project: NAME, user: NAME, model: 'openai:gpt-4o' });
  await foreword.ok('PUT', `/v1/evals/${NAME}`, { cases: [{ name: 'a', assert: [{ type: 'max-tokens', value: 9 }] }] });
  await registerBot(foreword, NAME, 'telegram');
  const codes = [await schemathesis(PINNED, '--exclude-method=DELETE'), await schemathesis({})];
  // Storage is up throughout, so a query that failed was one that the input broke.
  const faults = foreword.logs().match(/^.*("event":"internal_error"|"code":"storage_unavailable").*$/gm) ?? [];
  writeFileSync(LOG_FILE, foreword.logs());
  console.log(`${faults.length} failures in the server's log, which is in ${LOG_FILE}.`);
  process.exitCode = faults.length > 0 || codes.some(Boolean) ? 1 : 0;
} finally {
  await Promise.all([foreword.stop(), model.stop(), platforms.stop()]);
}
