import { asJson, asText, type Json, mapStrings, objectsIn, withField } from '../../core/json.ts';
import { GAP } from '../../core/turn/tags.ts';
import { CACHE_MINIMUM, isOpenAiModel, isSearchModel, refusesLateSystem } from '../quirks.ts';
import type { Assembly, Contents, FormatAdapter, TextEdit } from './adapter.ts';
import { appendText, type ContentShape, editText } from './content.ts';
import { listAt, takesNoFunctions, withTools } from './fields.ts';
import { marksPrefix, withBreakpoint, withCacheKey } from './openai-cache.ts';

const content: ContentShape = {
  field: 'content',
  keepsStrings: true,
  textPart: (text) => ({ type: 'input_text', text }),
  isText: ({ type }) => type === 'input_text' || type === 'output_text',
  isResult: () => false,
};

/** A reference may leave out its type. */
const isReference = (item: Json) => item.type === 'item_reference' || (!item.type && !item.role && 'id' in item);
const isResult = ({ type }: Json) => typeof type === 'string' && /_(output|response)$/.test(type);

/** A built-in tool goes by its call's type: `shell` for a `shell_call`. */
const builtInName = ({ type }: Json) => /^(?!function_|custom_tool_)(\w+)_call$/.exec(asText(type))?.[1];

/** Where built-in tools put what they found, in shapes of their own. */
const FINDINGS = ['output', 'outputs', 'results', 'tools'];

function editFindings(item: Json, edit: TextEdit, plain: TextEdit): Json {
  const editString = (text: string, field?: string) =>
    (field === 'stdout' || field === 'stderr' ? edit : plain).apply(text);
  const fields = FINDINGS.filter((field) => typeof item[field] === 'object');
  return fields.reduce((edited, field) => withField(edited, field, mapStrings(item[field], editString)), item);
}

function hiddenHistory(request: Json, items: Json[]): Contents['hidden'] {
  if (request.previous_response_id)
    return { field: 'previous_response_id', after: asText(request.previous_response_id), precedes: true };
  // Nothing in the request says how far a stored conversation has come, so no two requests count as one turn.
  if (request.conversation) return { field: 'conversation', after: crypto.randomUUID(), precedes: true };
  return items.some(isReference) ? { field: 'item_reference', after: '', precedes: false } : undefined;
}

const developerItem = (part: Json): Json => ({ type: 'message', role: 'developer', content: [part] });

/**
 * The prefix goes in `instructions` where it can, because a later `previous_response_id` inherits items and would get it
 * twice. It becomes an item only to follow the caller's own items under `keep`.
 */
function placePrefix(request: Json, assembly: Assembly): { instructions: Json[]; items: Json[] } {
  const { model, policy, system, leading, prefixEnd, addsNoItems } = assembly;
  if (addsNoItems || system.prefixAt < 0) return { instructions: system.parts, items: leading };
  const marks = marksPrefix(request, assembly);
  const last = leading.findLastIndex((item) => item.content);
  if (policy !== 'keep' || last < 0) {
    // `instructions` is a string and takes no mark.
    const end = marks && prefixEnd ? [developerItem(withBreakpoint(content.textPart(prefixEnd)))] : [];
    // An item that declares tools keeps its place at the very start.
    const afterTools = leading.findIndex((item) => item.content);
    return {
      instructions: system.parts,
      items: leading.toSpliced(afterTools < 0 ? leading.length : afterTools, 0, ...end),
    };
  }
  const prefix = asJson(system.parts[system.prefixAt]);
  const items = isOpenAiModel(model)
    ? [...leading, developerItem(marks ? withBreakpoint(prefix) : prefix)]
    : leading.with(last, appendText(asJson(leading[last]), prefix));
  return { instructions: system.parts.toSpliced(system.prefixAt, 1), items };
}

export const openaiResponses: FormatAdapter = {
  content,
  read(request, model) {
    const { input } = request;
    const messages = typeof input === 'string' ? [{ role: 'user', content: input }] : listAt(input, 'input');
    return {
      field: 'input',
      messages,
      system: [{ field: 'instructions', message: { content: request.instructions } }],
      tools: listAt(request.tools, 'tools'),
      replyTokens: request.max_output_tokens,
      hidden: hiddenHistory(request, messages),
      refusesTools: isSearchModel(model) ? takesNoFunctions(model, true) : undefined,
      templated: Boolean(request.prompt),
    };
  },
  describe(item) {
    const { role } = item;
    if (role === 'system' || role === 'developer') return { role: 'system', declares: objectsIn(item.tools) };
    if (role === 'user') return { role };
    if (isResult(item)) return { role: 'tool', answers: [item.call_id ?? item.approval_request_id] };
    return {
      role: 'model',
      calls: role ? [] : [{ id: item.call_id ?? item.id, name: item.name ?? builtInName(item) }],
    };
  },
  editResults(item, editFor, plain) {
    if (!isResult(item) && !builtInName(item)) return item;
    // A result whose call the provider holds has no name, and `editFor` treats it as it would an untrusted one.
    const edit = isResult(item) ? editFor(item.call_id, item.name) : editFor(item.id, item.name ?? builtInName(item));
    return editFindings(withField(item, 'output', editText(item.output, content, edit)), edit, plain);
  },
  // OpenAI carries an item over to the next response of a chain, and `instructions` it does not.
  mergesLeading: ({ model, policy, plain }) => policy !== 'keep' && plain && !isOpenAiModel(model),
  takesLateSystem: (model) => !refusesLateSystem(model),
  toolName: (tool) => tool.name ?? tool.server_label ?? tool.type,
  // This API is strict by default, and strict schemas cannot have optional fields.
  defineTool: (definition) => ({ type: 'function', ...definition, strict: false }),
  definitionOf: (tool) => tool,
  settingPaths: () => ({
    temperature: ['temperature'],
    max_output_tokens: ['max_output_tokens'],
    reasoning_effort: ['reasoning.effort'],
  }),
  cacheMinimum: CACHE_MINIMUM.openai,
  write(request, assembly) {
    const { instructions, items } = placePrefix(request, assembly);
    const all = [...items, ...assembly.messages];
    const staysString = typeof request.input === 'string' && items.length === 0;
    const input = staysString ? all[0]?.content : all.length > 0 ? all : request.input;
    let written = withField(withTools(request, assembly.tools, 'tool_choice', 'parallel_tool_calls'), 'input', input);
    if (instructions.length > 0) written = { ...written, instructions: instructions.map(({ text }) => text).join(GAP) };
    return { request: withCacheKey(written, assembly.cacheKey), headers: {} };
  },
};
