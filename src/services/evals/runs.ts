import { ForewordError } from '../../core/errors.ts';
import {
  needsModel,
  type Run,
  type RunList,
  type RunListQuery,
  type RunRequest,
  type RunSummary,
} from '../../schemas/eval.ts';
import { toPage, withDatabase } from '../../storage/database.ts';
import { selectRuns } from '../../storage/evals.ts';
import { mayUseProject, type Principal, requireProject } from '../access/permissions.ts';
import { callObject, type ObjectCall } from '../runtime/call-object.ts';
import { newId } from '../runtime/ids.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { requireRunSuite } from './permissions.ts';
import type { Job, RunStub } from './run-object.ts';
import { draftOf, projectOf, scopeOfRun } from './scope.ts';
import { draftSuite, readSuite } from './suites.ts';

export const CONCURRENCY = 4;
export const TOKEN_LIMIT = 1_000_000;
const MAX_PAUSE_MS = 1000;

export const callRun = <Value>(runtime: Runtime, id: string, call: ObjectCall<RunStub, Value>) =>
  callObject(runtime, runtime.evalRuns, id, call);

async function suiteToRun(runtime: Runtime, principal: Principal, name: string, request: RunRequest) {
  if (request.suite) return draftSuite(runtime, principal, name, request.suite);
  const suite = await readSuite(runtime, name);
  await requireRunSuite(runtime, principal, suite, request);
  return suite;
}

/** Settles a run's terms from the request, the suite and the defaults. */
export async function prepareRun(runtime: Runtime, principal: Principal, name: string, request: RunRequest) {
  const suite = await suiteToRun(runtime, principal, name, request);
  const project = projectOf(principal, suite, request);
  const { revision, point, cases, layersDigest } = await scopeOfRun(runtime, suite, { ...request, project });
  if (!cases.length)
    throw new ForewordError('invalid_request', `project: every case of the suite "${name}" selects another project.`);
  const {
    judge_model = suite.judge_model,
    concurrency = suite.concurrency ?? CONCURRENCY,
    token_limit = suite.token_limit ?? TOKEN_LIMIT,
  } = request;
  const staticOnly = Boolean(request.static_only) && cases.some((item) => item.assert.some(needsModel));
  const job: Job = {
    principal,
    revision,
    point,
    model: request.model,
    suiteModel: suite.model,
    judgeModel: judge_model,
    staticOnly,
    concurrency,
    tokenLimit: token_limit,
  };
  const now = runtime.now();
  const summary: RunSummary = {
    id: newId('run', now),
    suite: name,
    digest: suite.digest,
    revision,
    project,
    store_revision: project === undefined ? undefined : point.revision,
    layers_digest: layersDigest,
    model: request.model,
    judge_model: request.judge_model,
    ...((request.draft || request.suite) && { draft: true }),
    status: 'running',
    passed: false,
    static_only: staticOnly,
    total: cases.length,
    done: 0,
    failed: 0,
    errors: 0,
    tokens: 0,
    author: principal.name,
    created_at: new Date(now).toISOString(),
  };
  return { job, summary, cases };
}

export async function startRun(
  runtime: Runtime,
  principal: Principal,
  name: string,
  request: RunRequest,
  labels?: string[],
): Promise<RunSummary> {
  const { job, summary, cases } = await prepareRun(runtime, principal, name, request);
  const draft = request.draft && (await draftOf(runtime, principal, request.draft));
  await callRun(runtime, summary.id, (run, requestId) =>
    run.start(requestId, { ...job, labels }, summary, { cases, draft }),
  );
  return summary;
}

async function findRun(runtime: Runtime, name: string, id: string): Promise<Run> {
  const run = await callRun(runtime, id, (object, requestId) => object.view(requestId));
  if (run?.suite === name) return run;
  throw new ForewordError('not_found', `The suite "${name}" has no run ${id}. GET /v1/evals/${name}/runs lists them.`);
}

/** A run belongs to the project that it tested, whoever owns its suite. */
export function requireOwnRun(principal: Principal, { id, project }: Pick<RunSummary, 'id' | 'project'>): void {
  if (mayUseProject(principal, project)) return;
  throw new ForewordError('forbidden', `${id} is not of this key's projects, ${principal.projects?.join(', ')}.`);
}

export async function readRun(runtime: Runtime, principal: Principal, name: string, id: string): Promise<Run> {
  const run = await findRun(runtime, name, id);
  requireOwnRun(principal, run);
  return run;
}

/** A run that has already ended stays as it is. */
export async function cancelRun(runtime: Runtime, principal: Principal, name: string, id: string): Promise<Run> {
  await readRun(runtime, principal, name, id);
  await callRun(runtime, id, (run, requestId) => run.cancel(requestId));
  return findRun(runtime, name, id);
}

/** The run goes on if its caller hangs up. */
export async function awaitRun(runtime: Runtime, { id, suite }: RunSummary): Promise<Run> {
  const progress = () => callRun(runtime, id, (run, requestId) => run.progress(requestId));
  for (let pause = 10; (await progress())?.status === 'running'; pause = Math.min(pause * 1.2, MAX_PAUSE_MS)) {
    await scheduler.wait(pause);
  }
  return findRun(runtime, suite, id);
}

export async function pageOfRuns(
  runtime: Runtime,
  principal: Principal,
  name: string,
  { limit, cursor, revision, project }: RunListQuery,
  filedUnder = name,
) {
  if (project) requireProject(principal, project);
  if (principal.projects) await requireRunSuite(runtime, principal, await readSuite(runtime, name));
  const projects = project ? [project] : principal.projects;
  const rows = await withDatabase(runtime.d1, (db) =>
    selectRuns<RunSummary>(db, filedUnder, { limit: limit + 1, before: cursor, revision, projects }),
  );
  if (!rows.length) await readSuite(runtime, name);
  return toPage(rows, limit, ({ id }) => id);
}

export async function listRuns(
  runtime: Runtime,
  principal: Principal,
  name: string,
  query: RunListQuery,
): Promise<RunList> {
  const { items, next_cursor } = await pageOfRuns(runtime, principal, name, query);
  return { runs: items, next_cursor };
}
