import { ForewordError } from '../../core/errors.ts';
import { asJson, type Json } from '../../core/json.ts';
import type { Warning } from '../../core/types.ts';
import { isOpenAiModel } from '../../providers/quirks.ts';
import { type Concealer, createConcealer, refuseEchoOptions } from '../../providers/upstream/conceal.ts';
import type { Endpoint } from '../../providers/upstream/endpoints.ts';
import { ANTHROPIC_VERSION } from '../../providers/upstream/providers.ts';
import type { ReplyCopy } from '../../providers/upstream/reply-copy.ts';
import { type Report, turnSchema } from '../../schemas/turn.ts';
import type { ModelCall } from '../models/call.ts';
import { recordIdOf, startRecord } from '../recording/record.ts';
import { parse } from '../runtime/parse.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { ownerOf, type SessionRef } from '../sessions/ref.ts';
import { sessionTurn } from '../turns/in-session.ts';
import type { Assembled } from '../turns/steps.ts';
import { assembleTurn } from '../turns/without-session.ts';
import { type GatewayRequest, readHeaders } from './read.ts';
import { routeTo, type Selected } from './select.ts';
import { isAboutTheRequest } from './warnings.ts';

/** What is sent to the provider, with what is needed to relay its reply and to charge for it. */
export interface Outbound {
  endpoint: Endpoint;
  body?: string | Uint8Array<ArrayBuffer>;
  /** The caller's headers that go on, and those that the assembled body needs. */
  passed: Record<string, string>;
  headers?: Record<string, string>;
  warnings: Warning[];
  streams: boolean;
  expectsUsage?: boolean;
  dropsUsageChunk?: boolean;
  concealer?: Concealer;
  project?: string;
  tenant?: string;
  turn?: { id: number; revision: number; fingerprint: string; tokens(): number; session?: SessionRef };
  /** Gets the provider's reply, for the call's record or span. */
  copy?: ReplyCopy;
}

const extrasSchema = turnSchema.omit({ format: true, request: true });

/** Adds the prompt to the body by running it through a turn, in the selected session or else in none. */
export async function prepare(
  runtime: Runtime,
  request: GatewayRequest,
  selected: Selected,
  target: ModelCall,
  { foreword, ...fields }: Json,
): Promise<Outbound> {
  const { principal } = request;
  const { selection, session } = selected;
  const { passed, warnings } = readHeaders(request);
  warnings.push(...target.warnings);
  const { endpoint, body } = routeTo(request, target, fields);
  // Embeddings get no prompt, but their tokens count against the selected project.
  if (endpoint.job === 'embed') {
    const { project, tenant } = selection;
    return { endpoint, body: request.writeJson(body), passed, warnings, streams: false, project, tenant };
  }

  const isChatKey = principal.role === 'chat';
  warnings.push(...checkBackground(request, fields));
  const extras = foreword === undefined ? {} : parse(extrasSchema, foreword, 'foreword');
  if (isChatKey) refuseEchoOptions(body);
  if (isChatKey && (extras.surface || selected.wasAsked)) {
    warnings.push({ code: 'selection_ignored', detail: "A chat key's defaults are its whole selection." });
  }
  if (principal.session_header && !session) {
    const detail = `The request has no ${principal.session_header} header, so it is in no session.`;
    warnings.push({ code: 'session_header_missing', detail });
  }

  const turn = { ...extras, ...(isChatKey && { surface: undefined }), format: endpoint.format, request: body };
  const options = {
    principal,
    systemMessages: principal.system_messages,
    model: endpoint.model,
    target,
    apiVersion: passed['anthropic-version'] ?? ANTHROPIC_VERSION,
    dryRun: endpoint.job !== 'generate',
    compacts: endpoint.job === 'compact',
    warnings,
  };
  const assembled = await (session
    ? sessionTurn(runtime, session, turn, { ...options, open: { selection } })
    : assembleTurn(runtime, selection, turn, { ...options, countsLater: true }));
  const { report, count } = assembled;
  const { id, revision, fingerprint } = report;
  const tokens = tokensFrom(report, count);
  const written = writeBody(
    runtime,
    request,
    target,
    endpoint.wrap?.(assembled.request, target.id) ?? assembled.request,
  );
  const origin = {
    source: 'gateway' as const,
    payer: principal.id,
    owner: session?.owner ?? ownerOf(principal),
    session,
    selection,
  };
  const recordId = endpoint.job === 'generate' && recordIdOf(runtime, origin, assembled);
  const recorder = recordId ? startRecord(runtime, recordId, origin, assembled, written.body.length) : undefined;
  if (runtime.request) runtime.request.turn = recorder?.id;
  return {
    ...written,
    copy: target.watch({ body: written.body, prompt: report, session: session?.id, recorder }),
    endpoint,
    passed,
    headers: assembled.headers,
    warnings: isChatKey ? report.warnings.filter(isAboutTheRequest) : report.warnings,
    concealer: isChatKey ? createConcealer(body, assembled.request, assembled.prefix) : undefined,
    project: report.project,
    tenant: report.tenant,
    turn: { id, revision, fingerprint, tokens, session },
  };
}

/** A function of its own, since one made inside `prepare` would keep the whole request for as long as the reply lasts. */
const tokensFrom = (report: Report, count: Assembled['count']) => () => (count?.().report ?? report).tokens;

/** A background response goes on after its call has ended, and its tokens are never reported to Foreword. */
function checkBackground({ principal, endpoint }: GatewayRequest, { background, stream }: Json): Warning[] {
  if (!background || endpoint.format !== 'openai-responses') return [];
  if (principal.daily_tokens !== undefined) {
    const detail =
      "background: its tokens cannot be counted against this key's daily_tokens. Leave it out, and stream.";
    throw new ForewordError('forbidden', detail);
  }
  const detail = 'Usage has only an estimate of the input, and the gateway does not serve the finished response.';
  return stream ? [] : [{ code: 'background_not_counted', detail }];
}

/**
 * A Chat Completions stream reports its tokens only with `include_usage`. Strict servers refuse that option, so it is
 * added only for OpenAI's models, or where the operator has turned it on.
 */
function writeBody(
  { settings }: Runtime,
  { endpoint, writeJson }: GatewayRequest,
  { id, stated }: ModelCall,
  body: Json,
) {
  const streams = endpoint.job !== 'count' && (endpoint.streams ?? body.stream === true);
  const options = asJson(body.stream_options);
  const mayAsk =
    (stated?.stream_usage ?? (isOpenAiModel(id) || settings.FOREWORD_OPENAI_STREAM_USAGE === 'true')) &&
    body.stream_options !== null;
  const dropsUsageChunk = streams && endpoint.format === 'openai' && !options.include_usage && mayAsk;
  return {
    body: writeJson(dropsUsageChunk ? { ...body, stream_options: { ...options, include_usage: true } } : body),
    streams,
    expectsUsage: Boolean(options.include_usage) || dropsUsageChunk,
    dropsUsageChunk,
  };
}
