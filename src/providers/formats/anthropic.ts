import {
  asJson,
  asText,
  isJson,
  type Json,
  mapShared,
  mapStrings,
  objectsIn,
  withField,
  without,
} from '../../core/json.ts';
import { CACHE_MINIMUM, isClaudeModel, refusesLateSystem, thinksOnlyWhenAsked } from '../quirks.ts';
import type { FormatAdapter, TextEdit, WrittenRequest } from './adapter.ts';
import { placeMarks } from './anthropic-marks.ts';
import { type ContentShape, editText, hasWords } from './content.ts';
import { listAt, withTools } from './fields.ts';

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

const content: ContentShape = {
  field: 'content',
  // A cache mark needs a block, and a message must keep one shape from request to request.
  keepsStrings: false,
  textPart: (text) => ({ type: 'text', text }),
  isText: (part) => part.type === 'text',
  isResult: (part) => part.type === 'tool_result',
};

function editResult(result: Json, edit: TextEdit): Json {
  const edited = editText(result.content, content, edit);
  return withField(
    result,
    'content',
    Array.isArray(edited) ? mapShared(edited, (part) => editSource(part, edit)) : edited,
  );
}

/** Edits a search result, or a document that is given as text. */
function editSource(part: Json, edit: TextEdit): Json {
  const { type, source } = asJson(part);
  if (type === 'search_result') return editResult(part, edit);
  if (type !== 'document' || !isJson(source)) return part;
  if (source.type === 'content') return withField(part, 'source', editResult(source, edit));
  if (source.type !== 'text' || typeof source.data !== 'string') return part;
  return withField(part, 'source', withField(source, 'data', edit.apply(source.data)));
}

/** Claude takes one only after a user turn or a server tool's result, and then last or before its own turn. */
function takesLateSystem(model: string, message: Json, previous: Json = {}, next?: Json): boolean {
  if (message.role !== 'system' || refusesLateSystem(model)) return false;
  const endsInResult = asText(objectsIn(previous.content).at(-1)?.type).endsWith('_tool_result');
  return !isClaudeModel(model) || ((previous.role === 'user' || endsInResult) && next?.role !== 'user');
}

/** Asks the provider to drop the thinking that no longer matches, where it would refuse the request. */
function dropUnboundThinking(request: Json, model: string): WrittenRequest {
  const implied = thinksOnlyWhenAsked(model) ? {} : { type: 'adaptive' };
  const thinking: Json = isJson(request.thinking) ? request.thinking : implied;
  const thinks = thinking.type === 'enabled' || thinking.type === 'adaptive';
  if (!thinks || !isClaudeModel(model)) return { request, headers: {} };
  const block_binding = { ...asJson(thinking.block_binding), prefix_mismatch_behavior: 'drop_block' };
  return {
    request: { ...request, thinking: { ...thinking, block_binding } },
    headers: { 'anthropic-beta': BINDING_BETA },
  };
}

export const anthropic: FormatAdapter = {
  content,
  read: (request) => ({
    field: 'messages',
    messages: listAt(request.messages, 'messages'),
    system: [{ field: 'system', message: { content: request.system } }],
    tools: listAt(request.tools, 'tools'),
    replyTokens: request.max_tokens,
  }),
  describe(message) {
    const parts = objectsIn(message.content);
    if (message.role === 'system' || message.role === 'developer') return { role: 'system' };
    if (message.role === 'user') {
      const answers = parts.filter(content.isResult).map((part) => part.tool_use_id);
      return { role: hasWords(message.content, content) ? 'user' : 'tool', answers };
    }
    return {
      role: 'model',
      calls: parts.filter(({ type }) => type === 'tool_use').map(({ id, name }) => ({ id, name })),
      signed: parts.some(({ type, signature }) => type === 'redacted_thinking' || (type === 'thinking' && signature)),
    };
  },
  editResults(message, editFor, plain) {
    if (!Array.isArray(message.content)) return message;
    const given = message.content.map(asJson);
    // Thinking is signed over all that stands before it, so a result that the provider put there must stay as it is.
    const lastThought = given.findLastIndex(({ type }) => type === 'thinking' || type === 'redacted_thinking');
    const names = new Map(given.map(({ id, name }) => [id, name]));
    const parts = mapShared(message.content, (part, at) => {
      const { type, tool_use_id: id } = asJson(part);
      if (type === 'tool_result') return editResult(part, editFor(id));
      if (at < lastThought || !asText(type).endsWith('_tool_result')) return editSource(part, plain);
      return type === 'mcp_tool_result' ? editResult(part, editFor(id, names.get(id))) : mapStrings(part, plain.apply);
    });
    return withField(message, 'content', parts);
  },
  mergesLeading: () => true,
  takesLateSystem,
  toolName: (tool) => tool.name ?? tool.mcp_server_name ?? tool.type,
  defineTool: ({ name, description, parameters }) => ({ name, description, input_schema: parameters }),
  definitionOf: (tool) => ({ ...tool, parameters: tool.input_schema }),
  settingPaths: () => ({
    temperature: ['temperature'],
    max_output_tokens: ['max_tokens'],
    reasoning_effort: ['output_config.effort', 'thinking'],
  }),
  cacheMinimum: CACHE_MINIMUM.anthropic,
  write(request, assembly) {
    const { tools, system, messages } = placeMarks(request, assembly);
    const written = { ...withTools(request, tools, 'tool_choice'), system, messages };
    const assembled = system.length > 0 ? written : without(written, 'system');
    // A stored request keeps the remedy after the thinking that needed it has gone, and still needs its header.
    const stored = assembly.resent && asJson(asJson(request.thinking).block_binding).prefix_mismatch_behavior;
    return assembly.unbound || stored === 'drop_block'
      ? dropUnboundThinking(assembled, assembly.model)
      : { request: assembled, headers: {} };
  },
};
