import { z } from 'zod';
import { ForewordError } from '../../core/errors.ts';
import type { Warning } from '../../core/types.ts';
import {
  type EventType,
  type EventWebhook,
  SECRET_PREFIX,
  type SetEventWebhook,
  type TestEvent,
} from '../../schemas/event-webhook.ts';
import {
  deleteEventWebhook,
  type EventWebhookRow,
  readEventWebhook,
  readFailingWebhooks,
  writeEventWebhook,
} from '../../storage/event-webhooks.ts';
import { auditEntry } from '../access/audit.ts';
import type { Principal } from '../access/permissions.ts';
import { seal } from '../access/secrets.ts';
import { requireProjectLayer } from '../resolve/contract.ts';
import { forgetIntegrations } from '../resolve/integrations.ts';
import { newId } from '../runtime/ids.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { eventSecretPurpose, sendEvent } from './event-webhook.ts';

const newSecret = () => SECRET_PREFIX + z.util.uint8ArrayToBase64(crypto.getRandomValues(new Uint8Array(32)));

function viewOf({
  project,
  url,
  events,
  status,
  lastDeliveredAt,
  lastFailure,
  givenUp,
}: EventWebhookRow): EventWebhook {
  return {
    project,
    url,
    events: events as EventType[] | null,
    status,
    last_delivered_at: lastDeliveredAt === null ? null : new Date(lastDeliveredAt).toISOString(),
    last_failure: lastFailure && { ...lastFailure, at: new Date(lastFailure.at).toISOString() },
    given_up: givenUp,
  };
}

async function requireWebhook(runtime: Runtime, project: string): Promise<EventWebhookRow> {
  const { webhook } = await readEventWebhook(runtime.d1, project);
  if (webhook) return webhook;
  throw new ForewordError('not_found', `Project "${project}" has no event webhook. Set one with PUT.`);
}

export const getEventWebhook = async (runtime: Runtime, project: string) =>
  viewOf(await requireWebhook(runtime, project));

export async function setEventWebhook(runtime: Runtime, principal: Principal, project: string, body: SetEventWebhook) {
  const { url } = body;
  const events = body.events ? [...new Set(body.events)] : null;
  const [{ webhook: before }] = await Promise.all([
    readEventWebhook(runtime.d1, project),
    requireProjectLayer(runtime, project),
  ]);
  const kept = body.secret || body.new_secret ? undefined : before?.sealedSecret;
  const secret = body.secret ?? newSecret();
  const sealedSecret = kept ?? (await seal(runtime.settings, eventSecretPurpose(project), secret));
  const detail = { host: new URL(url).host, events, secret_changed: !kept };
  const entry = auditEntry(runtime, principal, { action: 'event-webhook.set', target: project, project, detail });
  const saved = await writeEventWebhook(runtime.d1, { project, url, events, sealedSecret, status: 'ok' }, entry);
  forgetIntegrations(runtime, project);
  const generated = !kept && !body.secret;
  return { created: !before, webhook: { ...viewOf(saved), ...(generated && { secret }) } };
}

export async function removeEventWebhook(runtime: Runtime, principal: Principal, project: string): Promise<void> {
  await requireWebhook(runtime, project);
  const entry = auditEntry(runtime, principal, { action: 'event-webhook.delete', target: project, project });
  await deleteEventWebhook(runtime.d1, project, entry);
  forgetIntegrations(runtime, project);
}

/** Sends an event of the type `webhook.test`, once, whatever types the webhook lists. */
export async function testEventWebhook(runtime: Runtime, project: string): Promise<TestEvent> {
  const webhook = await requireWebhook(runtime, project);
  const createdAt = runtime.now();
  const event = { id: newId('evt', createdAt), type: 'webhook.test', createdAt, data: { project } };
  const { delivered, detail } = await sendEvent(runtime, webhook, event);
  return { id: event.id, delivered, detail };
}

/** Tells operators that they cannot count on being called. It leaves out the URL, which may hold a credential. */
export async function failingWebhookWarnings(runtime: Runtime, projects: string[] | undefined): Promise<Warning[]> {
  return (await readFailingWebhooks(runtime.d1, projects)).map(({ project, lastFailure }) => ({
    code: 'event_webhook_failed',
    detail: `The event webhook of ${project} is not taking events. ${lastFailure?.detail}`,
  }));
}
