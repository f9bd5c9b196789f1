import { sha256 } from '../../../core/hash.ts';
import { canonicalJson } from '../../../core/json.ts';
import type { PendingCalls, ToolCall } from '../../../storage/conversation/turn.ts';
import { approvalNeeded, type Caller, callMcpTool } from '../../integrations/mcp.ts';
import { randomHex } from '../../runtime/ids.ts';
import { traceTool } from '../../tracing/spans.ts';
import { requestApproval } from '../approvals/request.ts';
import type { CallResult } from '../history.ts';
import { loadStepContext, type Step, type StepContext, type Transition } from './context.ts';
import { cutResult, errorResult, finishCall } from './finish-call.ts';

const signatureOf = ({ name, input }: ToolCall) => JSON.stringify([name, input]);

/** Leads a call to its server, or first to whoever must approve it. */
export async function startMcpCall(context: StepContext, { call, queued }: PendingCalls): Promise<Transition> {
  const { conversation, turn, words, contract } = context;
  if (turn.interrupted?.includes(signatureOf(call))) {
    return finishCall(context, { call, queued, after: 'calling_model' }, errorResult(words('call.not_repeated')));
  }
  const needed = await approvalNeeded(conversation.runtime, contract.selection.project, call);
  return needed ? requestApproval(context, { call, queued }, needed) : { next: { name: 'calling_mcp', call, queued } };
}

function callerOf({ conversation, turn, contract }: StepContext): Caller {
  const { project, tenant, surface } = contract.selection;
  return { user: turn.sender?.user, project, tenant, session: conversation.ref().id, surface };
}

/**
 * The same call for the same message has the same id, whether the model repeats it after a timeout or the message is
 * sent again. Once the server has answered it in this turn, a further one is a new call, as when a model polls.
 */
function callIdOf({ conversation: { store }, turn }: StepContext, { name, input }: ToolCall): string {
  if (!store.get().callSalt) store.update({ callSalt: randomHex(16) });
  const call = canonicalJson([store.get().callSalt, turn.message.id, name, input]);
  for (let repeat = 0; ; repeat++) {
    const id = `call_${sha256(`${call}${repeat}`).slice(0, 32)}`;
    if (!turn.answered?.includes(id)) return id;
  }
}

function reportInterruption({ conversation, turn, words }: StepContext, call: ToolCall): CallResult {
  const detail = `The service restarted during a call of ${call.name}. It may have taken effect, and was not sent again.`;
  const warning = { code: 'tool_call_interrupted', detail };
  conversation.recordFailure(warning);
  turn.warnings.push(warning);
  turn.interrupted = [...(turn.interrupted ?? []), signatureOf(call)];
  return { ...errorResult(words('call.interrupted')), kind: 'interrupted' };
}

/** Sends the call at most once: if this step has started before, the server may have run it. */
export const callMcp: Step<'calling_mcp'> = async (conversation, turn, { call, queued, approval, approvedBy }) => {
  const context = await loadStepContext(conversation, turn);
  const { words } = context;
  function finish(result: CallResult): Transition {
    const { text, isError = false } = result;
    if (approval) conversation.store.approvals.update(approval, { result: { text, is_error: isError } });
    return finishCall(context, { call, queued, after: 'calling_model' }, result);
  }
  if (turn.starts > 1 || turn.tries > 0) return finish(reportInterruption(context, call));
  // An operator who has paused the model may still approve its call.
  if (conversation.store.get().paused && !approvedBy) return finish(errorResult(words('call.not_run')));
  const id = callIdOf(context, call);
  const { runtime } = conversation;
  const caller = callerOf(context);
  const result = await traceTool(
    runtime,
    { ...call, project: caller.project },
    () => callMcpTool(runtime, { ...call, id, caller, approvedBy }),
    (outcome) => (outcome && 'text' in outcome ? outcome : undefined),
  );
  if (!result) return finish(errorResult(words('call.unavailable', { name: call.name })));
  // The server's settings have become stricter since the call was looked at.
  if ('approver' in result) return requestApproval(context, { call, queued }, result);
  if (result.answered) turn.answered = [...(turn.answered ?? []), id];
  return finish({ text: cutResult(context, result.text), isError: result.isError, kind: 'effect' });
};
