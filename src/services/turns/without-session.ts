import { createCache } from '../../core/cache.ts';
import { maxInputTokens } from '../../core/prefix/budget.ts';
import { type CountedPrefix, countPrefix } from '../../core/turn/counted-prefix.ts';
import { DIGEST_CHARS, tokensOf } from '../../core/turn/measure.ts';
import { planTurn, type TurnInput } from '../../core/turn/plan.ts';
import { fitWithoutOwnTools } from '../../core/turn/plan-tools.ts';
import { locate, ownSystemText } from '../../core/turn/replay.ts';
import { reportTurn } from '../../core/turn/report.ts';
import type { Outline } from '../../core/turn/types.ts';
import type { Selection } from '../../core/types.ts';
import { chooseSettings } from '../../providers/model-settings.ts';
import type { Turn } from '../../schemas/turn.ts';
import type { ResolvedChain } from '../resolve/chain.ts';
import { lastKnownHead } from '../resolve/head.ts';
import { isWorthKeeping, resolvePrefix } from '../resolve/resolve.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadSeed } from '../runtime/wording.ts';
import { recallFor } from './recall.ts';
import { type Assembled, type AssembleOptions, classify, prefixSplitter, readTurn, writeTurn } from './steps.ts';

/** By the prefix's name. It saves counting the tokens of Foreword's tools on each turn. */
const countedPrefixes = createCache<CountedPrefix>({ mib: 2 });

/** A request is kept until it has been counted, so a longer one is counted at once. */
const MAX_UNCOUNTED_BYTES = 200_000;

/** Whether the true counts could change neither the request nor its warnings. Trimming leaves a quarter for the reply. */
function fitsUncounted({ messages, tools, system, declaredTools, cacheMinimum }: Outline, counted: CountedPrefix) {
  const { fit, prefix, ownTools } = counted;
  const callers = tokensOf([...messages, ...tools, ...system, ...declaredTools]);
  const ours = Math.max(fit.budget, prefix.tokens) + tokensOf(ownTools) + counted.rankTokens * system.length;
  const room = maxInputTokens(fit) * 0.75;
  return callers <= MAX_UNCOUNTED_BYTES && callers + ours <= room && prefix.tokens >= cacheMinimum;
}

/**
 * A turn with no session: nothing is frozen, replayed or kept. An eval gives the `chain` that it tests. With
 * `countsLater`, a request that is sure to fit is not counted until `count` is called.
 */
export async function assembleTurn(
  runtime: Runtime,
  selection: Selection,
  turn: Turn,
  options: AssembleOptions & { chain?: ResolvedChain; countsLater?: boolean },
): Promise<Assembled> {
  const tokenizer = await runtime.tokenizer();
  // It brings the registry of models up to date.
  await lastKnownHead(runtime, options.chain ? undefined : selection);
  let boundsOnly = options.countsLater;
  let split: ((text: string) => string[]) | undefined;
  const read = () => readTurn(turn, options, { mayBeIssued: () => false, splitPrefix: split, boundsOnly }, tokenizer);
  let parsed = read();
  const { model, stated } = parsed.outline;
  const usual = await resolvePrefix(runtime, selection, { model, stated }, options.chain);
  const { config, base } = usual;
  const { settings, warnings: omitted } = chooseSettings(options.dryRun ? {} : config, parsed.outline);
  const narrower = fitWithoutOwnTools(parsed.outline, usual, settings)?.withoutOwnTools;
  const { name, revision, prefix, fit, stale } = narrower
    ? await resolvePrefix(runtime, selection, { model, stated, withoutOwnTools: narrower }, options.chain)
    : usual;
  const known = countedPrefixes.get(name);
  const counted = known ?? countPrefix(prefix, fit, await loadSeed(runtime), [], tokenizer);
  if (!known && isWorthKeeping(selection)) countedPrefixes.set(name, counted);
  split = prefixSplitter(parsed, prefix.text);
  const mustCount = boundsOnly && !fitsUncounted(parsed.outline, counted);
  if (mustCount) boundsOnly = false;
  if (split || mustCount) parsed = read();
  const { outline } = parsed;
  const appended = ownSystemText(
    outline,
    (digest) => counted.ownLines.includes(digest) || digest === prefix.fingerprint.slice(0, DIGEST_CHARS),
  );
  const given = turn.context ?? {};
  const { steering, warnings } =
    given.classify && !options.dryRun
      ? await classify(
          runtime,
          parsed,
          given,
          { project: selection.project, tenant: selection.tenant, model: config.model },
          options.principal,
        )
      : { steering: given, warnings: [] };
  // An eval's case must not depend on what a real person has said.
  const recalls = selection.memory && selection.user && !options.dryRun && !options.chain;
  const recalled = recalls ? await recallFor(runtime, selection, parsed, options.principal) : undefined;
  const now = runtime.now();
  const input: TurnInput = {
    outline,
    place: locate(outline, undefined, now),
    counted,
    context: {
      ...steering,
      remembered: recalled?.items,
      surface: turn.surface === selection.surface ? undefined : turn.surface,
    },
    appended,
    trim: turn.overflow === 'trim',
    timezone: selection.timezone,
    base,
    config,
    settings,
    now,
  };
  function planWith(given: Outline) {
    const plan = planTurn({ ...input, outline: given }, tokenizer);
    const { project, tenant } = selection;
    const report = { id: 0, project, tenant, revision, stale, ...reportTurn({ ...input, outline: given }, plan) };
    report.warnings.push(...(options.warnings ?? []), ...omitted, ...warnings, ...(recalled?.warnings ?? []));
    return { patch: plan.patch, report, outline: given };
  }
  const { patch, report } = planWith(outline);
  const count = boundsOnly
    ? once(() => {
        boundsOnly = false;
        return planWith(read().outline);
      })
    : undefined;
  const from = { context: steering, remembered: recalled?.items, untrustedTools: turn.untrusted_tools };
  return { ...writeTurn(parsed, counted.additions, patch, options, from), report, count };
}

/** It lets go of `work`, and so of the request, once that has run. */
function once<Value>(work: (() => Value) | undefined): () => Value {
  let value: Value;
  return () => {
    if (work) [value, work] = [work(), undefined];
    return value;
  };
}
