import { readButtonValue } from '../../../channels/buttons.ts';
import type { PressOutcome } from '../../../channels/channel.ts';
import { ForewordError } from '../../../core/errors.ts';
import { quote } from '../../../schemas/common.ts';
import type { ApprovalRow } from '../../../storage/conversation/approvals.ts';
import type { TurnOrigin } from '../../../storage/conversation/turn.ts';
import type { AdmittedPress } from '../../bots/webhook.ts';
import type { SessionRef } from '../../sessions/ref.ts';
import { type AskResult, type AwaitedReply, type Reader, resultOfReply, waitForAnswer } from '../ask.ts';
import { type Conversation, type Notice, noticeText, requireSession } from '../conversation.ts';
import { runLoop } from '../loop.ts';
import { hidesCitations, repliesIn } from '../transcript.ts';
import { findApproval, settleApproval, statusOf } from './status.ts';

export interface Decision {
  /** The approval's id. */
  id: string;
  approve: boolean;
  by: 'user' | 'operator';
  /** Who pressed a button in a chat. Over HTTP there is no sender, as there is none on a message. */
  sender?: string;
  /** `useChat`'s id for the message that asked. */
  messageId?: string;
}

/** Why a decision is not taken: the error for a program, and the notice for a person in a chat. */
interface Refusal {
  error: ForewordError;
  notice: Notice;
}

const wantedStatus = ({ approve }: Decision) => (approve ? 'approved' : 'declined');

function refusalOf(conversation: Conversation, approval: ApprovalRow, decision: Decision): Refusal | undefined {
  const { by, sender, approve } = decision;
  if (by === 'user' && (approval.approver === 'operator' || sender !== approval.origin.message.user)) {
    const who = approval.approver === 'operator' ? 'an operator' : 'the person who asked, or an operator,';
    const error = new ForewordError('forbidden', `Only ${who} may decide this. Use an operator's or admin's key.`);
    return { error, notice: 'notice_not_yours' };
  }
  const status = statusOf(conversation, approval);
  // The same decision again is a retry or a double click, and changes nothing.
  if (status === wantedStatus(decision)) return undefined;
  if (status !== 'pending') {
    const detail = `This approval is already ${status}, so it can no longer be ${wantedStatus(decision)}.`;
    return { error: new ForewordError('approval_closed', detail), notice: 'notice_approval_closed' };
  }
  if (by === 'operator' || !approve || !conversation.store.get().paused) return undefined;
  const detail =
    'A person from the team has taken over this conversation. Until it is handed back, only they may approve.';
  return { error: new ForewordError('session_conflict', detail), notice: 'notice_paused' };
}

/** Stores the decision unless it is refused. It never awaits, so of two that race, the second sees the first. */
function decide(conversation: Conversation, decision: Decision): Refusal | undefined {
  const { store } = conversation;
  const approval = store.find() && store.approvals.find(decision.id);
  if (!approval) {
    const error = new ForewordError('not_found', `This session has no approval ${quote(decision.id)}.`);
    return { error, notice: 'notice_approval_closed' };
  }
  const refusal = refusalOf(conversation, approval, decision);
  if (refusal || approval.status !== 'pending') return refusal;
  // What follows is this request's work, in the log and in a trace.
  const asThisRequest = <Held extends TurnOrigin>(held: Held) => ({
    ...held,
    message: { ...held.message, requestId: conversation.runtime.requestId() },
  });
  store.transaction(() => {
    const { running } = store.get();
    if (running?.turn === approval.turn) store.update({ running: asThisRequest(running) });
    store.approvals.update(approval.id, { origin: asThisRequest(approval.origin) });
    settleApproval(conversation, approval.id, { status: wantedStatus(decision), decidedBy: decision.by });
  });
  return undefined;
}

const REMOVED: AskResult = {
  answer: { id: 'removed', text: '', citations: [], cards: [] },
  failure: { code: 'not_found', detail: 'The message that led to this approval has been removed.' },
};

/** The first reply after the outcome was taken up. It may ask for the next approval. */
function resultAfter(conversation: Conversation, id: string, reader: Reader): AskResult | undefined {
  const approval = conversation.store.approvals.find(id);
  if (!approval) return REMOVED;
  if (approval.open) return undefined;
  const replies = repliesIn(conversation, approval.turn);
  const reply = replies[replies.findIndex((row) => row.approval === id) + 1];
  const result = resultOfReply(conversation, approval.turn, reply, reader);
  // A paused model says nothing of the outcome, so the operator is given the tool's own words.
  if (result && !reply && reader.maySeeCauses)
    return { answer: { ...result.answer, approval: findApproval(conversation, id, true) } };
  if (!result?.failure) return result;
  // The decision stands and the call may have run, so a model that then fails is no failure of this request.
  const { answer, failure } = result;
  return { answer: reader.maySeeCauses ? { ...answer, warnings: [failure] } : answer };
}

/** Takes a decision that came over HTTP, and starts the loop. */
export async function submitDecision(
  conversation: Conversation,
  ref: SessionRef,
  decision: Decision,
  sender: Reader,
): Promise<AwaitedReply> {
  const { base } = await requireSession(conversation, ref, sender.token);
  await conversation.session.touch(ref);
  const refusal = decide(conversation, decision);
  if (refusal) throw refusal.error;
  conversation.runtime.defer('conversation', runLoop(conversation));
  const reader = { ...sender, hidesCitations: hidesCitations(conversation, base, sender.token) };
  return {
    message: conversation.store.approvals.find(decision.id)?.origin.message.id ?? '',
    hidesCitations: reader.hidesCitations,
    result: () => resultAfter(conversation, decision.id, reader),
  };
}

export const decideAndWait = async (conversation: Conversation, ref: SessionRef, decision: Decision, reader: Reader) =>
  waitForAnswer(conversation, await submitDecision(conversation, ref, decision, reader));

/** Takes the press of a button in a chat. The platform is waiting, so the turn goes on after this has answered. */
export async function takePress(conversation: Conversation, press: AdmittedPress['press']): Promise<PressOutcome> {
  const { store, runtime } = conversation;
  const { id = '', approve = false } = readButtonValue(press.value) ?? {};
  const refusal = decide(conversation, { id, approve, by: 'user', sender: press.sender });
  if (refusal) return { accepted: false, text: await noticeText(conversation, refusal.notice) };
  const approval = store.approvals.find(id);
  if (approval?.open && press.address.secret) {
    // The press brings a fresh token for replies. That of the question may have expired by now.
    const { origin } = approval;
    store.approvals.update(id, { origin: { ...origin, message: { ...origin.message, address: press.address } } });
  }
  if (!conversation.loop) await conversation.wakeAt(runtime.now());
  return { accepted: true, text: await noticeText(conversation, approve ? 'notice_approved' : 'notice_declined') };
}
