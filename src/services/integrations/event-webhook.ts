// Sends one event in the Standard Webhooks format. `conversations/events` stores events and retries them.
import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { ForewordError } from '../../core/errors.ts';
import { SECRET_PREFIX } from '../../schemas/event-webhook.ts';
import { type EventWebhookRow, readEventWebhook, writeOutcome } from '../../storage/event-webhooks.ts';
import { failIfSlow } from '../../storage/timeout.ts';
import { unseal } from '../access/secrets.ts';
import { forgetIntegrations, integrationsOf } from '../resolve/integrations.ts';
import type { Runtime } from '../runtime/runtime.ts';

const TIMEOUT_MS = 15_000;
const GONE = 410;

export interface WebhookEvent {
  /** The same on every attempt. */
  id: string;
  type: string;
  createdAt: number;
  data: object;
}

export interface Attempt {
  delivered: boolean;
  detail: string;
  status?: number;
  /** When the receiver asked to be tried again. */
  retryAt?: number;
}

export const eventSecretPurpose = (project: string) => `event-webhook:${project}`;

/**
 * The webhook that wants this type of event, if there is one. A remembered webhook serves while D1 is down. A
 * remembered absence is checked again, since the event would be dropped on its word.
 */
export async function webhookFor(runtime: Runtime, project: string, type: string) {
  const wanting = (row?: EventWebhookRow) => (row && (row.events?.includes(type) ?? true) ? row : undefined);
  const { eventWebhook } = await integrationsOf(runtime, project);
  return wanting(eventWebhook) ?? wanting((await failIfSlow(readEventWebhook(runtime.d1, project))).webhook);
}

function signedRequest(secret: string, { id, type, createdAt, data }: WebhookEvent, now: number) {
  const body = JSON.stringify({ type, timestamp: new Date(createdAt).toISOString(), data });
  const timestamp = String(Math.floor(now / 1000));
  const key = z.util.base64ToUint8Array(secret.slice(SECRET_PREFIX.length));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
  return { method: 'POST', headers, body, redirect: 'manual' } as const;
}

/** `Retry-After` holds seconds or a date. */
function retryAtOf({ headers }: Response, now: number): number | undefined {
  const value = headers.get('retry-after') ?? '';
  return /^\d+$/.test(value) ? now + Number(value) * 1000 : Date.parse(value) || undefined;
}

async function post(runtime: Runtime, webhook: EventWebhookRow, event: WebhookEvent): Promise<Attempt> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const secret = await unseal(runtime.settings, eventSecretPurpose(webhook.project), webhook.sealedSecret);
    const response = await runtime.fetch(webhook.url, { ...signedRequest(secret, event, runtime.now()), signal });
    // The body is never read: it could be of any size, and could quote the event.
    await response.body?.cancel().catch(() => {});
    const { ok, status } = response;
    return {
      delivered: ok,
      status,
      detail: `It answered HTTP ${status}.`,
      retryAt: retryAtOf(response, runtime.now()),
    };
  } catch (error) {
    if (error instanceof ForewordError) return { delivered: false, detail: error.message };
    const cause = signal.aborted ? `did not answer within ${TIMEOUT_MS / 1000} seconds` : 'could not be reached';
    return { delivered: false, detail: `It ${cause}.` };
  }
}

function outcomeOf({ id, type }: WebhookEvent, { delivered, status, detail }: Attempt, at: number) {
  if (delivered) return { status: 'ok', lastDeliveredAt: at } as const;
  return { status: status === GONE ? 'stopped' : 'failing', lastFailure: { event: id, type, detail, at } } as const;
}

/** Tries once, and notes the outcome on the webhook if D1 answers. Never throws. */
export async function sendEvent(runtime: Runtime, webhook: EventWebhookRow, event: WebhookEvent): Promise<Attempt> {
  const { project } = webhook;
  if (webhook.status === 'stopped') {
    return { delivered: false, detail: `It answered HTTP ${GONE}, so nothing is sent until it is saved again.` };
  }
  const attempt = await post(runtime, webhook, event);
  if (!attempt.delivered) runtime.log('event_webhook_failed', { project, type: event.type, status: attempt.status });
  await failIfSlow(writeOutcome(runtime.d1, webhook, outcomeOf(event, attempt, runtime.now()))).catch(() => {});
  if (attempt.status === GONE) forgetIntegrations(runtime, project);
  return attempt;
}
