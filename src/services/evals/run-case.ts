import { ForewordError } from '../../core/errors.ts';
import type { Selection, Usage } from '../../core/types.ts';
import { type CaseResult, type EvalCase, STATIC_ASSERTIONS } from '../../schemas/eval.ts';
import type { Principal } from '../access/permissions.ts';
import { defaultModel, sideModel } from '../models/choose.ts';
import type { Completion } from '../models/complete.ts';
import type { ResolvedChain } from '../resolve/chain.ts';
import { buildContract } from '../resolve/contract.ts';
import { resolvePrefix } from '../resolve/resolve.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { textWithout } from './ablation/paragraphs.ts';
import type { Variant } from './ask.ts';
import { check, type Subject } from './assertions.ts';
import { chainIn, type RunScope } from './scope.ts';

/** How a run treats each of its cases. */
export interface Terms extends RunScope {
  principal: Principal;
  model?: string;
  suiteModel?: string;
  judgeModel?: string;
  staticOnly: boolean;
  /** In a rerun, whether a model compares the answers. */
  judges?: boolean;
}

/** The run's provider tokens. `require` throws once they are spent. */
export interface Allowance {
  require(): void;
  spend(usage: Usage): void;
}

const OUTPUT_KEPT = 20_000;

const UNFINISHED: Partial<Record<Completion['finishReason'], string>> = {
  length: 'The answer was cut off by the output limit.',
  'content-filter': "The answer was cut off by the provider's filter.",
  error: 'The provider broke the answer off with an error.',
};
const VISIBLE = /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/** An answer that is missing, or only partly there, would pass every check for what it must not say or do. */
function requireWhole({ finishReason, text, calls }: Completion): void {
  const isEmpty = !VISIBLE.test(text) && !calls.some(({ name }) => name);
  const fault = UNFINISHED[finishReason] ?? (isEmpty && 'The answer has no text, tool call or card.');
  if (fault) throw new ForewordError('model_output_invalid', fault);
}

export const abridged = (text: string) =>
  text.length > OUTPUT_KEPT ? `${text.slice(0, OUTPUT_KEPT).toWellFormed()}… [${text.length} characters in all]` : text;

/** A case's messages as a judge reads them. */
export const linesOf = ({ messages = [] }: Pick<EvalCase, 'messages'>) =>
  messages.map((message) => {
    const made = message.role === 'assistant' ? (message.tool_calls ?? []) : [];
    return {
      role: message.role,
      content: [message.content, ...made.map((call) => JSON.stringify({ tool_call: call.function }))]
        .filter(Boolean)
        .join('\n'),
    };
  });

function transcriptOf(item: EvalCase, { text, calls }: Completion) {
  const content = [text, ...calls.map(({ name, input }) => JSON.stringify({ tool_call: { name, arguments: input } }))]
    .filter(Boolean)
    .join('\n');
  return [...linesOf(item), { role: 'assistant', content }];
}

/** The model is the case's, the run's, the layers' or the suite's. So a layer's new model is the one that a gate tests. */
export async function resolveCase(runtime: Runtime, terms: Terms, { select }: EvalCase) {
  const chain = await chainIn(runtime, terms, select);
  async function resolveWith(model?: string) {
    const selection = { ...select, model, revision: terms.revision };
    return { selection, chain, ...(await resolvePrefix(runtime, selection, {}, chain)) };
  }
  const resolved = await resolveWith(select.model ?? select.config?.model ?? terms.model);
  return resolved.config.model || !terms.suiteModel ? resolved : resolveWith(terms.suiteModel);
}

/** A case that could not run is an error. It never throws. */
export async function runCase(
  runtime: Runtime,
  terms: Terms,
  allowance: Allowance,
  item: EvalCase,
  ablation?: { now: number; without?: string },
): Promise<CaseResult> {
  const { principal } = terms;
  let selection: Selection = item.select;
  let chain: ResolvedChain;
  let model: string | undefined;
  let max_output_tokens: number | undefined;
  const result: CaseResult = { name: item.name, status: 'skipped', passed: false, assertions: [] };
  let answered: Completion | undefined;
  let variant: Variant | undefined;

  async function answer(): Promise<Completion> {
    if (answered) return answered;
    if (!model) {
      throw new ForewordError(
        'provider_not_configured',
        'No model is named. Give "model" as PROVIDER:MODEL in the case, the suite, the run or a layer\'s config, or set FOREWORD_DEFAULT_MODEL.',
      );
    }
    allowance.require();
    answered = await (await import('./ask.ts')).askModel(
      runtime,
      principal,
      { ...selection, max_output_tokens, model },
      chain,
      item,
      variant,
    );
    const { text, calls, usage, warnings } = answered;
    if (warnings.length > 0) result.warnings = warnings;
    allowance.spend(usage);
    const output = abridged(text);
    Object.assign(result, { model: answered.model, output, tool_calls: calls.map(({ name }) => name) });
    requireWhole(answered);
    return answered;
  }

  async function judge(rubric: string) {
    const transcript = transcriptOf(item, await answer());
    allowance.require();
    const { runSidePrompt } = await import('../side-prompts/run.ts');
    const options = {
      payer: principal,
      project: selection.project,
      tenant: selection.tenant,
      model: terms.judgeModel ?? sideModel(runtime.settings) ?? model,
    };
    const { output, usage } = await runSidePrompt(runtime, 'judge', { transcript, rubric }, options).catch((error) => {
      throw error instanceof ForewordError
        ? new ForewordError(error.code, `The judge gave no verdict. ${error.message}`)
        : error;
    });
    allowance.spend(usage);
    return output;
  }

  const assertions = item.assert.filter(({ type }) => !terms.staticOnly || STATIC_ASSERTIONS.includes(type));
  if (!assertions.length) return result;
  try {
    const resolved = await resolveCase(runtime, terms, item);
    const { prefix, config } = resolved;
    ({ selection, chain } = resolved);
    ({ max_output_tokens } = config);
    model = config.model ?? defaultModel(runtime.settings);
    result.prompt_tokens = prefix.tokens;
    variant = ablation && { now: ablation.now };
    if (variant && ablation?.without) {
      variant.prefix = textWithout(prefix, ablation.without);
      result.prompt_tokens = (await runtime.tokenizer()).count(variant.prefix);
    }
    const subject: Subject = {
      runtime,
      prefix,
      answer,
      judge,
      cardTools: async () => (await buildContract(runtime, selection, chain.point, chain.refs)).cardTools,
    };
    for (const assertion of assertions) result.assertions.push(await check(subject, assertion));
    const passed = result.assertions.every((assertion) => assertion.passed);
    return { ...result, passed, status: passed ? 'passed' : 'failed' };
  } catch (error) {
    if (error instanceof ForewordError) return { ...result, status: 'error', error: error.message };
    runtime.log('eval_case_failed', { name: (error as Error).name });
    return { ...result, status: 'error', error: 'Foreword failed on this case.' };
  }
}
