import { sql } from 'drizzle-orm';
import { sha256 } from '../core/hash.ts';
import { PRESENTATIONS, scopeOf } from '../core/layer-id.ts';
import type { Layer } from '../core/types.ts';
import type { Database } from './database.ts';
import { layers, revisions, versions } from './schema/history.ts';
import type { VersionRef } from './versions.ts';

export interface NewVersion {
  id: string;
  urgent: boolean;
  /** A layer, the presentations, or null for a deletion. */
  body: object | null;
  /** Only an import numbers its own versions. */
  revision?: number;
  /** An earlier version whose text is copied within D1. `body` is then only its outline. */
  copyOf?: VersionRef;
}

export const bodyDigest = (body: object | null) => body && sha256(JSON.stringify(body)).slice(0, 32);

/** D1 takes 2 MB in one value and 100 values in one statement, so rows travel as a few JSON arrays. */
const CHUNK_BYTES = 1_000_000;
/** What a row takes at most beside its body. */
const ROW_BYTES = 1000;
/** SQLite holds all that one statement copies, so copies fill a chunk too, at this rate. */
const COPIED_SHARE = 1 / 16;

function inChunks(list: readonly NewVersion[]): string[] {
  const chunks: string[][] = [];
  let room = 0;
  for (const { copyOf, ...version } of list) {
    const bytes = Buffer.byteLength(JSON.stringify(version.body));
    const { type, project } = (version.body ?? {}) as Partial<Layer>;
    const weight = bytes + ROW_BYTES + (copyOf?.bytes ?? 0) * COPIED_SHARE;
    if (weight > room) {
      chunks.push([]);
      room = CHUNK_BYTES;
    }
    room -= weight;
    const text = copyOf
      ? { bytes: copyOf.bytes, digest: copyOf.digest, source: copyOf.revision }
      : { bytes, digest: bodyDigest(version.body) };
    const row = { ...version, type, project, scope: scopeOf(version.id), ...text };
    chunks.at(-1)?.push(JSON.stringify(row));
  }
  return chunks.map((rows) => `[${rows.join()}]`);
}

const newest = sql`(select max(revision) from revisions)`;

function writeChunk(db: Database, chunk: string) {
  const rows = sql`json_each(${chunk})`;
  const revision = sql`coalesce(value ->> 'revision', ${newest})`;
  const saved = sql`value ->> 'id' <> ${PRESENTATIONS} and value ->> 'digest' is not null`;
  // A deletion keeps its layer's owner, so that other projects' keys do not see it in the history.
  const owner = sql`case when value ->> 'digest' is null
    then (select project from versions where id = value ->> 'id' order by revision desc limit 1)
    else value ->> 'project' end`;
  const body = sql`coalesce((select body from versions where id = value ->> 'id' and revision = value ->> 'source'),
    value ->> 'body')`;
  const isLatest = sql`${revision} = (select max(revision) from versions where id = value ->> 'id')`;
  return [
    db
      .insert(versions)
      .select(sql`select value ->> 'id', ${revision}, value ->> 'urgent', value ->> 'type', ${owner},
        value ->> 'digest', value ->> 'bytes', ${body} from ${rows} where true`)
      .onConflictDoNothing(),
    db.delete(layers).where(sql`id in (select value ->> 'id' from ${rows} where ${isLatest})`),
    db.insert(layers).select(sql`select value ->> 'id', ${revision}, value ->> 'scope', value ->> '$.body.active',
      value ->> '$.body.locks', value ->> 'type', value ->> '$.body.trusted', value ->> 'project', value ->> 'bytes'
      from ${rows} where ${saved} and ${isLatest}`),
  ];
}

/** The statements that store versions and bring the list of layers up to date. */
export const writeVersions = (db: Database, list: readonly NewVersion[]) =>
  inChunks(list).flatMap((chunk) => writeChunk(db, chunk));

export interface Commit {
  note: string;
  author: string;
  at: number;
  versions: readonly NewVersion[];
  /** The newest revision of each layer that the save was checked against, or 0 for one never saved. */
  checked: readonly (readonly [id: string, revision: number])[];
}

/**
 * Appends a revision in one batch. If a checked layer has moved on, the batch claims revision 1, which is taken,
 * and so fails whole with `UniqueViolation`. Saves of different layers never conflict.
 */
export async function commit(db: Database, { note, author, at, versions: list, checked }: Commit) {
  const overtaken = sql`exists (select 1 from json_each(${JSON.stringify(checked)})
    where value ->> 1 <> coalesce((select max(revision) from versions where id = value ->> 0), 0))`;
  const next = sql`coalesce(${newest}, 0) + 1`;
  const earlierUrgent = sql`coalesce((select last_urgent from revisions where revision = ${newest}), 0)`;
  const [[row]] = await db.batch([
    db
      .insert(revisions)
      .values({
        revision: sql`case when ${overtaken} then 1 else ${next} end`,
        note,
        author,
        createdAt: at,
        lastUrgent: list.some(({ urgent }) => urgent) ? next : earlierUrgent,
      })
      .returning({ revision: revisions.revision, lastUrgent: revisions.lastUrgent }),
    ...writeVersions(db, list),
  ]);
  return row as NonNullable<typeof row>;
}
