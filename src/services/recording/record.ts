// Records a turn. `recordIdFor` decides whether to, and `startRecord` holds the request until its reply has ended. The
// record then goes to its shard, in a batch, after the caller has been answered.
import { stringsIn } from '../../core/json.ts';
import type { Selection } from '../../core/types.ts';
import { MAX_COPY_CHARS } from '../../providers/upstream/reply-copy.ts';
import type { TurnSummary } from '../../schemas/record.ts';
import { tokenCountsOf } from '../../schemas/token-counts.ts';
import { countUsage } from '../models/usage/meter.ts';
import type { Exchange } from '../models/watch.ts';
import { userHolder } from '../record-store/erase.ts';
import type { NewRecord, Retention } from '../record-store/record.ts';
import {
  callShard,
  newRecordId,
  parseRecordId,
  type RecordId,
  type Shard,
  shardFor,
  shardName,
} from '../record-store/shards.ts';
import { knownRecording } from '../resolve/known-head.ts';
import { Batcher } from '../runtime/batcher.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SessionApi } from '../sessions/object/api.ts';
import { callSession, type SessionRef, sessionName } from '../sessions/ref.ts';
import type { Assembled } from '../turns/steps.ts';

/** Of all the requests that an isolate holds for their records. It is also the longest request that is recorded. */
const MAX_HELD_CHARS = 10_000_000;
/** The runtime may drop a cancelled request before its record ends, so a hold also ends by age. */
const HOLD_MS = 600_000;

/** Where a turn came from. One in a session gets its selection from there. */
export interface Origin {
  source: TurnSummary['source'];
  /** The key, or the bot, that its usage is filed under. */
  payer: string;
  owner: string;
  session?: SessionRef;
  /** The session's own API, for a caller that is inside its object. */
  via?: SessionApi;
  selection?: Selection;
  /** Who spoke, if the session does not say. */
  user?: string;
}

const batcher = new Batcher<NewRecord>();
const holds = new Map<object, { chars: number; since: number }>();
let heldChars = 0;

function release(hold: object): void {
  heldChars -= holds.get(hold)?.chars ?? 0;
  holds.delete(hold);
}

function take(chars: number, now: number): object | undefined {
  if (heldChars + chars > MAX_HELD_CHARS)
    for (const [hold, { since }] of holds) if (now - since > HOLD_MS) release(hold);
  if (heldChars + chars > MAX_HELD_CHARS) return undefined;
  const hold = {};
  holds.set(hold, { chars, since: now });
  heldChars += chars;
  return hold;
}

/** An id, if the project is recorded and the turn is in its sample. A `conversation` keeps to one shard a day. */
export function recordIdFor(runtime: Runtime, project: string | undefined, conversation: () => string) {
  const recording = knownRecording(project);
  if (!recording || Math.random() >= recording.sample) return undefined;
  const now = runtime.now();
  return newRecordId(shardFor(recording.project, conversation(), now, recording.shards), now);
}

/** Requests with neither a session nor a user go by the length of their first message, which needs no hashing. */
export const recordIdOf = (runtime: Runtime, { owner, session, selection = {} }: Origin, { report, from }: Assembled) =>
  recordIdFor(runtime, report.project, () => {
    if (session) return sessionName(session);
    const { tenant, user } = selection;
    return user ? userHolder({ tenant, user }) : `${owner} ${from.outline.messages[0]?.chars}`;
  });

type Filed = Pick<NewRecord, 'summary'> & { details: Pick<NewRecord['details'], 'report'> };

function countLost(runtime: Runtime, { summary, details: { report } }: Filed, reason: string): Promise<void> {
  const { payer: key, project, target: model } = summary;
  runtime.log('record_lost', { project, reason });
  const { tenant, revision } = report;
  return countUsage(runtime, { key, project, tenant, model, revision, counts: { unrecorded: 1 } });
}

async function send(runtime: Runtime, shard: Shard, retention: Retention, record: NewRecord): Promise<void> {
  // A hosted turn's later call replaces its earlier one, so it does not wait for a batch.
  const isHosted = record.summary.source === 'hosted';
  const records = isHosted ? [record] : await batcher.add(shardName(shard), record, runtime.now());
  if (!records) return;
  const failed = await callShard(runtime, shard, (object, requestId) =>
    object.add(requestId, shard, retention, records),
  ).catch(() => [...records.keys()]);
  await Promise.all(failed.map((at) => countLost(runtime, records[at] as NewRecord, 'storage')));
}

/** Undefined if the turn's session has been erased meanwhile. */
async function holderOf(runtime: Runtime, { session, via, selection = {} }: Origin, shard: Shard, takenAt: number) {
  const { tenant, user } = selection;
  if (!session) return { holder: user ? userHolder({ tenant, user }) : '', selection, user };
  return (
    via?.noteRecord(shard, takenAt) ??
    callSession(runtime, session, (object, requestId) => object.noteRecord(requestId, shard, takenAt))
  );
}

