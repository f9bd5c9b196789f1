// Finding, reading and scoring recorded turns, within what a key may see.
import { ForewordError } from '../../core/errors.ts';
import { lastTurn, toolCallsIn } from '../../core/messages.ts';
import type { Feedback, RecordedTurn, TurnFilter, TurnListQuery, TurnPage } from '../../schemas/record.ts';
import { toCursor } from '../../storage/database.ts';
import type { RowFilter } from '../../storage/records/turns.ts';
import { hasRole, mayUseProject, type Principal, requireProject, tenantFor } from '../access/permissions.ts';
import { lookUp } from '../people/ref.ts';
import {
  addressOf,
  findRows,
  readWhole,
  shardOf,
  storedSummaryOf,
  summaryOf,
  type WholeRecord,
} from '../record-store/read.ts';
import type { FoundRow } from '../record-store/shard-object.ts';
import { callShard, PLACES_PER_MS, parseRecordId, type Shard } from '../record-store/shards.ts';
import { numberCursor } from '../runtime/paging.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { ownerFor, ownerOf } from '../sessions/ref.ts';

/** A record follows its reply. A caller who asks this soon after the turn began is kept waiting a moment for it. */
const RECENT_MS = 600_000;
const PAUSES_MS = [20, 50, 100, 200, 400];

/** Someone who has had a turn: a key, or the person in one session. */
export type Asker = { principal: Principal } | { session: { owner: string; id: string } };

const readsAllOwners = (principal: Principal) => hasRole(principal, ['editor', 'operator']);
const ownersOf = (principal: Principal) => [principal.owner, ownerOf(principal)];

function isOpenTo(asker: Asker, row: FoundRow): boolean {
  if ('session' in asker) return row.owner === asker.session.owner && row.session === asker.session.id;
  const { principal } = asker;
  if (!mayUseProject(principal, storedSummaryOf(row).project)) return false;
  if (principal.tenant && row.tenant !== principal.tenant) return false;
  return readsAllOwners(principal) || ownersOf(principal).includes(row.owner);
}

function notFound(): ForewordError {
  const causes =
    'It may not have been recorded, have expired or been erased, or be of another owner, project or tenant';
  return new ForewordError('not_found', `There is no record of this turn. ${causes}.`);
}

async function findRow(runtime: Runtime, asker: Asker, address: string): Promise<FoundRow> {
  const named = parseRecordId(address);
  if (!named) throw notFound();
  const { id, step, shard, time } = named;
  const pauses = Math.abs(runtime.now() - time) < RECENT_MS ? [...PAUSES_MS] : [];
  for (;;) {
    const row = await callShard(runtime, shard, (object, requestId) => object.find(requestId, id, step));
    if (row && isOpenTo(asker, row)) return row;
    const pause = pauses.shift();
    if (row || !pause) throw notFound();
    await scheduler.wait(pause);
  }
}

export async function requireRecord(runtime: Runtime, principal: Principal, address: string) {
  const row = await findRow(runtime, { principal }, address);
  const record = await readWhole(runtime, row);
  if (!record) throw notFound();
  return { row, record };
}

/** It looks in the record's own shard, and in that of the day before or after. */
async function neighbourOf(runtime: Runtime, row: FoundRow, side: 'before' | 'after') {
  const own = shardOf(row);
  const ask = (shard: Shard) =>
    callShard(runtime, shard, (object, requestId) => object.neighbour(requestId, row, side));
  return (await ask(own)) ?? ask({ ...own, day: own.day + (side === 'before' ? -1 : 1) });
}

/** The results of a reply's calls come with the caller's next request. */
async function toolCallsOf(runtime: Runtime, row: FoundRow, { messages, replied }: WholeRecord) {
  const next = toolCallsIn(replied).length > 0 ? await neighbourOf(runtime, row, 'after') : undefined;
  const later = (next && (await readWhole(runtime, next))?.messages) || [];
  const results = later.slice(later.findLastIndex(({ role }) => role === 'assistant') + 1);
  return [...toolCallsIn(lastTurn(messages).steps), ...toolCallsIn(replied, results)];
}

export async function readTurnRecord(runtime: Runtime, principal: Principal, address: string): Promise<RecordedTurn> {
  const { row, record } = await requireRecord(runtime, principal, address);
  const { summary, request, reply, report, prompt, messages, replied } = record;
  const [previous, tool_calls] = await Promise.all([
    neighbourOf(runtime, row, 'before'),
    toolCallsOf(runtime, row, record),
  ]);
  return {
    ...summary,
    ...{ request, reply, report, messages, tool_calls },
    reply_messages: replied,
    selection: prompt.selection,
    prompt: { text: prompt.text, sections: prompt.sections },
    previous: previous ? addressOf(previous) : null,
  };
}

/** A filter as the shards take it, narrowed to what the key may read. */
export async function scopeFilter(runtime: Runtime, principal: Principal, asked: TurnFilter) {
  const { projects = [], defaults } = principal;
  const project = asked.project ?? defaults?.project ?? (projects.length === 1 ? projects[0] : undefined);
  if (!project) throw new ForewordError('invalid_request', 'project: Name the project whose turns to find.');
  requireProject(principal, project);
  const { search, feedback, session, owner, user, revision, model, warning, since, until } = asked;
  const tenant = tenantFor(principal, asked.tenant);
  const person = await lookUp(runtime, { project, tenant, user });
  const placeOf = (time: string) => Date.parse(time) * PLACES_PER_MS;
  const filter: RowFilter = {
    ...{ search, session, tenant, revision, model, warning },
    from: since ? placeOf(since) : 0,
    before: Math.min(until ? placeOf(until) : Number.POSITIVE_INFINITY, Number.MAX_SAFE_INTEGER),
    score: feedback && (feedback === 'positive' ? 1 : -1),
    owners: owner ? [ownerFor(principal, owner, true)] : readsAllOwners(principal) ? undefined : ownersOf(principal),
    users: user ? [user, ...(person ? [person.user, ...person.aliases] : [])] : undefined,
  };
  return { project, filter };
}

export async function listTurns(runtime: Runtime, principal: Principal, query: TurnListQuery): Promise<TurnPage> {
  const { project, filter } = await scopeFilter(runtime, principal, query);
  const from = Math.min(filter.before, numberCursor(query.cursor) ?? filter.before);
  const { rows, before } = await findRows(runtime, project, { ...filter, before: from }, query.limit);
  return { turns: rows.map(summaryOf), next_cursor: before ? toCursor(before) : null };
}

/** A later score replaces an earlier one. */
export async function scoreRecord(runtime: Runtime, asker: Asker, address: string, feedback: Feedback) {
  const row = await findRow(runtime, asker, address);
  await callShard(runtime, shardOf(row), (shard, requestId) => shard.score(requestId, row.id, feedback));
  return { ...summaryOf(row), id: row.id };
}
