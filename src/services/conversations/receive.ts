// The Worker's side: the ways in which a message or a decision reaches a conversation.
import type { HookRequest } from '../../channels/channel.ts';
import { ForewordError } from '../../core/errors.ts';
import { type Answer, type ChatRequest, type MessageRequest, messageText } from '../../schemas/conversation.ts';
import { hasRole } from '../access/permissions.ts';
import { type AdmittedPress, type ParseJson, readWebhook } from '../bots/webhook.ts';
import { parse } from '../runtime/parse.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Decision } from './approvals/decide.ts';
import type { Question, Reader } from './ask.ts';
import { uploadsOf } from './attachments/uploads.ts';
import { callConversation } from './stub.ts';
import type { Visitor } from './tokens.ts';
import type { AnswerStream } from './ui-stream.ts';

/** Gives the webhook's response, if the platform wants the outcome there. */
async function receivePress(runtime: Runtime, { ref, press, tell, respond }: AdmittedPress) {
  const outcome = await callConversation(runtime, ref, (conversation, requestId) =>
    conversation.press(requestId, press),
  );
  if (tell) runtime.defer('button_outcome', tell(outcome));
  return respond?.(outcome);
}

/**
 * Puts a webhook's messages in their conversations' inboxes, where `loop.ts` takes them up. It acknowledges only once
 * they are stored, so after any failure the platform sends them again. `parseJson` runs only for a verified request.
 */
export async function receiveWebhook(runtime: Runtime, bot: string, request: HookRequest, parseJson: ParseJson) {
  const { batches, presses, acknowledgement } = await readWebhook(runtime, bot, request, parseJson);
  // Presses go first, since a message that came with one would withdraw its approval.
  const [response] = await Promise.all(presses.map((press) => receivePress(runtime, press)));
  await Promise.all(
    batches.map((batch) =>
      callConversation(runtime, batch.ref, (conversation, requestId) => conversation.receive(requestId, batch)),
    ),
  );
  return response ?? acknowledgement;
}

export const readerOf = ({ principal, token }: Visitor): Reader => ({
  token,
  maySeeCauses: !token && (hasRole(principal, 'caller') || hasRole(principal, 'operator')),
});

function questionOf(visitor: Visitor, { id, text = '' }: MessageRequest): Question {
  const { principal } = visitor;
  const payer = { id: principal.id, models: principal.models, daily_tokens: principal.daily_tokens };
  // The id is made here, so that a call to the object that is retried does not add a second message.
  return { id: id ?? crypto.randomUUID(), text, payer, ...readerOf(visitor) };
}

export function sendMessage(runtime: Runtime, visitor: Visitor, message: MessageRequest): Promise<Answer> {
  const question = { ...questionOf(visitor, message), uploads: uploadsOf(message.files ?? [], 'files') };
  return callConversation(runtime, visitor.ref, (conversation, requestId) =>
    conversation.ask(requestId, visitor.ref, question),
  );
}

/** A token stands for the person in the chat, even if an admin's key made it. */
function decisionOf({ principal, token }: Visitor, id: string, approve: boolean): Decision {
  return { id, approve, by: !token && hasRole(principal, 'operator') ? 'operator' : 'user' };
}

export function sendDecision(runtime: Runtime, visitor: Visitor, id: string, approve: boolean): Promise<Answer> {
  return callConversation(runtime, visitor.ref, (conversation, requestId) =>
    conversation.decide(requestId, visitor.ref, decisionOf(visitor, id, approve), readerOf(visitor)),
  );
}

/** What `addToolApprovalResponse` has added to the message that `useChat` wants continued. Its arguments are not read. */
function decisionIn({ messages, messageId, trigger }: ChatRequest) {
  const message = messages.find(({ id }) => id && id === messageId) ?? messages.at(-1);
  if (trigger === 'regenerate-message' || message?.role !== 'assistant') return undefined;
  const approval = message.parts.findLast(({ state }) => state === 'approval-responded')?.approval;
  return approval && { ...approval, messageId: message.id };
}

/** Takes only a decision or the last user message from what `useChat` posts: the session's own transcript is the history. */
export function streamChat(runtime: Runtime, visitor: Visitor, request: ChatRequest): Promise<AnswerStream> {
  const decided = decisionIn(request);
  if (decided) {
    const decision = { ...decisionOf(visitor, decided.id, decided.approved === true), messageId: decided.messageId };
    return callConversation(runtime, visitor.ref, (conversation, requestId) =>
      conversation.streamDecision(requestId, visitor.ref, decision, readerOf(visitor)),
    );
  }
  const at = request.messages.findLastIndex(({ role }) => role === 'user');
  const message = request.messages[at];
  if (!message) throw new ForewordError('invalid_request', 'messages: there is no user message to answer.');
  const files = message.parts.flatMap(({ type, url, filename }) => (type === 'file' ? { url, name: filename } : []));
  const uploads = uploadsOf(files, `messages.${at}.parts`);
  const typed = message.parts.flatMap(({ type, text }) => (type === 'text' && text) || []).join('\n\n');
  const text = uploads.length > 0 && !typed.trim() ? '' : parse(messageText, typed, 'messages', String(at), 'parts');
  // An edited message keeps its id, which `useChat` then also sends as `messageId`.
  const again = request.trigger === 'regenerate-message' || (!!message.id && request.messageId === message.id);
  const question = { ...questionOf(visitor, { id: message.id, text }), uploads, again };
  return callConversation(runtime, visitor.ref, (conversation, requestId) =>
    conversation.stream(requestId, visitor.ref, question),
  );
}
