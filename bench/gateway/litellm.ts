import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const VERSION = '1.108.22';

function install(): string {
  const folder = join(tmpdir(), 'foreword-peers', `litellm@${VERSION}`);
  if (existsSync(join(folder, 'bin/litellm'))) return folder;
  execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(join(folder, 'bin/pip'), ['install', '--quiet', '--only-binary=:all:', `litellm[proxy]==${VERSION}`], {
    stdio: 'pipe',
  });
  return folder;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** LiteLLM's proxy with one model and no database, on 127.0.0.1. It needs Python 3.10 or later. */
export async function startLiteLlm(modelUrl: string) {
  const folder = install();
  const home = mkdtempSync(join(tmpdir(), 'foreword-litellm-'));
  const litellm_params = { model: 'openai/gpt-4o', api_base: `${modelUrl}/v1`, api_key: 'key' };
  const config = {
    model_list: [{ model_name: 'gpt-4o', litellm_params }],
    general_settings: { master_key: 'sk-bench' },
  };
  writeFileSync(join(home, 'config.yaml'), JSON.stringify(config));
  const port = await freePort();
  const args = ['--config', 'config.yaml', '--host', '127.0.0.1', '--port', String(port), '--telemetry', 'False'];
  // Without the first, it downloads its list of prices.
  const env = { LITELLM_LOCAL_MODEL_COST_MAP: 'True', LITELLM_MODE: 'PRODUCTION', LITELLM_LOG: 'ERROR', HOME: home };
  const child = spawn(join(folder, 'bin/litellm'), args, { cwd: home, env, stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health/liveliness`).catch(() => {}))?.ok) {
    if (child.exitCode !== null) throw new Error(`LiteLLM ended with ${child.exitCode}.`);
    await sleep(500);
  }
  function stop() {
    child.kill();
    rmSync(home, { recursive: true, force: true });
  }
  return { url, headers: { authorization: 'Bearer sk-bench' }, stop };
}
