// The Worker's side of reading records. Nothing here checks who is asking.

import { DAY_MS } from '../../core/constants.ts';
import type { Json } from '../../core/json.ts';
import { lastTurn, wordsOf } from '../../core/messages.ts';
import { replyMessages, requestMessages } from '../../providers/formats/messages.ts';
import type { TurnSummary } from '../../schemas/record.ts';
import type { PersonRef } from '../../storage/person/store.ts';
import type { RowFilter, TurnRow } from '../../storage/records/turns.ts';
import { parseKeepingDigits } from '../runtime/round-numbers.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { RecordedDetails, RecordedPrompt, StoredSummary } from './record.ts';
import type { FoundRow } from './shard-object.ts';
import { callShard, PLACES_PER_MS, parseRecordId, type RecordId, type Shard, shardsOf } from './shards.ts';
import { answerOf } from './write.ts';

/** One request may make only so many calls. A search that has asked this many shards gives a cursor to go on from. */
const MAX_SHARDS_ASKED = 500;
const MAX_DAYS_AT_ONCE = 8;
/** The rows that one round of calls may bring, so that they fit in memory. */
const MAX_ROWS_AT_ONCE = 4000;
const EXPORT_PAGE = 200;

export const shardOf = ({ id }: Pick<TurnRow, 'id'>) => (parseRecordId(id) as RecordId).shard;

export const addressOf = ({ id, step, replaced }: TurnRow) => (replaced ? `${id}.${step}` : id);

export const storedSummaryOf = ({ summary }: TurnRow): StoredSummary => JSON.parse(summary);

export function summaryOf(row: FoundRow): TurnSummary {
  const { payer: _, target: __, ...summary } = storedSummaryOf(row);
  const { owner, revision, model, step, score, comment, days } = row;
  const { time } = parseRecordId(row.id) as RecordId;
  return {
    id: addressOf(row),
    created_at: new Date(time).toISOString(),
    expires_at: new Date(time + days * DAY_MS).toISOString(),
    ...{ owner, revision, model, step, ...summary },
    tenant: row.tenant ?? undefined,
    session: row.session ?? undefined,
    user: row.user ?? undefined,
    feedback: score ? { score: score > 0 ? 1 : -1, comment: comment ?? undefined } : null,
  };
}

const startOf = (day: number) => day * DAY_MS * PLACES_PER_MS;

/**
 * Newest first. It asks the newest day's shards, then ever more days at once, until it has enough. If there may be
 * more, `before` is the place to go on from.
 */
export async function findRows(runtime: Runtime, project: string, filter: RowFilter, limit: number) {
  const isInRange = ({ day }: Shard) => startOf(day) < filter.before && startOf(day + 1) > filter.from;
  const days = [...Map.groupBy((await shardsOf(runtime, project)).filter(isInRange), ({ day }) => day).values()];
  const rows: FoundRow[] = [];
  for (let asked = 0, atOnce = 1; days.length > 0; atOnce = Math.min(2 * atOnce, MAX_DAYS_AT_ONCE)) {
    const wanted = limit + 1 - rows.length;
    const shards = days
      .splice(0, Math.min(atOnce, Math.ceil(MAX_ROWS_AT_ONCE / wanted / (days[0]?.length ?? 1))))
      .flat();
    const found = await Promise.all(
      shards.map((shard) => callShard(runtime, shard, (object, requestId) => object.search(requestId, filter, wanted))),
    );
    rows.push(...found.flat().sort((a, b) => b.place - a.place));
    if (rows.length > limit) return { rows: rows.slice(0, limit), before: rows[limit - 1]?.place };
    asked += shards.length;
    const next = days[0]?.[0];
    if (next && asked >= MAX_SHARDS_ASKED) return { rows, before: startOf(next.day + 1) };
  }
  return { rows, before: undefined };
}

/** A record with its texts. Undefined if it has been erased meanwhile. */
export async function readWhole(runtime: Runtime, row: FoundRow) {
  const texts = await callShard(runtime, shardOf(row), (shard, requestId) => shard.read(requestId, row.id, row.step));
  if (!texts) return undefined;
  const summary = summaryOf(row);
  const request = parseKeepingDigits(texts.request) as Json;
  const details: RecordedDetails = JSON.parse(texts.details);
  const messages = requestMessages(summary.format, request);
  const replied = replyMessages(summary.format, details.reply);
  const words = { said: wordsOf(lastTurn(messages).opening), answer: answerOf(replied) };
  const prompt: RecordedPrompt = JSON.parse(texts.prompt);
  return { summary: { ...summary, ...words }, request, prompt, ...details, messages, replied };
}

export type WholeRecord = NonNullable<Awaited<ReturnType<typeof readWhole>>>;

/** What a person said in each recorded turn and was told. The requests also hold the team's prompt, and others' words. */
export async function* exportRecords(runtime: Runtime, { project, tenant }: PersonRef, users: string[]) {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before; ) {
    const page = await findRows(runtime, project, { from: 0, before, tenant: tenant ?? null, users }, EXPORT_PAGE);
    for (const row of page.rows) {
      const { id, created_at, session, said, answer, feedback } = (await readWhole(runtime, row))?.summary ?? {};
      if (id) yield { id, created_at, session, said, answer, feedback };
    }
    before = page.before;
  }
}
