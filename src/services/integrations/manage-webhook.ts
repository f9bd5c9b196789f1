import { ForewordError } from '../../core/errors.ts';
import type { SetWebhook, Webhook } from '../../schemas/integration.ts';
import { deleteWebhook, readIntegrations, writeWebhook } from '../../storage/integrations.ts';
import { auditEntry, hostOf } from '../access/audit.ts';
import type { Principal } from '../access/permissions.ts';
import { seal } from '../access/secrets.ts';
import { requireProjectLayer } from '../resolve/contract.ts';
import { forgetIntegrations } from '../resolve/integrations.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { secretPurpose } from './webhook.ts';

const newSecret = () => Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString('base64url');

export async function getWebhook(runtime: Runtime, project: string): Promise<Webhook> {
  const { webhook } = await readIntegrations(runtime.d1, project);
  if (webhook) return { project, url: webhook.url, deadline_ms: webhook.deadlineMs };
  throw new ForewordError('not_found', `Project "${project}" has no context webhook. Set one with PUT.`);
}

export async function setWebhook(runtime: Runtime, principal: Principal, project: string, body: SetWebhook) {
  const { url, deadline_ms } = body;
  const { webhook: before } = await readIntegrations(runtime.d1, project);
  await requireProjectLayer(runtime, project);
  const secret = body.secret ?? newSecret();
  const sealedSecret =
    before && !body.secret ? before.sealedSecret : await seal(runtime.settings, secretPurpose(project), secret);
  const entry = auditEntry(runtime, principal, {
    action: before ? 'context_webhook.update' : 'context_webhook.create',
    target: project,
    project,
    detail: { host: hostOf(url), deadline_ms, new_credentials: sealedSecret !== before?.sealedSecret },
  });
  await writeWebhook(runtime.d1, { project, url, sealedSecret, deadlineMs: deadline_ms }, entry);
  forgetIntegrations(runtime, project);
  const generated = !before && !body.secret;
  return { created: !before, webhook: { project, url, deadline_ms, ...(generated && { secret }) } };
}

export async function removeWebhook(runtime: Runtime, principal: Principal, project: string): Promise<void> {
  await getWebhook(runtime, project);
  const entry = auditEntry(runtime, principal, { action: 'context_webhook.delete', target: project, project });
  await deleteWebhook(runtime.d1, project, entry);
  forgetIntegrations(runtime, project);
}
