// A rerun is a run whose cases are recorded turns. Like a draft's run it is not listed, opens no gate, and is kept an hour.
import { ForewordError } from '../../../core/errors.ts';
import { pointAfter, requireRevision } from '../../../core/point.ts';
import { sum } from '../../../core/turn/measure.ts';
import type { RunSummary } from '../../../schemas/eval.ts';
import type { Rerun, RerunAnswer, RerunRequest, RerunResult } from '../../../schemas/rerun.ts';
import { mayUseProject, type Principal } from '../../access/permissions.ts';
import { findRows, shardOf } from '../../record-store/read.ts';
import { callShard, shardName } from '../../record-store/shards.ts';
import { scopeFilter } from '../../recording/turns.ts';
import { freshHead } from '../../resolve/head.ts';
import { newId } from '../../runtime/ids.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Job } from '../run-object.ts';
import { CONCURRENCY, callRun, TOKEN_LIMIT } from '../runs.ts';
import { draftOf } from '../scope.ts';

/** No suite can have this name. */
const FILED_UNDER = '/reruns';

export async function startRerun(runtime: Runtime, principal: Principal, request: RerunRequest): Promise<Rerun> {
  const { project, filter } = await scopeFilter(runtime, principal, request.turns);
  const head = await freshHead(runtime);
  const { revision = head.revision, label, store_revision, own_label } = request;
  requireRevision('revision', revision, head.revision);
  requireRevision('store_revision', store_revision ?? 0, head.revision);
  const draft = request.draft && (await draftOf(runtime, principal, request.draft));
  const { rows } = await findRows(runtime, project, { ...filter, answered: true }, request.limit);
  if (rows.length === 0) {
    const detail = `turns: no recorded turn of "${project}" passes these filters and has an answer.`;
    throw new ForewordError('invalid_request', detail);
  }
  const isOwn = own_label || store_revision !== undefined;
  const job: Job = {
    principal,
    revision,
    point: pointAfter(head, { revision, label, store_revision, project: isOwn ? project : undefined }, [project]),
    model: request.model,
    judgeModel: request.judge_model,
    judges: request.judge ?? Boolean(request.judge_model),
    hasDraft: Boolean(draft),
    staticOnly: false,
    concurrency: request.concurrency ?? CONCURRENCY,
    tokenLimit: request.token_limit ?? TOKEN_LIMIT,
  };
  const now = runtime.now();
  const summary: RunSummary = {
    ...{ id: newId('rerun', now), suite: FILED_UNDER, digest: '', revision, project, draft: true },
    ...{ status: 'running', passed: false, static_only: false },
    ...{ total: rows.length, done: 0, failed: 0, errors: 0, tokens: 0 },
    author: principal.name,
    created_at: new Date(now).toISOString(),
  };
  const material = { cases: [], draft, turns: rows.map(({ id }) => id) };
  await callRun(runtime, summary.id, (run, requestId) => run.start(requestId, job, summary, material));
  return readRerun(runtime, principal, summary.id);
}

async function stillRecorded(runtime: Runtime, results: RerunResult[]): Promise<RerunResult[]> {
  const byShard = Map.groupBy(
    results.map(({ turn }) => turn),
    (id) => shardName(shardOf({ id })),
  );
  const found = await Promise.all(
    Array.from(byShard.values(), (ids) =>
      callShard(runtime, shardOf({ id: ids[0] ?? '' }), (shard, requestId) => shard.existing(requestId, ids)),
    ),
  );
  const kept = new Set(found.flat());
  return results.filter(({ turn }) => kept.has(turn));
}

const totalOf = (answers: RerunAnswer[]) => ({
  input_tokens: sum(answers, ({ input_tokens }) => input_tokens),
  output_tokens: sum(answers, ({ output_tokens }) => output_tokens),
  cost: answers.some(({ cost }) => cost === null) ? null : sum(answers, ({ cost }) => cost ?? 0),
});

export async function readRerun(runtime: Runtime, principal: Principal, id: string): Promise<Rerun> {
  const found = await callRun(runtime, id, (run, requestId) => run.viewRerun(requestId));
  if (found?.summary.suite !== FILED_UNDER || !mayUseProject(principal, found.summary.project))
    throw new ForewordError('not_found', `There is no rerun ${id} of this key's projects. One is kept for an hour.`);
  const { project = '', revision, status, cancelled = false, total, done, errors, tokens, created_at } = found.summary;
  const results = await stillRecorded(runtime, found.results);
  const pairs = results.flatMap((result) => (result.old && result.new ? { old: result.old, new: result.new } : []));
  return {
    ...{ id, project, revision, draft: Boolean(found.hasDraft), status, cancelled },
    ...{ total, done, errors, tokens, token_limit: found.tokenLimit, created_at },
    totals: { old: totalOf(pairs.map((pair) => pair.old)), new: totalOf(pairs.map((pair) => pair.new)) },
    results,
  };
}

export async function cancelRerun(runtime: Runtime, principal: Principal, id: string): Promise<Rerun> {
  await readRerun(runtime, principal, id);
  await callRun(runtime, id, (run, requestId) => run.cancel(requestId));
  return readRerun(runtime, principal, id);
}
