import { recordIdFor } from '../recording/record.ts';
import { lastKnownHead } from '../resolve/head.ts';
import { sessionName } from '../runtime/call-object.ts';
import type { Conversation } from './conversation.ts';

/** The id under which a new turn's model calls are recorded, or null if they are not. */
export async function newTurnRecord({ runtime, session, ref }: Conversation): Promise<string | null> {
  const [info] = await Promise.all([session.find(ref()), lastKnownHead(runtime)]);
  return recordIdFor(runtime, info?.project, () => sessionName(ref())) ?? null;
}
