import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { codeOf, Failure } from '../failure.ts';
import { readText } from '../read-text.ts';

export const DEFAULT_STATE = '.foreword';
export const ADMIN_KEY_FILE = 'admin-key';
export const SECRET_KEY_FILE = 'secret-key';
/** Holds the address of the running server, for the other commands. */
export const URL_FILE = 'url';

const MACOS_O_EXLOCK = 0x20;

/** Takes a lock that the system drops when this process ends, however it ends, so none is ever left stale. */
async function lock(folder: string): Promise<void> {
  if (process.platform === 'darwin') {
    openSync(join(folder, 'lock'), constants.O_CREAT | constants.O_NONBLOCK | MACOS_O_EXLOCK, 0o600);
    return;
  }
  const name = `foreword-${createHash('sha256').update(realpathSync(folder)).digest('hex')}`;
  const holder = createServer((socket) => socket.destroy()).unref();
  await once(holder.listen(process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `\0${name}`), 'listening');
}

/** Creates the state folder if need be, and keeps other servers out of it. */
export async function claimStateFolder(folder: string): Promise<void> {
  try {
    const created = mkdirSync(folder, { recursive: true, mode: 0o700 });
    await lock(folder);
    // Keys must not reach a commit, whatever the folder is called.
    if (created) writeFileSync(join(folder, '.gitignore'), '*\n');
    writeFileSync(join(folder, URL_FILE), '');
  } catch (error) {
    const code = codeOf(error);
    if (code === 'EADDRINUSE' || code === 'EAGAIN')
      throw new Failure(
        'failed',
        `The state folder ${folder} is in use by another server. Stop it, or pass another --state.`,
      );
    throw new Failure('failed', `The state folder ${folder} cannot be written (${code}). Pass another --state.`);
  }
}

/** One page, which is SQLite's header and room for no table. */
const EMPTY_DATABASE_BYTES = 4096;

/** workerd makes a file for every object that is called, even one that stores nothing. Call it before workerd starts. */
export function removeEmptyObjects(folder: string): void {
  const objects = join(folder, 'do');
  const names = new Set(existsSync(objects) ? readdirSync(objects, { recursive: true, encoding: 'utf8' }) : []);
  const sizeOf = (name: string) => (names.has(name) ? statSync(join(objects, name)).size : 0);
  for (const name of names) {
    if (!/[0-9a-f]{64}\.sqlite$/.test(name) || sizeOf(name) > EMPTY_DATABASE_BYTES || sizeOf(`${name}-wal`) > 0)
      continue;
    for (const ending of ['', '-wal', '-shm']) rmSync(join(objects, name + ending), { force: true });
  }
}

export const newKey = (prefix = '') => prefix + randomBytes(32).toString('base64url');

/** The value in one of the folder's files, if it has one. */
export function readKept(folder: string, name: string): string | undefined {
  const file = join(folder, name);
  return (existsSync(file) && readText(file).trim()) || undefined;
}

/** The key in one of the folder's files, generated on first use and readable by its owner alone. */
export function keptKey(folder: string, name: string, prefix?: string): string {
  const kept = readKept(folder, name);
  if (kept) return kept;
  const key = newKey(prefix);
  const file = join(folder, name);
  writeFileSync(`${file}.new`, `${key}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  return key;
}
