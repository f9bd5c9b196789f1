import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { Client } from '../../client/index.ts';
import { rerunPath } from '../../client/routes.ts';
import { MAX_RERUN_TURNS, type Rerun, type RerunRequestInput } from '../../schemas/rerun.ts';
import { asName, wholeNumber } from '../arguments.ts';
import { type Context, withServer } from '../command.ts';
import { EXIT, Failure } from '../failure.ts';
import { interruptible } from '../interrupt.ts';
import { projectFor } from '../own-project.ts';
import { readDraft } from '../read-draft.ts';
import { count, warn } from '../terminal.ts';
import { type FilterOptions, filterOf, withFilters } from '../turns/filter-options.ts';
import { printRerun } from '../turns/print-rerun.ts';
import { readLabel } from './label.ts';

const MAX_POLL_MS = 2000;

interface RerunOptions extends FilterOptions {
  oldRevision?: number;
  oldModel?: string;
  limit?: number;
  revision?: number;
  label?: string;
  ownLabel?: boolean;
  draft?: string;
  prune?: boolean;
  model?: string;
  judge?: boolean;
  judgeModel?: string;
  concurrency?: number;
  tokenLimit?: number;
}

/** With `--label` alone, the revision is the one that the label holds. */
async function revisionOf(client: Client, { revision, label, ownLabel, draft, project }: RerunOptions) {
  if (!label || revision !== undefined || draft !== undefined) return revision;
  return (await readLabel(client, label, ownLabel ? await projectFor(client, project) : undefined)).revision;
}

async function requestOf(client: Client, options: RerunOptions): Promise<RerunRequestInput> {
  const { limit, label, draft, prune, model, judge, concurrency } = options;
  if (prune && draft === undefined) throw new Failure('invalid', '--prune needs --draft.');
  if (options.ownLabel && !label) throw new Failure('invalid', '--own-label needs --label.');
  return {
    ...{ limit, label, model, judge, concurrency },
    turns: filterOf(options, options.oldRevision, options.oldModel),
    revision: await revisionOf(client, options),
    own_label: options.ownLabel,
    draft: draft === undefined ? undefined : (await readDraft(client, draft, prune)).layers,
    judge_model: options.judgeModel,
    token_limit: options.tokenLimit,
  };
}

async function follow(client: Client, body: RerunRequestInput, signal: AbortSignal): Promise<Rerun> {
  let rerun = await client.request<Rerun>('POST', '/v1/reruns', { body, timeoutMs: 60_000 });
  const path = rerunPath(rerun.id);
  warn(`Rerunning ${count(rerun.total, 'turn')} of ${rerun.project}. No tool runs. Ctrl-C cancels it.`);
  for (let pause = 50; rerun.status !== 'done'; pause = Math.min(2 * pause, MAX_POLL_MS)) {
    await sleep(pause, undefined, { signal }).catch(() => {});
    if (signal.aborted) {
      warn(`Cancelling ${rerun.id}.`);
      return client.request<Rerun>('POST', `${path}/cancel`, { idempotent: true });
    }
    const { done } = rerun;
    rerun = await client.request<Rerun>('GET', path);
    if (rerun.done > done) warn(`${rerun.done} of ${rerun.total}, ${count(rerun.tokens, 'token')}`);
  }
  return rerun;
}

/** Changed answers are findings, so it fails only if it was cancelled or some turn could not run. */
async function rerunTurns({ client, report }: Context, options: RerunOptions): Promise<void> {
  const body = await requestOf(client, options);
  const rerun = await interruptible((signal) => follow(client, body, signal));
  report(rerun, () => printRerun(rerun));
  if (rerun.cancelled || rerun.errors) process.exitCode = EXIT.failed;
}

export function addRerunCommand(program: Command): void {
  const command = program
    .command('rerun')
    .description('Have recorded turns answered again under other layers, and compare the answers');
  withServer(
    withFilters(command.optionsGroup('Which turns:'))
      .option('--old-revision <number>', 'only turns that had this revision', wholeNumber())
      .option('--old-model <model>', 'only turns that this model answered')
      .option('-n, --limit <number>', 'how many of the newest (default: 20)', wholeNumber(1, MAX_RERUN_TURNS))
      .optionsGroup('Against what:')
      .option('--revision <number>', 'the revision to test (default: the newest)', wholeNumber())
      .option('--label <label>', 'test what this label serves, or would serve with --revision or --draft', asName)
      .option('--own-label', "with --label: the project's own label, and not the store's")
      .addOption(new Option('--draft <folder>', "test a folder's unsaved layers").conflicts('revision'))
      .option('--prune', 'with --draft: leave out the layers that have no file, as push --prune would')
      .option('--model <provider:model>', 'the model to ask (default: the one that answered, or that the layers name)')
      .optionsGroup('Options:')
      .option('--judge', 'have a model say which answer it prefers')
      .option('--judge-model <provider:model>', 'the model that says so; this implies --judge')
      .option('--concurrency <number>', 'model calls at once', wholeNumber(1))
      .option('--token-limit <number>', 'provider tokens after which no further turn starts', wholeNumber(1)),
    rerunTurns,
  );
}
