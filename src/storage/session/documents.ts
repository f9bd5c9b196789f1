import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { slicesOf } from '../../core/slices.ts';
import type { SessionDatabase } from './database.ts';

/** A row holds 2 MB, and a UTF-16 unit takes at most three bytes. */
const CHUNK_UNITS = 500_000;
const PUT = `insert into documents (name, chunk, body) values (?, ?, ?)
  on conflict (name, chunk) do update set body = excluded.body`;

type Chunk = { body: string | ArrayBuffer };

const textOf = ({ body }: Chunk) => (typeof body === 'string' ? body : inflateRawSync(body).toString());

export function readDocument<T>(database: SessionDatabase, name: string): T | undefined {
  if (!database.has('session')) return undefined;
  const chunks = database.sql.exec<Chunk>('select body from documents where name = ? order by chunk', name).toArray();
  return chunks.length > 0 ? JSON.parse(chunks.map(textOf).join('')) : undefined;
}

/** `compress` is for prose that is written once, which is most of what a session takes on disk. */
export function writeDocument(
  database: SessionDatabase,
  name: string,
  value: unknown,
  { compress = false } = {},
): void {
  const { sql } = database;
  const chunks = [...slicesOf(JSON.stringify(value), CHUNK_UNITS)];
  database.storage.transactionSync(() => {
    for (const [at, text] of chunks.entries())
      sql.exec(PUT, name, at, compress ? deflateRawSync(text, { level: 1 }) : text);
    sql.exec('delete from documents where name = ? and chunk >= ?', name, chunks.length);
  });
}

const STARTING_WITH = "name >= ?1 and name < ?1 || '~'";

export const documentNames = (database: SessionDatabase, start: string) =>
  database.sql
    .exec<{ name: string }>(`select name from documents where ${STARTING_WITH} and chunk = 0`, start)
    .toArray()
    .map(({ name }) => name);

export function deleteDocuments(database: SessionDatabase, names: string[]): void {
  for (const name of names) database.sql.exec('delete from documents where name = ?', name);
}
