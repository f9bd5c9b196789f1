import type { Command } from 'commander';
import { ForewordError } from '../../client/index.ts';
import { type Backup, MAX_RESTORE_ROWS, type Manifest, type Row, type StartedRestore } from '../../schemas/backup.ts';
import { backupText, openBackup, type TableRow } from '../backup/file.ts';
import { type Context, withServer } from '../command.ts';
import { Failure } from '../failure.ts';
import { count, print, warnAll } from '../terminal.ts';
import { writeWhole } from '../write-file.ts';

/** Under the server's limit for one request. */
const PAGE_BYTES = 2 * 1024 * 1024;
const OWNER_ONLY = 0o600;

const sizeOf = ({ tables }: Manifest) =>
  `${count(
    tables.reduce((sum, { rows }) => sum + rows, 0),
    'row',
  )} of ${count(tables.length, 'table')}`;

/** If this fails, the server drops its copy later by itself. */
const discard = ({ client }: Context, path: string) => client.request('DELETE', path).catch(() => {});

async function backUp(context: Context, file: string) {
  const { client, report } = context;
  const { id, manifest } = await client.request<Backup>('POST', '/v1/backups');
  const rowsOf = (table: string) =>
    client.list<Row>(`/v1/backups/${id}/tables/${table}`, 'rows', { query: { limit: 1000 } });
  await writeWhole(file, backupText(manifest, rowsOf), OWNER_ONLY).finally(() => discard(context, `/v1/backups/${id}`));
  report({ file, created_at: manifest.created_at, tables: manifest.tables }, () => {
    print(`Wrote ${sizeOf(manifest)} to ${file}.`);
    print("Not in it: sessions, files, people and their memory, recorded turns, eval runs' answers, and the settings.");
    print('Keep FOREWORD_SECRET_KEY too: the credentials in it are encrypted with that key.');
  });
}

async function* pagesOf(rows: AsyncIterable<TableRow>) {
  let page = { table: '', offset: 0, rows: [] as Row[] };
  let bytes = 0;
  for await (const { table, row } of rows) {
    const size = Buffer.byteLength(JSON.stringify(row));
    if (table !== page.table || page.rows.length === MAX_RESTORE_ROWS || bytes + size > PAGE_BYTES) {
      if (page.rows.length) yield page;
      page = { table, offset: table === page.table ? page.offset + page.rows.length : 0, rows: [] };
      bytes = 0;
    }
    page.rows.push(row);
    bytes += size;
  }
  if (page.rows.length) yield page;
}

function explainNotEmpty(error: unknown): never {
  if (!(error instanceof ForewordError && error.code === 'in_use')) throw error;
  throw new Failure(
    'conflict',
    'This deployment is not empty. To give up what it holds for the backup, add --replace.',
  );
}

function explainLostAnswer(error: unknown): never {
  if (!(error instanceof ForewordError && error.isOutage)) return explainNotEmpty(error);
  const advice =
    'The store is either as it was or wholly restored. "foreword audit --action backup.restore" shows which.';
  throw new Failure('unavailable', `${error.message} ${advice}`);
}

async function restore(context: Context, file: string, { replace, dryRun }: { replace?: boolean; dryRun?: boolean }) {
  const { client, report } = context;
  const { manifest, rows } = await openBackup(file);
  const body = { manifest, replace };
  const { id, warnings } = await client
    .request<StartedRestore>('POST', '/v1/restores', { body })
    .catch(explainNotEmpty);
  const path = `/v1/restores/${id}`;
  try {
    for await (const { table, ...page } of pagesOf(rows))
      if (!dryRun) await client.request('PUT', `${path}/tables/${table}`, { body: page, idempotent: true });
    if (!dryRun) await client.request('POST', `${path}/finish`, { body, idempotent: true }).catch(explainLostAnswer);
  } finally {
    await discard(context, path);
  }
  const what = `${sizeOf(manifest)}, as of ${manifest.created_at}`;
  report({ restored: !dryRun, created_at: manifest.created_at, tables: manifest.tables, warnings }, () => {
    print(dryRun ? `${file} is whole, and holds ${what}. Nothing was changed.` : `Restored ${what}.`);
    warnAll(warnings);
  });
}

export function addBackupCommands(program: Command): void {
  withServer(
    program
      .command('backup')
      .description('Write the whole database to one file; needs the root key')
      .argument('<file>', 'the file to write'),
    backUp,
  );
  withServer(
    program
      .command('restore-backup')
      .description("Put a backup in the database's place, whole or not at all; needs the root key")
      .argument('<file>', 'a file from "foreword backup"')
      .option('--replace', 'give up what the deployment holds now')
      .option('--dry-run', 'check the file and show any warnings, but change nothing'),
    restore,
  );
}
