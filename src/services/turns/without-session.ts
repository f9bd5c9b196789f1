import { createCache } from '../../core/cache.ts';
import { type CountedPrefix, countPrefix } from '../../core/turn/counted-prefix.ts';
import { DIGEST_CHARS } from '../../core/turn/measure.ts';
import { planTurn, type TurnInput } from '../../core/turn/plan.ts';
import { fitWithoutOwnTools } from '../../core/turn/plan-tools.ts';
import { locate, ownSystemText } from '../../core/turn/replay.ts';
import { reportTurn } from '../../core/turn/report.ts';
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

/** A turn with no session: nothing is frozen, replayed or kept. An eval gives the `chain` that it tests. */
export async function assembleTurn(
  runtime: Runtime,
  selection: Selection,
  turn: Turn,
  options: AssembleOptions & { chain?: ResolvedChain },
): Promise<Assembled> {
  const tokenizer = await runtime.tokenizer();
  // It brings the registry of models up to date.
  await lastKnownHead(runtime, options.chain ? undefined : selection);
  let parsed = readTurn(turn, options, { mayBeIssued: () => false }, tokenizer);
  const { model, stated } = parsed.outline;
  const usual = await resolvePrefix(runtime, selection, { model, stated }, options.chain);
  const { config, base } = usual;
  const { settings, warnings: omitted } = chooseSettings(options.dryRun ? {} : config, parsed.outline);
  const narrower = fitWithoutOwnTools(parsed.outline, usual, settings)?.withoutOwnTools;
  const { name, revision, prefix, fit, stale } = narrower
    ? await resolvePrefix(runtime, selection, { model, stated, withoutOwnTools: narrower }, options.chain)
    : usual;
  const split = prefixSplitter(parsed, prefix.text);
  if (split) parsed = readTurn(turn, options, { mayBeIssued: () => false, splitPrefix: split }, tokenizer);
  const { outline } = parsed;
  const known = countedPrefixes.get(name);
  const counted = known ?? countPrefix(prefix, fit, await loadSeed(runtime), [], tokenizer);
  if (!known && isWorthKeeping(selection)) countedPrefixes.set(name, counted);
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
  const plan = planTurn(input, tokenizer);
  const report = {
    id: 0,
    project: selection.project,
    tenant: selection.tenant,
    revision,
    stale,
    ...reportTurn(input, plan),
  };
  report.warnings.push(...(options.warnings ?? []), ...omitted, ...warnings, ...(recalled?.warnings ?? []));
  const from = { context: steering, remembered: recalled?.items, untrustedTools: turn.untrusted_tools };
  return { ...writeTurn(parsed, counted.additions, plan.patch, options, from), report };
}
