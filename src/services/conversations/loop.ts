import { asStorageFull } from '../../storage/full.ts';
import { withRequestId } from '../runtime/serve-object.ts';
import { resumeApproval } from './approvals/resume.ts';
import { outcomeDueAt } from './approvals/status.ts';
import { albumDueAt } from './attachments/album.ts';
import type { Conversation } from './conversation.ts';
import { takeMessages } from './inbox.ts';
import { sendNextPart } from './outbox.ts';
import { stepDueAt } from './turn/approval-step.ts';
import { advanceTurn } from './turn/machine.ts';

/** The alarm restarts the loop after a crash. Every run sets it again, since Cloudflare drops one that fails six times. */
const WATCHDOG_MS = 2000;
/** After this long a run hands over to a new alarm. An alarm may last fifteen minutes, and a step may take ten. */
const MAX_RUN_MS = 120_000;

interface Job {
  dueAt: number;
  run(): Promise<void>;
}

/** The work that is stored, most urgent first. */
function* storedJobs(conversation: Conversation): Generator<Job> {
  const { store } = conversation;
  const reply = store.outbox.first();
  if (reply) yield { dueAt: reply.dueAt, run: () => sendNextPart(conversation, reply) };
  const turn = store.find()?.running;
  if (turn) {
    const run = () => withRequestId(turn.message.requestId, () => advanceTurn(conversation, turn));
    return yield { dueAt: stepDueAt(conversation, turn), run };
  }
  for (const approval of store.approvals.open()) {
    yield { dueAt: outcomeDueAt(approval), run: () => resumeApproval(conversation, approval.id) };
  }
  const [message] = store.inbox.waiting(1);
  if (message)
    yield { dueAt: albumDueAt(message), run: () => withRequestId(message.requestId, () => takeMessages(conversation)) };
}

/** The next piece of work, or else the time at which there will be one. */
function nextJob(conversation: Conversation): Job['run'] | number | null {
  const times: number[] = [];
  for (const { dueAt, run } of storedJobs(conversation)) {
    if (dueAt <= conversation.runtime.now()) return run;
    times.push(dueAt);
  }
  return times.length ? Math.min(...times) : null;
}

async function runJobs(conversation: Conversation): Promise<void> {
  const { runtime } = conversation;
  const deadline = runtime.now() + MAX_RUN_MS;
  await conversation.wakeAt(runtime.now() + WATCHDOG_MS);
  for (;;) {
    const job = runtime.now() < deadline ? nextJob(conversation) : runtime.now();
    if (typeof job !== 'function') {
      // There is no await since `nextJob` read the inbox, so no message can arrive unseen while `loop` is still set.
      conversation.loop = undefined;
      return conversation.wakeAt(job);
    }
    await job();
    for (const waiter of conversation.waiters) waiter.check();
    conversation.announce();
  }
}

/**
 * Moves messages from the inbox through a turn to the outbox, until nothing is due. Only one loop runs at a time,
 * and a second call joins it.
 */
export function runLoop(conversation: Conversation): Promise<void> {
  // The loop works for many requests, so it does not keep the id of the one that started it.
  conversation.loop ??= withRequestId(undefined, () => runJobs(conversation)).catch(async (error) => {
    conversation.loop = undefined;
    if (conversation.signal.aborted) return;
    // Their messages are stored, and are answered once there is room, which may take longer than anyone waits.
    const full = asStorageFull(error);
    if (full) for (const waiter of conversation.waiters) waiter.fail(full);
    await conversation.wakeAt(conversation.runtime.now() + WATCHDOG_MS);
    throw error;
  });
  return conversation.loop;
}
