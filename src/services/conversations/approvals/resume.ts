import { type Conversation, loadWords } from '../conversation.ts';
import { newTurnRecord } from '../record.ts';
import { nextTurn } from '../transcript.ts';
import { newTurn } from '../turn/machine.ts';

/**
 * Starts a turn for the outcome of an approval whose own turn made way for a later message. The call is put in the
 * history again, because a tool's result must follow its call directly.
 */
export async function resumeApproval(conversation: Conversation, id: string): Promise<void> {
  const { store, runtime } = conversation;
  const [words, record] = await Promise.all([loadWords(runtime), newTurnRecord(conversation)]);
  const approval = store.approvals.find(id);
  if (!approval?.open) return;
  const { name, origin } = approval;
  store.transaction(() => {
    const turn = nextTurn(conversation);
    const call = { id: `${id}_${turn}`, name, input: approval.arguments };
    const content = [{ type: 'tool-call' as const, toolCallId: call.id, toolName: name, input: call.input }];
    store.history.add({ turn, message: { role: 'user', content: words('approval.resumed', { name }) } });
    store.history.add({ turn, message: { role: 'assistant', content } });
    store.approvals.update(id, { turn });
    const state = { name: 'awaiting_approval' as const, call, queued: [], approval: id };
    const message = { ...origin.message, record };
    store.update({ running: { ...newTurn(turn, message, ''), ...origin, message, state } });
  });
}
