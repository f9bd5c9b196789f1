import { ForewordError } from '../../core/errors.ts';
import type { CaseResult, EvalCase, Run, RunSummary } from '../../schemas/eval.ts';
import type { RerunResult } from '../../schemas/rerun.ts';
import { withDatabase } from '../../storage/database.ts';
import { writeRun } from '../../storage/evals.ts';
import type { Ref } from '../resolve/versions.ts';
import type { Remote } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type StoredPlan, type Trial, trialsOf } from './ablation/plan.ts';
import { abridge, reportAblation } from './ablation/report.ts';
import { notify } from './notify.ts';
import { type Allowance, runCase, type Terms } from './run-case.ts';

export interface Job extends Terms {
  concurrency: number;
  tokenLimit: number;
  /** The labels whose nightly check this is. */
  labels?: string[];
  /** Whether a rerun tests unsaved layers. */
  hasDraft?: boolean;
}

/** What a run starts with. `draft` holds its unsaved layers, a `plan` makes it an ablation, and `turns` a rerun. */
interface Material {
  cases: EvalCase[];
  draft?: Ref[];
  plan?: StoredPlan;
  turns?: string[];
}

/** What is left to do: a case, one trial of an ablation's case that is stored once, or a recorded turn. */
type Task = { at: number; item: EvalCase } | { at: number; trial: Trial } | { at: number; turn: string };

type Outcome = CaseResult | { status: CaseResult['status']; rerun: RerunResult };

/** One alarm takes this much of a run, to stay within an invocation's 1,000 queries and 15 minutes. */
const SLICE_CASES = 100;
const SLICE_MS = 5000;
const RETRY_MS = 2000;
/** Cloudflare queues an invocation's further calls, and their deadlines would run meanwhile. So cases queue here instead. */
const MAX_CONNECTIONS = 6;
const NOTIFY_ATTEMPTS = 6;
/** How long the results of a draft's run can be read. */
const DRAFT_KEPT_MS = 3_600_000;

const keyOf = (kind: string, at: number) => `${kind}:${String(at).padStart(5, '0')}`;

