import { LIMITS } from '../../core/constants.ts';
import { ForewordError } from '../../core/errors.ts';
import { describeModel, type Target } from '../../core/models/registry.ts';
import type { RecallItem } from '../../core/turn/facts.ts';
import { splitPrefix } from '../../core/turn/tags.ts';
import type { Outline, Patch, PromptAdditions } from '../../core/turn/types.ts';
import type { ModelSettings, Payer, Selection, SystemPolicy, Tokenizer, Warning } from '../../core/types.ts';
import type { WrittenRequest } from '../../providers/formats/adapter.ts';
import {
  latestWords,
  type ParsedRequest,
  type ReadOptions,
  readRequest,
  writeCompaction,
  writeRequest,
} from '../../providers/formats/request.ts';
import type { Report, Turn, TurnContext } from '../../schemas/turn.ts';
import { knownRegistry } from '../resolve/known-head.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** The options that a turn has with or without a session. */
export interface AssembleOptions {
  systemMessages: SystemPolicy;
  /** The answering model, where the request does not name it. */
  model?: string;
  /** Where Foreword sends the request, if it does. */
  target?: Pick<Target, 'name' | 'stated'>;
  /** The `anthropic-version` that the request will be sent with, where Foreword sends it. */
  apiVersion?: string;
  /** The last user message carries on the current turn, as a repair message does. */
  continues?: boolean;
  /** Whose limits and usage the classifier's call counts against. */
  principal: Payer;
  /** Assembles the request and remembers nothing of it, as for a token count. */
  dryRun?: boolean;
  /** The provider is asked to compact the history. */
  compacts?: boolean;
  /** What the gateway has changed, for the report. */
  warnings?: Warning[];
}

export interface Assembled extends WrittenRequest {
  prefix: string;
  /** What the config added to the request. */
  settings: ModelSettings;
  report: Report;
  /** Where the counting was put off, `report` and `from.outline` hold upper bounds, and this gives the true ones. */
  count?(): { report: Report; outline: Outline };
  /** What it was made from, for its record. */
  from: {
    outline: Outline;
    additions: PromptAdditions;
    context: TurnContext;
    untrustedTools?: string[];
    remembered?: RecallItem[];
  };
}

export function readTurn(
  turn: Turn,
  options: AssembleOptions,
  issued: Pick<ReadOptions, 'mayBeIssued' | 'splitPrefix' | 'boundsOnly'>,
  tokenizer: Tokenizer,
) {
  if (turn.context && JSON.stringify(turn.context).length > LIMITS.bodyBytes) {
    throw new ForewordError('too_large', `context: Send at most ${LIMITS.bodyBytes} characters.`);
  }
  const { target, apiVersion, continues, systemMessages: policy } = options;
  const named = turn.request.model;
  const saved = target || typeof named !== 'string' ? undefined : describeModel(knownRegistry(), named, turn.format);
  const answering = { model: options.model, stated: target?.stated, target: target?.name, ...saved };
  return readRequest(
    turn.format,
    turn.request,
    { ...answering, apiVersion, continues, policy, untrustedTools: turn.untrusted_tools, ...issued },
    tokenizer,
  );
}

/** Under `keep`, a request that is sent back may have the prefix joined to the caller's text. This splits them again. */
export function prefixSplitter({ system, outline }: ParsedRequest, prefix: string) {
  const split = (text: string) => splitPrefix(text, [prefix.length], (end) => end === prefix);
  return outline.policy === 'keep' && system.some(({ text = '' }) => split(text).length > 1) ? split : undefined;
}

export function writeTurn(
  parsed: ParsedRequest,
  additions: PromptAdditions,
  patch: Patch,
  { compacts }: AssembleOptions,
  from: Omit<Assembled['from'], 'outline' | 'additions'>,
) {
  return {
    ...(compacts ? writeCompaction : writeRequest)(parsed, additions, patch),
    prefix: additions.text,
    settings: patch.settings,
    from: { ...from, outline: parsed.outline, additions },
  };
}

/** Has a model fill in the steering that the caller left out. */
export async function classify(
  runtime: Runtime,
  parsed: ParsedRequest,
  context: TurnContext,
  { project, tenant, model }: Selection,
  payer: Payer,
) {
  const { classifyTurn } = await import('../side-prompts/classify.ts');
  const [text = '', previous] = latestWords(parsed, 2);
  return classifyTurn(runtime, context, { text, previous, goal: context.goal }, { payer, project, tenant, model });
}
