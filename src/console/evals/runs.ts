import { runPath, suitePath } from '../../client/routes.ts';
import type { EvalCaseInput, Run, RunList, RunRequest, RunSummary, StoredSuite } from '../../schemas/eval.ts';
import { change, useApi, usePolling } from '../api/queries.ts';

export const suiteHref = (suite: string) => `/evals/${encodeURI(suite)}`;

export const useSuite = (suite: string) => useApi<StoredSuite>(suitePath(suite));

/** Creates the suite if there is none. */
export const addCase = (suite: string, body: EvalCaseInput, headers?: Record<string, string>) =>
  change<StoredSuite>('POST', `${suitePath(suite)}/cases`, { body, headers });

export const isRunning = (run?: RunSummary) => run?.status === 'running';

/** Newest first, and read again until none is running. */
export function useRuns(suite: string, revision?: number, project?: string) {
  const list = useApi<RunList>(runPath(suite), { revision, project });
  usePolling(list, list.data?.runs.some(isRunning));
  return list;
}

export function useRun(suite: string, id?: string) {
  const run = useApi<Run>(id && runPath(suite, id));
  usePolling(run, isRunning(run.data));
  return run;
}

export const startRun = (suite: string, body: RunRequest) =>
  change<RunSummary>('POST', runPath(suite), { query: { async: 1 }, body });

export const cancelRun = ({ suite, id }: RunSummary) => change('POST', `${runPath(suite, id)}/cancel`);

/** Why two runs cannot show what a revision fixed or broke, if they cannot. */
export function whyUnlike(a: RunSummary, b: RunSummary): string | undefined {
  if (a.digest !== b.digest) return 'The suite was edited between these two runs';
  if (a.static_only !== b.static_only) return 'Only one of these two runs called a model';
  if (a.project !== b.project) return 'These two runs are of different projects';
  return a.model !== b.model || a.judge_model !== b.judge_model ? 'These two runs named different models' : undefined;
}
