import { hasCode } from '../../core/errors.ts';
import type { Warning } from '../../core/types.ts';
import type { InboxEntry, InboxPage, InboxQuery } from '../../schemas/inbox.ts';
import { pageWaitingSessions } from '../../storage/session-index.ts';
import { failIfSlow } from '../../storage/timeout.ts';
import { type Principal, requireProject, tenantFor } from '../access/permissions.ts';
import { callConversation } from '../conversations/stub.ts';
import { failingWebhookWarnings } from '../integrations/manage-event-webhook.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { settleIndex } from '../sessions/indexer.ts';
import type { SessionRef } from '../sessions/ref.ts';

async function readEntry(runtime: Runtime, ref: SessionRef): Promise<{ entry?: InboxEntry; warning?: Warning }> {
  const reading = callConversation(runtime, ref, (conversation, requestId) => conversation.inboxEntry(requestId, ref));
  try {
    return await failIfSlow(reading.then((entry) => ({ entry })));
  } catch (error) {
    // The index is behind, and the id has since been opened for another project or tenant.
    if (hasCode(error, 'forbidden')) return {};
    if (!hasCode(error, 'storage_unavailable')) throw error;
    const detail = `Session "${ref.id}" waits, but could not be read just now.`;
    return { warning: { code: 'storage_unavailable', detail } };
  }
}

/**
 * The conversations in which something waits for a person, oldest first. D1 says only which they are. What waits, and
 * all words, come from each session's object.
 */
export async function listInbox(runtime: Runtime, principal: Principal, query: InboxQuery): Promise<InboxPage> {
  const { project, limit, cursor } = query;
  if (project !== undefined) requireProject(principal, project);
  if (!cursor) await settleIndex(runtime);
  const scope = {
    projects: project === undefined ? principal.projects : [project],
    tenant: tenantFor(principal, query.tenant),
  };
  const [{ items, next_cursor }, webhookWarnings] = await Promise.all([
    pageWaitingSessions(runtime.d1, { ...scope, limit, cursor }),
    // The webhook is the project's, and no business of its tenants.
    principal.tenant ? [] : failingWebhookWarnings(runtime, scope.projects),
  ]);
  const read = await Promise.all(items.map(({ owner, id }) => readEntry(runtime, { owner, id, ...scope })));
  return {
    conversations: read.flatMap(({ entry }) => entry ?? []),
    next_cursor,
    warnings: [...webhookWarnings, ...read.flatMap(({ warning }) => warning ?? [])],
  };
}
