// `callModel` through the AI SDK, for callers that read the answer. The SDK is large, so import this file lazily.

import { type AssistantModelMessage, type GenerateTextResult, generateText, type ModelMessage, type ToolSet } from 'ai';
import type { ForewordError } from '../../core/errors.ts';
import type { Format, ModelSettings, Usage, Warning } from '../../core/types.ts';
import { ADAPTERS } from '../../providers/formats/adapters.ts';
import { withValue } from '../../providers/formats/settings.ts';
import { languageModel, modelFailure, usageOf } from '../../providers/language-model.ts';
import { CUT_OFF_WARNING, storable, TOO_LONG } from '../../providers/limit-answer.ts';
import { withChatState } from '../../providers/reasoning/chat-state.ts';
import { expectsUnopenedReasoning, messagesForRecipient, withOrigin } from '../../providers/reasoning/origin.ts';
import { amendingRefusedState } from '../../providers/reasoning/refused-state.ts';
import { readTaggedText } from '../../providers/reasoning/tags.ts';
import { mergingDeltas } from '../../providers/upstream/merge-deltas.ts';
import { isEventStream, type ReplyCopy } from '../../providers/upstream/reply-copy.ts';
import { isBuiltInUpstream } from '../../providers/upstream/settings.ts';
import type { PromptFacts, Runtime } from '../runtime/runtime.ts';
import { type Charge, callModel, type ModelCall, type ModelRequest } from './call.ts';
import type { Recorder } from './watch.ts';

const GENERATE_TIMEOUT_MS = 120_000;
/** What servers say of an answer that they broke off. The SDK files these under `other`, beside sound ones such as `eos`. */
const BROKEN_OFF = /error|abort|cancel|fail|insufficient|timeout|malformed|^other$/i;

export interface CompletionRequest extends ModelRequest, Pick<Charge, 'project' | 'tenant' | 'revision'> {
  prompt: { system?: string; messages: ModelMessage[]; tools?: ToolSet; maxOutputTokens?: number };
  /** Adds the prefix and turn blocks to the body that the SDK made. A `revision` replaces the one above. */
  assemble?(body: Record<string, unknown>, call: ModelCall): Promise<AssembledBody>;
  /** The id of the session, for the call's span. */
  session?: string;
}

interface AssembledBody {
  request: Record<string, unknown>;
  headers: Record<string, string>;
  tokens: number;
  revision?: number;
  /** What a config added to the request, and the report that warns of what it left out. */
  settings?: ModelSettings;
  report?: PromptFacts & { warnings: Warning[] };
  /** Begins a record of a request of this many characters. */
  record?(chars: number): Recorder | undefined;
}

export interface Completion {
  /** The target that answered. */
  model: string;
  /** Without the model's reasoning. */
  text: string;
  calls: { id: string; name: string; input: unknown }[];
  /** As the provider wants it back, reasoning included, and marked with that provider. Absent when the model wrote nothing. */
  message?: AssistantModelMessage;
  finishReason: SdkResult['finishReason'];
  usage: Usage;
  /** The provider reported no usage, so `usage` is Foreword's own count. */
  estimated: boolean;
  /** In dollars, if the model has a price. */
  cost: number | null;
  /** The targets that failed first, and the settings and fields that were left out. */
  warnings: Warning[];
}

export type SdkResult = Pick<
  GenerateTextResult<ToolSet, never>,
  'text' | 'toolCalls' | 'response' | 'finishReason' | 'rawFinishReason' | 'usage' | 'providerMetadata'
>;
type SdkPrompt = CompletionRequest['prompt'] & { model: ReturnType<typeof languageModel> };
/** `noteOutput` takes all that the model has written so far, to be charged for if the provider gives no count. */
type SdkCall = (prompt: SdkPrompt, call: ModelCall, noteOutput: (text: string) => void) => Promise<SdkResult>;

export function finishReasonOf({
  finishReason,
  rawFinishReason = '',
}: Pick<SdkResult, 'finishReason' | 'rawFinishReason'>) {
  if (finishReason !== 'other') return finishReason;
  if (rawFinishReason.includes('length')) return 'length';
  return BROKEN_OFF.test(rawFinishReason) ? 'error' : finishReason;
}

/** Asks for the answer in one piece. A failed call is tried once more, unless it has a `timeoutMs` or a fallback. */
export function generateCompletion(runtime: Runtime, request: CompletionRequest, timeoutMs?: number) {
  return complete(runtime, request, false, (prompt, { provider, hasFallback }) => {
    const abortSignal = AbortSignal.timeout(timeoutMs ?? provider?.timeoutMs ?? GENERATE_TIMEOUT_MS);
    return generateText({ ...prompt, maxRetries: timeoutMs || hasFallback ? 0 : 1, abortSignal });
  });
}

/** Foreword knows only some models by name. If another's server refuses a setting by name, the call is made without it. */
async function postWithoutRefused(
  post: (body: unknown) => Promise<Response>,
  { request, settings = {} }: Pick<AssembledBody, 'request' | 'settings'>,
  { format, id }: Pick<ModelCall, 'format' | 'id'>,
  warnings: Warning[],
): Promise<Response> {
  const response = await post(request);
  if ((response.status !== 400 && response.status !== 422) || Object.keys(settings).length === 0) return response;
  const refusal = await response.clone().text();
  const paths = ADAPTERS[format].settingPaths(request, id);
  const isNamed = (name: keyof ModelSettings) => refusal.includes(paths[name][0].split('.').at(-1) ?? name);
  const name = (Object.keys(settings) as (keyof ModelSettings)[]).find(isNamed);
  if (!name) return response;
  await response.body?.cancel();
  warnings.push({ code: 'setting_omitted', detail: `config.${name} was left out: the provider refused it.` });
  const { [name]: _, ...others } = settings;
  const rest = { request: withValue(request, paths[name][0].split('.'), undefined), settings: others };
  return postWithoutRefused(post, rest, { format, id }, warnings);
}