function errorOf({ error, isCut, complete, status }: Exchange): string | undefined {
  if (isCut)
    return `The reply is longer than ${MAX_COPY_CHARS} characters, or nested too deeply, so only its start was recorded.`;
  if (error || (status ?? 0) >= 400) return error?.message ?? `The provider answered ${status}.`;
  return complete ? undefined : 'The reply was stopped, or broke off, before its end.';
}

function outcomeOf(runtime: Runtime, exchange: Exchange) {
  const { target, charged, sentAt, firstOutputAt } = exchange;
  return {
    provider: target.name.slice(0, target.name.indexOf(':')),
    status: exchange.status ?? null,
    error: errorOf(exchange),
    usage: charged ? { ...tokenCountsOf(charged.usage), estimated: charged.estimated, cost: charged.cost } : null,
    first_token_ms: firstOutputAt === undefined ? null : firstOutputAt - sentAt,
    duration_ms: runtime.now() - sentAt,
  };
}

const NOT_SENT = { provider: null, status: null, usage: null, first_token_ms: null, duration_ms: null };

/** All of a record that is known before the reply. It keeps no reference to the parsed request. */
function draftOf(id: string, { source, payer, owner, session }: Origin, { report, from, settings }: Assembled) {
  const { additions, untrustedTools, remembered = [] } = from;
  const { classify: _, ...context } = from.context;
  const recall = [...(context.recall ?? []), ...remembered];
  const { project = '', format, model, target } = report;
  const { text, sections, end, tools } = additions;
  return {
    ...{ id, owner, session: session?.id, model },
    startedAt: Date.parse(report.created_at),
    summary: { source, project, format, payer, target: target ?? model ?? 'unknown', ...NOT_SENT },
    prompt: { text, sections, end, ownTools: tools?.map(({ name }) => name) ?? [], settings },
    details: { report, untrustedTools, context: { ...context, recall: recall.length > 0 ? recall : undefined } },
  };
}

/** Begins the record of a request of so many characters. There is none if the isolate has no room for it. */
export function startRecord(runtime: Runtime, id: string, origin: Origin, assembled: Assembled, chars: number) {
  const draft = draftOf(id, origin, assembled);
  const recording = knownRecording(draft.summary.project);
  const hold = recording && take(chars, runtime.now());
  if (recording && !hold) runtime.defer('record', countLost(runtime, draft, 'too_large'));
  if (!hold) return undefined;
  const { shard } = parseRecordId(id) as RecordId;
  const { count } = assembled;
  const given = { report: assembled.report, outline: assembled.from.outline };

  const store = async (request: string, outcome: Partial<NewRecord['summary']>, reply: unknown) => {
    // The caller's reply goes first.
    if (origin.source !== 'hosted') await scheduler.wait(1);
    const known = await holderOf(runtime, origin, shard, draft.startedAt).catch(() =>
      countLost(runtime, draft, 'storage'),
    );
    if (!known) return;
    const { user: _, ...selection } = known.selection;
    const { report, outline } = count?.() ?? given;
    const turns = outline.messages.flatMap(({ turn }) => turn ?? []);
    await send(runtime, shard, recording, {
      ...draft,
      holder: known.holder,
      user: origin.user ?? known.user,
      history: turns.at(-1),
      earlierHistory: turns.at(-2),
      request,
      summary: { ...draft.summary, ...outcome },
      prompt: { ...draft.prompt, selection },
      details: { ...draft.details, report, reply },
    });
  };
  const finishWith = (...args: Parameters<typeof store>) =>
    runtime.defer(
      'record',
      store(...args).finally(() => release(hold)),
    );

  return {
    id,
    finish: (exchange: Exchange) => finishWith(exchange.request, outcomeOf(runtime, exchange), exchange.reply),
    /** For a request that the caller sends itself. */
    finishUnsent: (request: string) => finishWith(request, {}, null),
  };
}

/** Records a request that is handed back to its caller, and gives the record's id. */
export function recordAssembled(runtime: Runtime, from: Omit<Origin, 'source'>, assembled: Assembled) {
  const origin = { ...from, source: 'assembled' as const };
  const id = recordIdOf(runtime, origin, assembled);
  if (!id) return undefined;
  // The longest requests leave no memory for another copy, so they are measured before one is made.
  const least = stringsIn(assembled.request).reduce((chars, { length }) => chars + length, 0);
  const request = least > MAX_HELD_CHARS ? undefined : JSON.stringify(assembled.request);
  const recorder = startRecord(runtime, id, origin, assembled, request?.length ?? least);
  if (request) recorder?.finishUnsent(request);
  return recorder?.id;
}
