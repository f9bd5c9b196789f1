import { ForewordError } from '../../../core/errors.ts';
import { baseOf, configOf } from '../../../core/layers/settings.ts';
import type { Warning } from '../../../core/types.ts';
import { ANTHROPIC_VERSION } from '../../../providers/upstream/providers.ts';
import type { Report } from '../../../schemas/turn.ts';
import type { Completion, CompletionRequest } from '../../models/complete.ts';
import { streamCompletion } from '../../models/stream.ts';
import { startRecord } from '../../recording/record.ts';
import { sessionTurn } from '../../turns/in-session.ts';
import { withFiles } from '../attachments/show.ts';
import { liveHistory, mcpToolsCalled, messagesFor } from '../history.ts';
import { stopperOf } from '../stop.ts';
import { historyTokens } from './compaction.ts';
import type { StepContext } from './context.ts';
import { handoffTools } from './handoff.ts';
import { requestHumanTools } from './request-human.ts';

/** The facts for the request's turn block. */
function turnContextOf({ conversation, turn, words, contract }: StepContext) {
  const { goal, summary, handoff } = conversation.store.get();
  const lines = [
    summary !== null && words('thread.compacted'),
    handoff && words('thread.handoff', { note: handoff.note }),
  ];
  const classify = conversation.runtime.settings.FOREWORD_HOSTED_CLASSIFIER === 'true';
  const wish = baseOf(contract) === 'support' ? undefined : (goal ?? undefined);
  return { ...turn.supplied, classify, goal: wish, thread: lines.filter(Boolean).join('\n') || undefined };
}

/** Sends the history to the model once, assembled by the session like any other request. `onText` says whether it showed the text. */
export async function requestAnswer(context: StepContext, onText: (text: string) => boolean): Promise<Completion> {
  const { conversation, turn, model, words } = context;
  const { runtime, store, session } = conversation;
  const { payer } = turn.message;
  const ref = conversation.ref();
  const rows = liveHistory(conversation, turn);
  const recordOverhead = (tokens: number) =>
    store.update({ overheadTokens: Math.max(0, tokens - historyTokens(context, rows)) });

  const isNew = ({ detail }: Warning) => !turn.warnings.some((known) => known.detail === detail);

  let report: Report | undefined;
  const assemble: CompletionRequest['assemble'] = async (request, target) => {
    const { format, id, warnings } = target;
    turn.warnings.push(...warnings.filter(isNew));
    // The memory tools can bring back what an MCP server once said.
    const untrusted_tools = [...mcpToolsCalled(rows), 'memory_search', 'memory_expand'];
    const continues = rows.findLast(({ message }) => message.role === 'user')?.kind === 'check';
    const assembled = await sessionTurn(
      runtime,
      ref,
      { format, request, overflow: 'trim', untrusted_tools, context: turnContextOf(context) },
      {
        systemMessages: 'reject',
        model: id,
        target,
        warnings,
        apiVersion: ANTHROPIC_VERSION,
        via: session,
        remembered: turn.remembered ?? [],
        continues,
        principal: payer,
      },
    );
    report = assembled.report;
    recordOverhead(report.tokens);
    const { record: recordId } = turn.message;
    const origin = { source: 'hosted' as const, payer: payer.id, owner: ref.owner, session: ref, via: session };
    const record = (chars: number) =>
      recordId ? startRecord(runtime, recordId, { ...origin, user: turn.sender?.user }, assembled, chars) : undefined;
    return { ...assembled, tokens: report.tokens, revision: report.revision, record };
  };
  const tools = { ...handoffTools(context), ...requestHumanTools(context) };
  const prompt = {
    messages: messagesFor(words, store.get().summary, await withFiles(context, rows)),
    tools: Object.keys(tools).length > 0 ? tools : undefined,
    maxOutputTokens: configOf(context.contract).max_output_tokens,
  };
  const { project, tenant } = context.contract.selection;
  const affinity = {
    get: () => session.target(ref, model),
    set: (name: string) => session.keepTarget(ref, model, name),
  };
  let isShown = false;
  // A second try has started the answer over already.
  const mayFallBack = () => !isShown || turn.tries > 0;
  const answer = await streamCompletion(
    runtime,
    { model, payer, project, tenant, prompt, assemble, session: ref.id, affinity, mayFallBack },
    conversation.signal,
    (text) => {
      if (onText(text) && text) isShown = true;
    },
    stopperOf(conversation, turn).signal,
  );

  turn.model = answer.model;
  turn.warnings.push(...answer.warnings.filter(isNew));
  // The session may have adopted edits for this very request.
  context.contract = (await session.contract(ref)).contract;
  // Another family's tokenizer may count a third more than ours, and the window is measured in its tokens.
  if (report && answer.usage.input > report.tokens) recordOverhead(answer.usage.input);
  if (report && !answer.estimated) await session.recordUsage(ref, [report.id, answer.usage]);
  if (answer.finishReason === 'content-filter' && !answer.text.trim()) {
    throw new ForewordError('upstream_failed', "The provider's content filter withheld the answer.");
  }
  return answer;
}
