import { shapeOfTool } from '../../../core/cards/tool-name.ts';
import { ForewordError } from '../../../core/errors.ts';
import { CUT_OFF_WARNING } from '../../../providers/limit-answer.ts';
import { PromptTooLongError } from '../../../providers/prompt-too-long.ts';
import type { ToolCall } from '../../../storage/conversation/turn.ts';
import { showTyping } from '../../bots/send.ts';
import { reviewReply } from '../../cards/review.ts';
import type { Completion } from '../../models/complete.ts';
import { afterRefusedFiles } from '../attachments/show.ts';
import { noticeText } from '../conversation.ts';
import { stopperOf } from '../stop.ts';
import { recordReply } from '../transcript.ts';
import { cardStateOf } from './card-state.ts';
import { shortenAfterRefusal } from './compaction.ts';
import { loadStepContext, type Step, type StepContext, type Transition } from './context.ts';
import { answerText, endWhilePaused } from './endings.ts';
import { requestAnswer } from './model-request.ts';
import { withoutRepeatedCalls } from './repeated-answer.ts';

export const MAX_MODEL_CALLS = 10;
const MAX_TOOL_CALLS_PER_ANSWER = 20;
const TYPING_INTERVAL_MS = 4500;
/** A citation, or the start of what may become one. Streaming stops there, because citations are checked at the end. */
const CITATION_START = /\[(?:source:|[a-z]{0,6}$)/i;
const FENCE_START = /```|~~~/;

/** Calls the model once. What it writes leads to tool calls, to a repair, or to the end of the turn. */
export const takeModelStep: Step<'calling_model'> = async (conversation, turn) => {
  const context = await loadStepContext(conversation, turn);
  const { signal } = stopperOf(conversation, turn);
  if (signal.aborted) return endStopped(context, '');
  try {
    const answer = await whileTyping(context, () => requestAnswer(context, streamToWaiters(context)));
    if (signal.aborted) return await endStopped(context, answer.text);
    return await actOnAnswer(context, withoutRepeatedCalls(context, answer));
  } catch (error) {
    if (error instanceof PromptTooLongError) return retryShorter(context, error);
    const withFewerFiles = await afterRefusedFiles(context, error);
    if (withFewerFiles) return withFewerFiles;
    throw error;
  } finally {
    conversation.draft = undefined;
    conversation.sockets.endDraft();
  }
};

/** What had been written stays, as the answer. */
async function endStopped(context: StepContext, written: string): Promise<Transition> {
  const { conversation, turn } = context;
  const reviewed = await reviewReply(conversation.runtime, { ...cardStateOf(context), repaired: true }, written);
  const text = answerText(turn, reviewed.text);
  const warnings = [...turn.warnings, { code: 'stopped', detail: 'The answer was stopped before its end.' }];
  const reply = { text, cards: [...turn.cards, ...reviewed.cards], warnings, by: 'model' as const, model: turn.model };
  return {
    next: { name: 'done' },
    write() {
      conversation.store.history.add({ turn: turn.turn, message: { role: 'assistant', content: text || '…' } });
      recordReply(conversation, turn.turn, reply, text ? turn.message.address : undefined);
    },
  };
}

async function retryShorter(context: StepContext, refusal: PromptTooLongError): Promise<Transition> {
  const warnings = await whileTyping(context, () => shortenAfterRefusal(context, refusal));
  context.turn.warnings.push(...warnings);
  return {
    next: { name: 'calling_model' },
    write() {
      for (const warning of warnings) context.conversation.recordFailure(warning);
    },
  };
}

async function actOnAnswer(context: StepContext, answer: Completion): Promise<Transition> {
  const { conversation, turn } = context;
  const { store } = conversation;
  turn.steps += 1;
  const [call, ...queued] = answer.calls;
  const { next, write } = await (call
    ? queueToolCalls(context, answer.text, call, queued)
    : checkAnswer(context, answer));
  if (store.get().paused) return endWhilePaused(conversation, turn);
  const message = call || answer.text.trim() ? answer.message : undefined;
  return {
    next,
    write() {
      store.history.add({ turn: turn.turn, message: message ?? { role: 'assistant', content: '…' } });
      write?.();
    },
  };
}

async function whileTyping<Result>({ conversation, turn }: StepContext, work: () => Promise<Result>): Promise<Result> {
  const { runtime, store } = conversation;
  const { bot } = store.get();
  const { address } = turn.message;
  if (!bot || !address || bot.platform === 'web') return work();
  const show = () => runtime.defer('typing', showTyping(runtime, bot.name, address));
  const timer = setInterval(show, TYPING_INTERVAL_MS);
  show();
  return work().finally(() => clearInterval(timer));
}

/**
 * Says whether anyone has read the text for good. An HTTP stream cannot take words back, so it gets no answer that is
 * likely to need a repair. The widget can, and gets each one up to where a card may begin.
 */
function streamToWaiters({ conversation, turn, contract }: StepContext): (text: string) => boolean {
  const hasCards = contract.cardTools.length > 0;
  const isWidget = conversation.store.get().bot?.platform === 'web';
  return (written) => {
    const [text = ''] = written.split(CITATION_START, 1);
    if (isWidget) conversation.sockets.showDraft(hasCards ? (text.split(FENCE_START, 1)[0] ?? '') : text);
    if (hasCards || turn.supplied?.recall?.length) return false;
    conversation.draft = { message: turn.message.id, text };
    const readers = [...conversation.waiters].filter(({ message, onDraft }) => onDraft && message === turn.message.id);
    for (const reader of readers) reader.onDraft?.(text);
    return readers.length > 0;
  };
}

/** Text beside tool calls is left out of the answer, unless the calls only show cards. */
async function queueToolCalls(
  context: StepContext,
  text: string,
  call: ToolCall,
  rest: ToolCall[],
): Promise<Transition> {
  const { conversation, turn } = context;
  if (text.trim() && [call, ...rest].every(({ name }) => shapeOfTool(name))) {
    const reviewed = await reviewReply(conversation.runtime, { ...cardStateOf(context), repaired: true }, text);
    // After a fault the model writes its reply again, and the new text replaces the old.
    if (turn.repairedAt === turn.steps - 1) turn.captions.pop();
    turn.captions.push(reviewed.text);
    turn.cards.push(...reviewed.cards);
    turn.warnings.push(...reviewed.faults.map(({ code, detail }) => ({ code, detail })));
  }
  const queued = rest.map((each, at) => (at + 1 < MAX_TOOL_CALLS_PER_ANSWER ? each : { ...each, refused: true }));
  if (turn.steps < MAX_MODEL_CALLS) return { next: { name: 'running_tool', call, queued, after: 'calling_model' } };
  const detail = `The model still called tools after ${MAX_MODEL_CALLS} steps, so the turn was ended.`;
  turn.warnings.push({ code: 'step_limit', detail });
  return { next: { name: 'running_tool', call, queued, after: 'wrapping_up' } };
}

/** Ends the turn with the answer, or sends the answer back to the model for the turn's one repair. */
async function checkAnswer(context: StepContext, answer: Completion): Promise<Transition> {
  const { conversation, turn } = context;
  const { cards, warnings, message } = turn;
  const cardState = cardStateOf(context);
  const repaired = cardState.repaired || turn.steps >= MAX_MODEL_CALLS;
  const reviewed = await reviewReply(conversation.runtime, { ...cardState, repaired }, answer.text);
  cards.push(...reviewed.cards);
  if (reviewed.repair) {
    turn.repairedAt = turn.steps;
    turn.draft = reviewed.text;
    const row = { turn: turn.turn, kind: 'check', message: { role: 'user', content: reviewed.repair } } as const;
    return { next: { name: 'calling_model' }, write: () => conversation.store.history.add(row) };
  }
  warnings.push(...reviewed.faults.map(({ code, detail }) => ({ code, detail })));
  if (answer.finishReason === 'length' && !answer.warnings.some(({ code }) => code === 'truncated')) {
    warnings.push({ code: 'truncated', detail: 'The model reached its limit on output before it finished.' });
  }
  const written = answerText(turn, reviewed.text);
  if (!written && !cards.length) {
    if (answer.warnings.includes(CUT_OFF_WARNING))
      throw new ForewordError('model_output_invalid', `${CUT_OFF_WARNING.detail} None of them was for the reader.`);
    throw new ForewordError('model_output_invalid', 'The model gave an empty answer.', { retryAfter: 1 });
  }
  const text = turn.missedSome ? `${written}\n\n${await noticeText(conversation, 'notice_partly_read')}` : written;
  return {
    next: { name: 'done' },
    write: () =>
      recordReply(conversation, turn.turn, { text, cards, warnings, by: 'model', model: turn.model }, message.address),
  };
}
