import { ForewordError } from '../../core/errors.ts';
import { hmacHex } from '../../core/hash.ts';
import type { Warning } from '../../core/types.ts';
import { type SuppliedContext, suppliedContextSchema } from '../../schemas/integration.ts';
import type { WebhookRow } from '../../storage/integrations.ts';
import { unseal } from '../access/secrets.ts';
import { integrationsOf } from '../resolve/integrations.ts';
import { parse } from '../runtime/parse.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { fetchAtMost } from './fetch-at-most.ts';

const MAX_RESPONSE_BYTES = 256 * 1024;

export interface ContextRequest {
  tenant?: string;
  session: string;
  owner?: string;
  /** The user's new message. */
  text: string;
  surface?: string;
  bot?: string;
  chat?: string;
  agent?: string;
  /** The joined id of the person who wrote. */
  user?: string;
}

export const secretPurpose = (project: string) => `context-webhook:${project}`;

async function ask(runtime: Runtime, webhook: WebhookRow, request: ContextRequest): Promise<SuppliedContext> {
  const { project, url, sealedSecret, deadlineMs } = webhook;
  const body = JSON.stringify({ project, ...request });
  const timestamp = String(Math.floor(runtime.now() / 1000));
  const secret = await unseal(runtime.settings, secretPurpose(project), sealedSecret);
  const headers = {
    'content-type': 'application/json',
    'x-foreword-timestamp': timestamp,
    'x-foreword-signature': `v1=${await hmacHex(secret, Buffer.from(`${timestamp}.${body}`))}`,
  };
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(`did not answer within ${deadlineMs} ms`), deadlineMs);
  const send = fetchAtMost(runtime.fetch, MAX_RESPONSE_BYTES, () =>
    stop.abort(`sent over ${MAX_RESPONSE_BYTES} bytes`),
  );
  let cause = 'could not be reached';
  try {
    const response = await send(url, { method: 'POST', headers, body, signal: stop.signal });
    const text = await response.text();
    cause = response.ok ? 'did not answer JSON' : `answered HTTP ${response.status}`;
    if (response.ok) return parse(suppliedContextSchema, text ? JSON.parse(text) : {}, 'answer');
  } catch (error) {
    if (error instanceof ForewordError) throw error;
  } finally {
    clearTimeout(timer);
  }
  throw new ForewordError('upstream_failed', `It ${stop.signal.aborted ? stop.signal.reason : cause}.`);
}

/** Asks the project's webhook, if it has one, for recall and state. If that fails, the turn goes on with a warning. */
export async function fetchContext(
  runtime: Runtime,
  project: string | undefined,
  request: ContextRequest,
): Promise<SuppliedContext & { warnings: Warning[] }> {
  try {
    const webhook = project && (await integrationsOf(runtime, project)).webhook;
    return { ...(webhook && (await ask(runtime, webhook, request))), warnings: [] };
  } catch (error) {
    if (!(error instanceof ForewordError)) throw error;
    runtime.log('context_webhook_failed', { project, code: error.code });
    const detail = `The turn went ahead without the context webhook. ${error.message}`;
    return { warnings: [{ code: 'context_webhook_failed', detail }] };
  }
}