/** The provider's response, copied for a record or a span, and with fewer events if it is a stream. */
async function forTheSdk(response: Response, format: Format, streams: boolean, copy?: ReplyCopy): Promise<Response> {
  const sendsEvents = isEventStream(response, streams);
  copy?.begin(response.status, sendsEvents);
  if (sendsEvents && response.body)
    return new Response(
      mergingDeltas(response.body, format, (chunk) => copy?.push(chunk)),
      response,
    );
  if (!copy || !response.body) return response;
  const text = await response.text();
  copy.push(text);
  return new Response(text, response);
}

export function complete(
  runtime: Runtime,
  request: CompletionRequest,
  streams: boolean,
  run: SdkCall,
): Promise<Completion> {
  return callModel(runtime, request, async (call) => {
    let assembled: AssembledBody | undefined;
    const refused: Warning[] = [];
    /** The provider has taken a request, and so may bill for it whatever happens next. */
    let isOwed = false;
    let written = '';
    const filed = () => ({
      project: request.project,
      tenant: request.tenant,
      revision: assembled?.revision ?? request.revision,
    });
    async function chargeForFailure(error?: ForewordError): Promise<void> {
      if (!isOwed) return;
      isOwed = false;
      const guess = await estimate(runtime, request, written, assembled?.tokens);
      await call.charge({ ...filed(), estimate: guess, error });
    }
    const sendBody = async (url: Parameters<typeof fetch>[0], init: RequestInit | undefined, body: string) => {
      await chargeForFailure();
      const recorder = assembled?.record?.(body.length);
      const copy = call.watch({ body, prompt: assembled?.report, session: request.session, recorder });
      isOwed = true;
      const response = await runtime.fetch(url, { ...init, body }).catch((error) => {
        isOwed &&= Boolean(init?.signal?.aborted);
        throw error;
      });
      isOwed &&= response.ok;
      return forTheSdk(response, call.format, streams, copy);
    };
    const send: typeof fetch = async (url, init) => {
      assembled = await request.assemble?.(JSON.parse(String(init?.body)), call);
      if (!assembled) return sendBody(url, init, String(init?.body));
      const headers = new Headers(init?.headers);
      for (const [name, value] of Object.entries(assembled.headers)) headers.append(name, value);
      const post = (body: unknown) => sendBody(url, { ...init, headers }, JSON.stringify(body));
      return postWithoutRefused(
        call.format === 'openai' ? amendingRefusedState(post, refused) : post,
        assembled,
        call,
        refused,
      );
    };
    const messages = messagesForRecipient(request.prompt.messages, call, isBuiltInUpstream(runtime.settings, call));
    const prompt = { ...request.prompt, messages, allowSystemInMessages: true, model: languageModel(call, send) };
    const result = await run(prompt, call, (text) => {
      written = text;
    }).catch(async (error) => {
      const failure = modelFailure(error, call.upstream);
      await chargeForFailure(failure);
      throw failure;
    });
    const finishReason = finishReasonOf(result);
    const calls = result.toolCalls.map(({ toolCallId: id, toolName: name, input }) => ({ id, name, input }));
    const { text, message: whole } = readAnswer(result, messages, call);
    const reported = usageOf(result.usage);
    const estimated = reported.input === 0;
    const counts = estimated
      ? { estimate: await estimate(runtime, request, outputOf(result, written), assembled?.tokens) }
      : { reported };
    const charged = await call.charge({ ...filed(), ...counts });
    const omitted = assembled?.report?.warnings.filter(({ code }) => code === 'setting_omitted') ?? [];
    const warnings = [...call.warnings, ...omitted, ...refused];
    if (result.rawFinishReason === TOO_LONG) warnings.push(CUT_OFF_WARNING);
    const message = whole && withOrigin(storable(whole, warnings), call);
    return { model: call.name, text, calls, message, finishReason, ...charged, warnings };
  });
}

/** What people may read of an answer, and the message to keep for the server that wrote it. */
function readAnswer(result: SdkResult, sent: ModelMessage[], target: ModelCall): Pick<Completion, 'text' | 'message'> {
  const written = result.response.messages.find((message) => message.role === 'assistant');
  const { answer, reasoning } = readTaggedText(result.text);
  const hasReasoningPart = Array.isArray(written?.content) && written.content.some(({ type }) => type === 'reasoning');
  // The output limit came before the closing tag, so all of the text is reasoning.
  const isCutInReasoning =
    finishReasonOf(result) === 'length' && !reasoning && !hasReasoningPart && expectsUnopenedReasoning(sent, target);
  return {
    text: isCutInReasoning ? '' : answer,
    message: written && withChatState(written, result.providerMetadata),
  };
}

/** What to count of an answer. What was streamed has the reasoning too, but may lack a tool call that came in one piece. */
function outputOf({ text, toolCalls }: SdkResult, streamed: string): string {
  const shown = text + toolCalls.map(({ toolName, input }) => `${toolName}(${JSON.stringify(input)})`).join('');
  return streamed.length > shown.length ? streamed : shown;
}

async function estimate(runtime: Runtime, { prompt }: CompletionRequest, output: string, assembledTokens?: number) {
  const tokenizer = await runtime.tokenizer();
  const sum = (texts: string[]) => texts.reduce((tokens, each) => tokens + tokenizer.count(each), 0);
  const sent = () =>
    prompt.messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
  return { input: assembledTokens ?? sum([prompt.system ?? '', ...sent()]), output: tokenizer.count(output) };
}
