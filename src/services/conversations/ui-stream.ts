import { createUIMessageStream, JsonToSseTransformStream, type UIMessageStreamWriter } from 'ai';
import { ForewordError } from '../../core/errors.ts';
import type { Approval } from '../../schemas/approval.ts';
import type { SessionRef } from '../sessions/ref.ts';
import { type Decision, submitDecision } from './approvals/decide.ts';
import { findApproval } from './approvals/status.ts';
import {
  type AwaitedReply,
  type Question,
  type Reader,
  resultOf,
  resultOfReply,
  submit,
  waitForAnswer,
} from './ask.ts';
import { type Conversation, requireSession } from './conversation.ts';
import { answeringTurn } from './stop.ts';
import { hidesCitations, repliesIn } from './transcript.ts';

/** Streams a text as it grows. The protocol cannot take words back, so a text that starts over is a new part. */
function textParts(writer: UIMessageStreamWriter) {
  let parts = 0;
  let shown = '';
  const end = () => {
    if (shown) writer.write({ type: 'text-end', id: `text-${parts}` });
    shown = '';
  };
  const show = (text: string) => {
    // A retried model call may repeat text that has already been sent.
    if (shown.startsWith(text)) return;
    if (!text.startsWith(shown)) end();
    if (!shown) writer.write({ type: 'text-start', id: `text-${++parts}` });
    writer.write({ type: 'text-delta', id: `text-${parts}`, delta: text.slice(shown.length) });
    shown = text;
  };
  return { show, end };
}

/** Every approval is a data part. One that the person may decide is also a tool part, for `addToolApprovalResponse`. */
function writeApproval(writer: UIMessageStreamWriter, approval: Approval): void {
  const { id, tool, approver, status } = approval;
  writer.write({ type: 'data-approval', id, data: approval });
  if (approver !== 'user' || status !== 'pending') return;
  const call = { toolCallId: id, toolName: tool, input: approval.arguments };
  writer.write({ type: 'tool-input-available', ...call, dynamic: true, providerExecuted: true });
  writer.write({ type: 'tool-approval-request', approvalId: id, toolCallId: id });
}

/** Closes the tool part, so that `useChat` does not send the decision again. The tool's result is for the model alone. */
function writeOutcome(writer: UIMessageStreamWriter, approval: Approval): void {
  const { id: toolCallId, status } = approval;
  writeApproval(writer, approval);
  if (status !== 'approved') writer.write({ type: 'tool-output-denied', toolCallId });
  else writer.write({ type: 'tool-output-available', toolCallId, output: { status }, dynamic: true });
}

export interface AnswerStream {
  body: ReadableStream;
  /** The id of the turn's record. */
  turn?: string;
}

/** The answer as the AI SDK's UI message stream. The turn does not depend on anyone reading it. */
function toStream(
  conversation: Conversation,
  awaited: AwaitedReply,
  decided?: Approval,
  messageId?: string,
): AnswerStream {
  const chunks = createUIMessageStream({
    async execute({ writer }) {
      const text = textParts(writer);
      // Removing a citation also removes the space before it, so a trailing space is not sent yet.
      const showDraft = (draft: string) => text.show(awaited.hidesCitations ? draft.trimEnd() : draft);
      writer.write({ type: 'start', messageId });
      if (decided) writeOutcome(writer, decided);
      const answer = await waitForAnswer(conversation, awaited, showDraft);
      text.show(answer.text);
      text.end();
      for (const card of answer.cards) writer.write({ type: 'data-card', id: card.id, data: card });
      if (answer.approval) writeApproval(writer, answer.approval);
      const { paused, warnings, turn } = answer;
      const citations = answer.citations.length > 0 ? answer.citations : undefined;
      writer.write({
        type: 'finish',
        finishReason: 'stop',
        messageMetadata: (paused || warnings || citations || turn) && { paused, warnings, citations, turn },
      });
    },
    onError: (error) => (error instanceof ForewordError ? error.message : 'Foreword failed on this request.'),
  });
  const body = chunks.pipeThrough(new JsonToSseTransformStream()).pipeThrough(new TextEncoderStream());
  return { body, turn: awaited.turn };
}

export const streamAnswer = async (conversation: Conversation, ref: SessionRef, question: Question) =>
  toStream(conversation, await submit(conversation, ref, question));

/** The answer under way from its start, for a page that was reloaded. Null if there is none. */
export async function resumeAnswer(conversation: Conversation, ref: SessionRef, asking: Reader) {
  const { base } = await requireSession(conversation, ref, asking.token);
  const { store } = conversation;
  const turn = answeringTurn(conversation);
  const id = turn?.message.id ?? (store.find() && store.inbox.waiting(1)[0]?.id);
  if (!id) return null;
  const reader = { ...asking, hidesCitations: hidesCitations(conversation, base, asking.token) };
  // After an approval, the turn has a reply already.
  const before = turn ? repliesIn(conversation, turn.turn).length : 0;
  const result = () =>
    turn
      ? resultOfReply(conversation, turn.turn, repliesIn(conversation, turn.turn)[before], reader)
      : resultOf(conversation, { ...reader, id });
  return toStream(conversation, {
    message: id,
    turn: turn?.message.record ?? undefined,
    hidesCitations: reader.hidesCitations,
    result,
  });
}

/** What follows a decision. `useChat` adds it to the message that asked, as long as it keeps that message's id. */
export async function streamDecision(conversation: Conversation, ref: SessionRef, decision: Decision, reader: Reader) {
  const awaited = await submitDecision(conversation, ref, decision, reader);
  return toStream(conversation, awaited, findApproval(conversation, decision.id), decision.messageId);
}
