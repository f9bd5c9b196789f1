import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Failure } from '../failure.ts';

/** Wrangler's usage reports, error reports, update check and request metadata. */
const NO_CALLS_HOME = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
};

/** Runs the pinned Wrangler on one configuration file. What it says goes to standard error. */
export function wranglerFor(configFile: string) {
  const bin = join(dirname(createRequire(import.meta.url).resolve('wrangler/package.json')), 'bin/wrangler.js');

  function start(args: string[], output: 'pipe' | 2, env = {}): string {
    const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args, '--config', configFile], {
      env: { ...process.env, ...NO_CALLS_HOME, ...env },
      stdio: ['inherit', output, output],
      encoding: 'utf8',
    });
    if (status === 0) return stdout;
    const said = stripVTControlCharacters(`${stdout ?? ''}${stderr ?? ''}`).trim();
    throw new Failure('failed', `wrangler ${args.slice(0, 2).join(' ')} failed.${said && `\n${said}`}`);
  }

  return {
    run: (...args: string[]) => void start(args, 2),
    json: <T>(...args: string[]) => JSON.parse(start(args, 'pipe')) as T,
    /** Wrangler copies what it prints to a log file, so here that goes beside the configuration, which is removed. */
    secretJson: <T>(...args: string[]) =>
      JSON.parse(start(args, 'pipe', { WRANGLER_LOG_PATH: dirname(configFile) })) as T,
  };
}

export type Wrangler = ReturnType<typeof wranglerFor>;
