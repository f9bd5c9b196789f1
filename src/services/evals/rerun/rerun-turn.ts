// Has a model answer one recorded turn again, and sets the two answers side by side. No tool runs.
import { ForewordError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { toolCallsIn } from '../../../core/messages.ts';
import { findTargets, type Target } from '../../../core/models/registry.ts';
import type { Warning } from '../../../core/types.ts';
import type { RerunAnswer, RerunResult } from '../../../schemas/rerun.ts';
import { sideModel } from '../../models/choose.ts';
import { type Completion, generateCompletion } from '../../models/complete.ts';
import { registryFor } from '../../models/targets.ts';
import type { WholeRecord } from '../../record-store/read.ts';
import { caseOf } from '../../recording/case.ts';
import { requireRecord } from '../../recording/turns.ts';
import { resolvePrefix } from '../../resolve/resolve.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { compareAnswers } from '../../side-prompts/compare.ts';
import { askModel } from '../ask.ts';
import { type Allowance, abridged, linesOf, type Terms } from '../run-case.ts';
import { chainIn } from '../scope.ts';
import { resentRequest } from './resend.ts';

function oldAnswerOf({ summary, replied }: WholeRecord): RerunAnswer {
  const { provider, model, answer, usage } = summary;
  const { input_tokens = 0, output_tokens = 0, cost = null } = usage ?? {};
  const tool_calls = toolCallsIn(replied).map((call) => ({ name: call.name, arguments: call.arguments }));
  return { model: `${provider}:${model}`, text: abridged(answer), tool_calls, input_tokens, output_tokens, cost };
}

function newAnswerOf({ model, text, calls, usage, cost }: Completion): RerunAnswer {
  const tool_calls = calls.map(({ name, input }) => ({ name, arguments: input }));
  return { model, text: abridged(text), tool_calls, input_tokens: usage.input, output_tokens: usage.output, cost };
}

async function answerAgain(runtime: Runtime, terms: Terms, record: WholeRecord, warnings: Warning[]) {
  const { principal } = terms;
  const { summary, report } = record;
  const { case: item, warnings: lacking } = caseOf(record);
  const selection = { ...item.select, revision: terms.revision };
  const chain = await chainIn(runtime, terms, item.select);
  const { config } = await resolvePrefix(runtime, selection, {}, chain);
  const model =
    terms.model ?? ((summary.source === 'hosted' && config.model) || `${summary.provider}:${summary.model}`);
  const targets = findTargets(await registryFor(runtime, model), model);
  const resend = async ({ id, stated }: Target) =>
    resentRequest(record, await resolvePrefix(runtime, selection, { model: id, stated }, chain), id);
  const [first] = targets;
  const resent = first && targets.every(({ format }) => format === summary.format) && (await resend(first));
  if (resent) {
    warnings.push(...resent.warnings);
    return generateCompletion(runtime, {
      ...{ model, payer: principal, project: summary.project, tenant: summary.tenant },
      // The SDK only sends the request and reads the answer.
      prompt: { messages: [{ role: 'user', content: '…' }] },
      assemble: async (_, target) => ({ ...((await resend(target)) ?? resent), headers: {}, tokens: report.tokens }),
    });
  }
  const detail =
    'The request could not be sent as it was, so it was built again from its text, without its earlier turn blocks.';
  warnings.push({ code: 'request_rebuilt', detail }, ...lacking);
  const asked = { ...selection, model, max_output_tokens: config.max_output_tokens };
  return askModel(runtime, principal, asked, chain, item, { now: Date.parse(report.created_at) });
}

const written = ({ text, tool_calls }: RerunAnswer) =>
  [text, ...tool_calls.map((call) => JSON.stringify({ tool_call: call }))].filter(Boolean).join('\n');

/** Judges tend to favour one position, so the turn's id decides which answer comes first. */
async function judge(
  runtime: Runtime,
  terms: Terms,
  allowance: Allowance,
  record: WholeRecord,
  answers: Record<'old' | 'new', RerunAnswer>,
) {
  const { id, project, tenant } = record.summary;
  const [first, second] = sha256(id) < '8' ? (['old', 'new'] as const) : (['new', 'old'] as const);
  const { case: item } = caseOf(record);
  const given = { transcript: linesOf(item), facts: item.context && JSON.stringify(item.context) };
  const material = { ...given, first: written(answers[first]), second: written(answers[second]) };
  const model = terms.judgeModel ?? sideModel(runtime.settings) ?? answers.new.model;
  allowance.require();
  const verdict = await compareAnswers(runtime, model, material, { payer: terms.principal, project, tenant });
  allowance.spend(verdict.usage);
  const { better, reason } = verdict.read();
  const prefers = { first, second, neither: 'neither' as const }[better];
  return { prefers, reason, model: verdict.model, model_labelled: true as const };
}

/** A turn that could not run has an `error`. It never throws. */
export async function rerunTurn(
  runtime: Runtime,
  terms: Terms,
  allowance: Allowance,
  turn: string,
): Promise<RerunResult> {
  const result: RerunResult = { turn, said: '', revision: 0, feedback: null, old: null, new: null, warnings: [] };
  try {
    const { record } = await requireRecord(runtime, terms.principal, turn);
    const { said, revision, feedback } = record.summary;
    const old = oldAnswerOf(record);
    Object.assign(result, { said: abridged(said), revision, feedback, old });
    allowance.require();
    const completion = await answerAgain(runtime, terms, record, result.warnings);
    allowance.spend(completion.usage);
    result.new = newAnswerOf(completion);
    result.warnings.push(...completion.warnings);
    if (completion.finishReason === 'length')
      result.warnings.push({ code: 'truncated', detail: 'The model reached its limit on output before it finished.' });
    if (terms.judges && written(old) !== written(result.new))
      result.preference = await judge(runtime, terms, allowance, record, { old, new: result.new });
    return result;
  } catch (error) {
    if (!(error instanceof ForewordError)) runtime.log('eval_case_failed', { name: (error as Error).name });
    const message = error instanceof ForewordError ? error.message : 'Foreword failed on this turn.';
    return { ...result, error: result.new ? `The judge gave no verdict. ${message}` : message };
  }
}
