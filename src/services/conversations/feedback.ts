import type { Feedback } from '../../schemas/record.ts';
import { type Asker, scoreRecord } from '../recording/turns.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { callConversation } from './stub.ts';

/** Scores a recorded turn. A hosted conversation's transcript keeps the score too, for a chat that is loaded again. */
export async function giveFeedback(runtime: Runtime, asker: Asker, address: string, feedback: Feedback) {
  const { id, source, owner, session } = await scoreRecord(runtime, asker, address, feedback);
  if (source === 'hosted' && session) {
    await callConversation(runtime, { owner, id: session }, (conversation, requestId) =>
      conversation.noteScore(requestId, id, feedback.score),
    );
  }
  return feedback;
}
