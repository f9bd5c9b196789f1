import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientFor } from '../connect.ts';
import { codeOf, Failure } from '../failure.ts';
import { startLocalServer } from '../local-server.ts';
import { requireFolder } from '../mirror/folder.ts';
import { packageRoot } from '../package-root.ts';
import { readSettings } from '../settings.ts';
import { print, printJson } from '../terminal.ts';
import {
  ADMIN_KEY_FILE,
  claimStateFolder,
  keptKey,
  removeEmptyObjects,
  SECRET_KEY_FILE,
  URL_FILE,
} from './state-folder.ts';
import { stopRequest } from './stop-request.ts';
import { watchFolder } from './watch.ts';
import { guardWorkerd } from './workerd-guard.ts';

export interface ServeOptions {
  port: number;
  state: string;
  watch?: string;
  json?: boolean;
}

/** Usage is gathered for a moment after a reply before it is stored. */
const SETTLE_MS = 200;
const DRAIN_MS = 3000;

async function requireFreePort(port: number): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const reason = codeOf(error) === 'EADDRINUSE' ? 'is already in use' : `cannot be opened (${codeOf(error)})`;
    throw new Failure('failed', `Port ${port} ${reason}. Pass another --port.`);
  }
  await once(probe.close(), 'close');
}

function announce(url: string, generatedKey: string | undefined): void {
  print(`Foreword is ready at ${url}`, 'bold');
  print(`Admin key: ${generatedKey ?? 'the one in FOREWORD_ADMIN_KEY'}`);
  print('\nOpen that address for the console, or try:\n');
  print(`  curl ${url}/v1/resolve -H "Authorization: Bearer ${generatedKey ?? '$FOREWORD_ADMIN_KEY'}"\n`, 'cyan');
  print(`For a web chat, add a bot of the platform web in the console, and open ${url}/widget/NAME/try\n`);
}

/** Serves until asked to stop. */
export async function serve({ port, state, watch, json }: ServeOptions): Promise<void> {
  // Nothing is being served yet, and Miniflare's exit hook ends workerd.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));
  const supplied = readSettings();
  if (watch) requireFolder(watch);
  await requireFreePort(port);
  await claimStateFolder(state);
  removeEmptyObjects(state);
  const key = supplied.FOREWORD_ADMIN_KEY ?? keptKey(state, ADMIN_KEY_FILE, 'fw_');
  const secret = supplied.FOREWORD_SECRET_KEY ?? keptKey(state, SECRET_KEY_FILE);

  const newestWorkerd = guardWorkerd();
  const { url, miniflare } = await startLocalServer({
    root: packageRoot,
    state: resolve(state),
    port,
    settings: { ...supplied, FOREWORD_ADMIN_KEY: key, FOREWORD_SECRET_KEY: secret },
    onOutput(stdout, stderr) {
      stdout.pipe(json ? process.stderr : process.stdout);
      stderr.pipe(process.stderr);
    },
  });
  try {
    const workerd = newestWorkerd();
    if (!workerd) throw new Error('Miniflare started no workerd.');
    const ended = once(workerd, 'exit');
    const stopped = stopRequest();
    writeFileSync(join(state, URL_FILE), `${url}\n`);
    const unwatch = watch ? await watchFolder(clientFor(url, key), watch, state) : undefined;

    const generatedKey = supplied.FOREWORD_ADMIN_KEY ? undefined : key;
    if (json) printJson({ url, key: generatedKey });
    else announce(url, generatedKey);

    // A signal to the whole group can end workerd just before it reaches us.
    const crash = await Promise.race([stopped, ended.then((how) => sleep(200, how))]);
    await unwatch?.();
    if (crash) throw new Failure('failed', `workerd ended unexpectedly (${crash[1] ?? `exit code ${crash[0]}`}).`);
    await sleep(SETTLE_MS);
    // On SIGTERM workerd closes its sockets and finishes the requests that it has begun.
    workerd.kill('SIGTERM');
    await Promise.race([ended, sleep(DRAIN_MS, undefined, { ref: false })]);
  } finally {
    rmSync(join(state, URL_FILE), { force: true });
    await miniflare.dispose();
  }
}
