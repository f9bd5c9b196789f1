import { within } from '../../storage/timeout.ts';
import { findBot } from '../resolve/bots.ts';
import { integrationsOf } from '../resolve/integrations.ts';
import { type Conversation, findOrOpenSession } from './conversation.ts';

/** After this the turn goes on, and each of its steps deals with D1's silence in its own way. */
const TIMEOUT_MS = 1000;

/** Asks D1 at once for all that a turn's steps would ask one after another. Whoever needs a read reports its failure. */
export async function readAheadOfTurn(conversation: Conversation): Promise<void> {
  const { runtime, session, store, ref } = conversation;
  const { bot } = store.get();
  const info = await session.find(ref());
  const project = info?.project ?? bot?.selection.project;
  const reads = Promise.allSettled([
    info ? session.readForTurn(ref()) : findOrOpenSession(conversation),
    project && integrationsOf(runtime, project),
    bot && findBot(runtime, bot.name),
  ]);
  await within(TIMEOUT_MS, reads, undefined);
}
