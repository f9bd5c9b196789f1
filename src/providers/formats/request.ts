import { asJson, type Json, withField } from '../../core/json.ts';
import { byName, digestOf, sum } from '../../core/turn/measure.ts';
import type { Outline, Patch, PromptAdditions } from '../../core/turn/types.ts';
import type { Format, StatedFacts, Tokenizer } from '../../core/types.ts';
import { isOpenAiModel } from '../quirks.ts';
import type { WrittenRequest } from './adapter.ts';
import { ADAPTERS } from './adapters.ts';
import { insertBlock, textsOf } from './content.ts';
import { refuse } from './fields.ts';
import { fitTool } from './fit-tool.ts';
import { type HistoryOptions, readHistory } from './read-history.ts';
import { escapeDescriptions, readTools } from './read-tools.ts';
import { readSettings, withSettings } from './settings.ts';
import {
  readSystem,
  type SystemOptions,
  type SystemPiece,
  writeSystemMessages,
  writeSystemPrompt,
} from './system-text.ts';

const MAX_MODEL_CHARS = 500;

/** A caller's request, taken apart. Only `outline` leaves the Worker. */
export interface ParsedRequest {
  outline: Outline;
  request: Json;
  messages: Json[];
  tools: Json[];
  system: SystemPiece[];
  /** The provider keeps or returns the items that it is sent. */
  keepsItems: boolean;
}

export interface ReadOptions extends HistoryOptions, SystemOptions {
  /** For a format whose model is named in the URL. */
  model?: string;
  apiVersion?: string;
  stated?: StatedFacts;
  target?: string;
}

function modelOf(request: Json, named?: string): string | undefined {
  const model = named ?? request.model ?? undefined;
  if (model === undefined || (typeof model === 'string' && model.length <= MAX_MODEL_CHARS)) return model;
  return refuse('model', `Give the model's name, in at most ${MAX_MODEL_CHARS} characters`);
}

export function readRequest(format: Format, request: Json, options: ReadOptions, tokenizer: Tokenizer): ParsedRequest {
  const adapter = ADAPTERS[format];
  const model = modelOf(request, options.model);
  const contents = adapter.read(request, model ?? '');
  const history = readHistory(contents, adapter, model ?? '', options, tokenizer);
  const { tools, outlines, escaped } = readTools(contents.tools, adapter, tokenizer, options.boundsOnly);
  // Chat Completions' older way to declare tools.
  const { functions } = escapeDescriptions({ functions: request.functions });
  if (functions !== request.functions) escaped.push('functions');
  const system = readSystem([...contents.system, ...history.system], adapter, model ?? '', options, tokenizer);
  const declared = readTools(
    history.declared.map(({ tool }) => tool),
    adapter,
    tokenizer,
  ).outlines;
  const outline: Outline = {
    format,
    model,
    stated: options.stated,
    target: options.target,
    policy: options.policy,
    system: system.map((piece) => piece.outline),
    tools: outlines,
    declaredTools: declared.map((tool, at) => ({ ...tool, late: history.declared[at]?.late })),
    refusesTools: contents.refusesTools,
    given: { ...readSettings(request, adapter, model ?? ''), apiVersion: options.apiVersion },
    messages: history.outlines,
    escaped: [...escaped, ...history.escaped],
    takesCacheKey: options.stated?.cache_fields?.includes('prompt_cache_key') ?? isOpenAiModel(model ?? ''),
    hiddenBy: contents.hidden?.field,
    fenced: options.untrustedTools?.length ? digestOf(options.untrustedTools.toSorted().join()) : undefined,
    replyTokens: typeof contents.replyTokens === 'number' ? Math.max(0, contents.replyTokens) : 0,
    cacheMinimum: adapter.cacheMinimum(model ?? ''),
  };
  return {
    outline,
    request: withField(request, 'functions', functions),
    messages: history.messages,
    tools,
    system,
    keepsItems: Boolean(contents.hidden?.precedes),
  };
}