/** A run inside its Durable Object. Each result is stored as it comes, so a restart repeats only the cases in flight. */
export function createRun(runtime: Runtime, storage: DurableObjectStorage) {
  const { kv } = storage;
  const summary = () => kv.get('summary') as RunSummary;
  const results = () => Array.from(kv.list<CaseResult>({ prefix: 'result:' }), ([, result]) => result);

  /** Gates and lists read D1, so they never see a draft's run. */
  async function publish(latest: RunSummary): Promise<void> {
    if (!latest.draft) await withDatabase(runtime.d1, (db) => writeRun(db, latest));
  }

  const allowanceOf = ({ tokenLimit }: Job): Allowance => ({
    require() {
      if (kv.get('stopped') || summary().cancelled)
        throw new ForewordError('rate_limited', 'It was stopped before this answer.');
      if (summary().tokens < tokenLimit) return;
      throw new ForewordError(
        'rate_limited',
        `The run has spent its token_limit of ${tokenLimit}. Raise it to run this case.`,
      );
    },
    spend({ input, output }) {
      const now = summary();
      kv.put('summary', { ...now, tokens: now.tokens + input + output });
    },
  });

  function record(at: number, result: Outcome): void {
    const now = summary();
    if (now.cancelled) return;
    const count = (status: CaseResult['status']) => Number(result.status === status);
    storage.transactionSync(() => {
      kv.delete(keyOf('case', at));
      kv.put(keyOf('result', at), result);
      kv.put('summary', {
        ...now,
        done: now.done + 1,
        failed: now.failed + count('failed'),
        errors: now.errors + count('error'),
      });
    });
  }

  async function runTask(job: Job, allowance: Allowance, task: Task): Promise<Outcome> {
    if ('turn' in task) {
      const rerun = await (await import('./rerun/rerun-turn.ts')).rerunTurn(runtime, job, allowance, task.turn);
      return { rerun, status: rerun.error ? 'error' : 'passed' };
    }
    if ('item' in task) return runCase(runtime, job, allowance, task.item);
    const { caseAt, without } = task.trial;
    const item = kv.get(keyOf('item', caseAt)) as EvalCase;
    return abridge(await runCase(runtime, job, allowance, item, { now: Date.parse(summary().created_at), without }));
  }

  function storeAblation(plan: StoredPlan, cases: EvalCase[]): void {
    kv.put('plan', plan);
    for (const [at, item] of cases.entries()) kv.put(keyOf('item', at), item);
    for (const [at, trial] of trialsOf(plan).entries()) kv.put(keyOf('case', at), { at, trial });
  }

  function withDraft(job: Job): Job {
    const draft = Array.from(kv.list<Ref>({ prefix: 'draft:' }), ([, ref]) => [ref.id, ref] as const);
    return draft.length > 0 ? { ...job, overlay: new Map(draft) } : job;
  }

  async function runSlice(job: Job): Promise<void> {
    const waiting = [...kv.list<Task>({ prefix: 'case:', limit: SLICE_CASES })].values();
    const until = runtime.now() + SLICE_MS;
    const allowance = allowanceOf(job);
    const work = async () => {
      for (const [, task] of waiting) {
        record(task.at, await runTask(job, allowance, task));
        if (runtime.now() > until || summary().cancelled) return;
      }
    };
    await Promise.all(Array.from({ length: Math.min(job.concurrency, MAX_CONNECTIONS) }, work));
  }

  async function advance(job: Job): Promise<void> {
    await runSlice(withDraft(job));
    const now = summary();
    if (now.cancelled) return;
    if (now.done < now.total) {
      await storage.setAlarm(Date.now());
      await publish(now);
      return;
    }
    const checkedNothing = now.static_only && results().every(({ status }) => status === 'skipped');
    const finished: RunSummary = { ...now, status: 'done', passed: now.failed + now.errors === 0 && !checkedNothing };
    // Gates read D1, so it learns of the end before any caller does.
    await publish(finished);
    kv.put('summary', finished);
  }

  /** A cancelled run leaves cases behind, and a draft's layers are kept no longer than they are needed. */
  function dropLeftovers(): void {
    for (const prefix of ['case:', 'draft:']) for (const [key] of [...kv.list({ prefix })]) kv.delete(key);
  }

  async function expire(): Promise<void> {
    const at = kv.get<number>('expires') ?? runtime.now() + DRAFT_KEPT_MS;
    if (runtime.now() >= at) return storage.deleteAll();
    kv.put('expires', at);
    await storage.setAlarm(Date.now() + at - runtime.now());
  }

  async function finish({ labels }: Job): Promise<void> {
    const { cancelled, draft } = summary();
    dropLeftovers();
    if (draft) await expire();
    // The calls that were under way have added their tokens since the run was cancelled.
    else if (cancelled) await publish(summary());
    else if (labels) await notifyOnce(labels);
  }

  async function notifyOnce(labels: string[]): Promise<void> {
    const attempts = kv.get<number>('notified') ?? 0;
    if (attempts >= NOTIFY_ATTEMPTS) return;
    const isSent = await notify(runtime, labels, summary());
    kv.put('notified', isSent ? NOTIFY_ATTEMPTS : attempts + 1);
    if (!isSent) await storage.setAlarm(Date.now() + RETRY_MS * 4 ** attempts);
  }

  return {
    async start(job: Job, first: RunSummary, { cases, draft = [], plan, turns = [] }: Material): Promise<void> {
      if (summary()) return;
      await publish(first);
      storage.transactionSync(() => {
        kv.put('job', job);
        kv.put('summary', first);
        for (const [at, ref] of draft.entries()) kv.put(keyOf('draft', at), ref);
        for (const [at, turn] of turns.entries()) kv.put(keyOf('case', at), { at, turn });
        if (plan) storeAblation(plan, cases);
        else for (const [at, item] of cases.entries()) kv.put(keyOf('case', at), { at, item });
      });
      await storage.setAlarm(Date.now());
    },

    /** Ends the run now. Calls under way are left to finish, so that their tokens are counted, and their answers are dropped. */
    async cancel(): Promise<void> {
      const now = summary();
      if (now.status === 'running' && now.done < now.total) {
        kv.put('summary', { ...now, status: 'done', cancelled: true });
        await storage.setAlarm(Date.now());
      }
      if (summary().cancelled) await publish(summary());
    },

    /** For an ablation: no further model call starts, and what is left ends as errors. */
    stop: (): void => kv.put('stopped', true),

    progress: (): RunSummary | undefined => summary(),

    view: (): Run | undefined => summary() && { ...summary(), results: results() },

    viewRerun() {
      const job = kv.get<Job>('job');
      const stored = Array.from(kv.list<{ rerun: RerunResult }>({ prefix: 'result:' }), ([, { rerun }]) => rerun);
      return job && { summary: summary(), tokenLimit: job.tokenLimit, hasDraft: job.hasDraft, results: stored };
    },

    viewAblation() {
      const plan = kv.get<StoredPlan>('plan');
      if (!plan) return undefined;
      const stored = kv.list<CaseResult>({ prefix: 'result:' });
      const byTrial = new Map(Array.from(stored, ([key, result]) => [Number(key.split(':')[1]), result]));
      const { repeat, calls, skipped_cases } = plan;
      return { summary: summary(), report: { repeat, calls, skipped_cases, ...reportAblation(plan, byTrial) } };
    },

    async alarm(): Promise<void> {
      const job = kv.get<Job>('job');
      if (!job) return;
      try {
        if (summary().status === 'running') await advance(job);
        if (summary().status === 'done') await finish(job);
      } catch (error) {
        // The runtime gives up on an alarm after six failures, and D1 may be away for longer.
        runtime.log('eval_run_delayed', { run: summary().id, name: (error as Error).name });
        await storage.setAlarm(Date.now() + RETRY_MS);
      }
    },
  };
}

export type RunApi = ReturnType<typeof createRun>;
export type RunStub = Remote<Omit<RunApi, 'alarm'>>;
