import { type Command, Option } from 'commander';
import type { Client } from '../../client/index.ts';
import type { Run, RunRequest, SuiteSummary } from '../../schemas/eval.ts';
import { ablate } from '../ablate.ts';
import { asName, repeated, wholeNumber } from '../arguments.ts';
import { type Context, withServer } from '../command.ts';
import { EXIT, Failure, ignoring } from '../failure.ts';
import { interruptible } from '../interrupt.ts';
import { junitOf } from '../junit.ts';
import { listAll } from '../list-all.ts';
import { projectFor } from '../own-project.ts';
import { readDraft } from '../read-draft.ts';
import { cancelRuns, describeRun, runSuite } from '../run-suite.ts';
import { warn } from '../terminal.ts';
import { writeWhole } from '../write-file.ts';
import { readLabel } from './label.ts';

interface EvalOptions {
  seed?: boolean;
  revision?: number;
  label?: string;
  project?: string;
  draft?: string;
  prune?: boolean;
  model?: string;
  judgeModel?: string;
  concurrency?: number;
  tokenLimit?: number;
  static?: boolean;
  junit?: string;
  cancel?: string | true;
  ablate?: boolean;
  repeat?: number;
  case?: string[];
  layer?: string[];
  dryRun?: boolean;
}

/** Every suite, or with a project, those that can run on it. A team does not list the store's gate, so it is added. */
async function namesFor(client: Client, suites: { name: string; project?: string }[], options: EvalOptions) {
  const project = await projectFor(client, options.project);
  const names = suites.filter((suite) => !project || (suite.project ?? project) === project).map(({ name }) => name);
  const label = project ? await readLabel(client, options.label ?? 'live', project).catch(ignoring(404)) : undefined;
  if (label?.inherited_gate && !options.model && !options.judgeModel) names.push(label.inherited_gate);
  if (names.length) return names;
  throw new Failure('notFound', 'There are no suites. Push one as evals/NAME.json, or pass --seed.');
}

/** With `--label` alone, the revision is the one that the label holds. */
async function requestOf(client: Client, options: EvalOptions, suiteProject?: string): Promise<RunRequest> {
  const { revision, label, project, draft } = options;
  const isLabelled = label && revision === undefined && draft === undefined;
  return {
    revision: isLabelled ? (await readLabel(client, label, project ?? suiteProject)).revision : revision,
    label,
    project,
    model: options.model,
    judge_model: options.judgeModel,
    concurrency: options.concurrency,
    token_limit: options.tokenLimit,
    static_only: options.static,
  };
}

async function runSuites({ client, report }: Context, named: string[], options: EvalOptions): Promise<void> {
  const draft = options.draft === undefined ? undefined : await readDraft(client, options.draft, options.prune);
  const known = draft?.suites.size
    ? Array.from(draft.suites, ([name, { project }]) => ({ name, project }))
    : await listAll<SuiteSummary>(client, '/v1/evals', 'evals');
  const names = [...new Set(named.length ? named : await namesFor(client, known, options))];
  const runs: Run[] = [];
  await interruptible(async (signal) => {
    for (const name of names) {
      if (signal.aborted) return;
      const request = await requestOf(client, options, known.find((suite) => suite.name === name)?.project);
      // A save in the meantime must not give the suites different revisions.
      request.revision ??= runs[0]?.revision;
      const body = { ...request, draft: draft?.layers, suite: draft?.suites.get(name) };
      runs.push(await runSuite(client, name, body, signal));
    }
  });
  const notStarted = names.slice(runs.length);
  if (notStarted.length) warn(`Not started: ${notStarted.join(', ')}.`);
  const passed = !notStarted.length && runs.every((run) => run.passed);
  report({ passed, runs }, () => runs.forEach(describeRun));
  if (options.junit) await writeWhole(options.junit, junitOf(runs));
  if (!passed) process.exitCode = EXIT.failed;
}

async function evaluate(context: Context, named: string[], options: EvalOptions): Promise<void> {
  const { repeat, case: cases, layer: layers, dryRun, cancel } = options;
  const suites = options.seed ? [...named, 'seed'] : named;
  if (!options.ablate && (repeat || cases || layers || dryRun))
    throw new Failure('invalid', '--repeat, --case, --layer and --dry-run need --ablate.');
  if (options.prune && options.draft === undefined) throw new Failure('invalid', '--prune needs --draft.');
  if (!options.ablate && !cancel) return runSuites(context, suites, options);
  const [suite, ...more] = suites;
  if (!suite || more.length)
    throw new Failure('invalid', `Name one suite to ${cancel ? 'cancel the runs of' : 'ablate'}, or pass --seed.`);
  if (cancel) return cancelRuns(context, suite, cancel === true ? undefined : cancel, options.project);
  return ablate(context, suite, { ...(await requestOf(context.client, options)), repeat, cases, layers }, dryRun);
}

export function addEvalCommand(program: Command): void {
  withServer(
    program
      .command('eval')
      .description('Run suites, and exit with 1 unless each passes')
      .argument(
        '[suites...]',
        "their names (default: the draft's suites, or else all stored ones, and a project's inherited gate)",
        repeated(asName),
      )
      .option('--seed', 'run the suite that ships with the seed')
      .option('--revision <number>', 'the revision to test (default: the newest)', wholeNumber())
      .option('--label <label>', 'test what this label serves, or would serve with --revision or --draft', asName)
      .option('--project <project>', "test what this project would serve (default: the suite's project)", asName)
      .addOption(
        new Option('--draft <folder>', "test a folder's unsaved layers and suites; this opens no gate").conflicts(
          'revision',
        ),
      )
      .option('--prune', 'with --draft: leave out the layers that have no file, as push --prune would')
      .option('--model <format:model>', 'the model for cases that name none')
      .option('--judge-model <format:model>', 'the model that scores rubrics')
      .option('--concurrency <number>', 'model calls at once', wholeNumber(1))
      .option('--token-limit <number>', 'provider tokens after which no further case starts', wholeNumber(1))
      .option('--static', 'check only the assertions that need no model')
      .option('--junit <file>', 'also write the results as JUnit XML')
      .addOption(
        new Option('--cancel [run]', 'cancel this run of the suite (default: all that are under way)').conflicts([
          'ablate',
          'draft',
          'junit',
        ]),
      )
      .addOption(
        new Option(
          '--ablate',
          'run one suite with each paragraph of the prompt left out in turn; this opens no gate',
        ).conflicts(['static', 'junit', 'draft']),
      )
      .option('--repeat <number>', 'with --ablate: how often to run each case on each prompt', wholeNumber(1))
      .option('--case <name>', 'with --ablate: only this case; may be given again', repeated(String))
      .option(
        '--layer <id>',
        "with --ablate: only this layer's paragraphs, where Foreword's own are seed; may be given again",
        repeated(String),
      )
      .option('--dry-run', 'with --ablate: list the paragraphs and count the calls, and call no model'),
    evaluate,
  );
}