function mergeTools(
  { outline, tools }: ParsedRequest,
  own: NonNullable<PromptAdditions['tools']>,
  returned: number[],
): Json[] {
  const ours = new Set(returned);
  const named = outline.tools.flatMap(({ name }, at) => (ours.has(at) ? [] : { name, tool: asJson(tools[at]) }));
  const taken = new Set([...named, ...outline.declaredTools].map(({ name }) => name));
  for (const definition of own) {
    const { name } = definition;
    if (taken.has(name)) continue;
    named.push({ name, tool: ADAPTERS[outline.format].defineTool(fitTool(definition, outline.format, outline.model)) });
  }
  return named.sort(byName).map(({ tool }) => tool);
}

/** The kept messages with their turn blocks, and the caller's system messages back among them. */
function writeMessages(parsed: ParsedRequest, patch: Patch, system: ReturnType<typeof writeSystemMessages>) {
  const { start, anchor } = patch;
  const adapter = ADAPTERS[parsed.outline.format];
  const kept = parsed.messages.slice(start);
  for (const [position, block] of patch.blocks) {
    kept[position - start] = insertBlock(asJson(parsed.messages[position]), block, adapter.content);
  }
  // A trim drops no system message. The late ones that it passes go before the first reply, where every model takes them.
  const firstReply = kept.findIndex((message) => adapter.describe(message).role === 'model');
  const earliest = start === 0 ? 0 : firstReply < 0 ? kept.length : firstReply;
  const LEADING = -1;
  const byOffset = Map.groupBy(system, ({ before, late }) =>
    !late && before <= start ? LEADING : Math.max(before - start, earliest),
  );
  const standingAt = (offset: number) => byOffset.get(offset)?.map(({ message }) => message) ?? [];
  const messages = [...kept.flatMap((message, offset) => [...standingAt(offset), message]), ...standingAt(kept.length)];
  const positionOf = (offset: number) =>
    offset + sum([...byOffset], ([at, { length }]) => (at !== LEADING && at <= offset ? length : 0));
  return {
    leading: standingAt(LEADING),
    messages,
    anchor: anchor && { ...anchor, position: positionOf(anchor.position - start) },
  };
}

/** The request to send. It shares with the caller's everything that did not change. */
export function writeRequest(parsed: ParsedRequest, additions: PromptAdditions, patch: Patch): WrittenRequest {
  const { outline, request } = parsed;
  const { policy, model = '' } = outline;
  const adapter = ADAPTERS[outline.format];
  const pieces = patch.appended.flatMap((at) => parsed.system[at] ?? []);
  const wording = { prefix: additions.text, rank: policy === 'keep' ? undefined : additions.rank };
  return adapter.write(withSettings(request, patch.settings, adapter, model), {
    model,
    stated: outline.stated,
    policy,
    system: writeSystemPrompt(pieces, wording, adapter.content),
    ...writeMessages(parsed, patch, writeSystemMessages(pieces, wording, adapter.content)),
    tools: additions.tools && mergeTools(parsed, additions.tools, patch.returnedTools),
    cacheKey: patch.cacheKey,
    prefixEnd: additions.end,
    addsNoItems: parsed.keepsItems,
    unbound: patch.unbound,
    resent: outline.messages.some(({ carried }) => carried),
  });
}

/** A request for the provider to compact. Its answer repeats the user's messages, so they get no turn block. */
export const writeCompaction = (parsed: ParsedRequest, additions: PromptAdditions, patch: Patch): WrittenRequest =>
  writeRequest(
    { ...parsed, keepsItems: true },
    { ...additions, tools: additions.tools && [] },
    { ...patch, blocks: [] },
  );

/** What the user wrote in each turn's opening message, newest first. */
export function latestWords({ outline, messages }: ParsedRequest, count: number): string[] {
  const shape = ADAPTERS[outline.format].content;
  const openings = messages.filter((_, position) => outline.messages[position]?.turn !== undefined);
  return openings
    .slice(-count)
    .map((message) => textsOf(message[shape.field], shape).join('\n'))
    .reverse();
}
