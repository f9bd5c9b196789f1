// A recorded request under other layers. Only the prefix, Foreword's own tools and the config's settings change, so the
// history, the turn blocks and any images stay as the model had them, and a change in the answer comes from the layers.
import { type Json, objectsIn, without } from '../../../core/json.ts';
import { byName } from '../../../core/turn/measure.ts';
import type { ModelSettings } from '../../../core/types.ts';
import { ADAPTERS } from '../../../providers/formats/adapters.ts';
import { isCallersTool } from '../../../providers/formats/fields.ts';
import { fitTool } from '../../../providers/formats/fit-tool.ts';
import { readSettings, withSettings, withValue } from '../../../providers/formats/settings.ts';
import { chooseSettings } from '../../../providers/model-settings.ts';
import type { WholeRecord } from '../../record-store/read.ts';
import type { Resolved } from '../../resolve/resolve.ts';
import { replacePrefix } from '../replace-prefix.ts';

/** With these the provider would run a tool, or add to a conversation that it stores. */
const EFFECTS = ['mcp_servers', 'web_search_options', 'conversation'];
const DELIVERY = ['stream', 'stream_options', 'background'];
const ABOUT_TOOLS = ['tools', 'tool_choice', 'parallel_tool_calls', 'toolConfig', 'tool_config'];

/** The caller's function tools, and Foreword's own as the new prefix has them. */
function toolsFor({ summary: { format }, request, prompt }: WholeRecord, { prefix, fit }: Resolved, model: string) {
  const adapter = ADAPTERS[format];
  const named = adapter.read(request, model).tools.map((tool) => ({ name: String(adapter.toolName(tool)), tool }));
  const callers = named.filter(({ name, tool }) => isCallersTool(tool) && !prompt.ownTools.includes(name));
  const loaded = prefix.deferred.filter(({ name }) => prompt.ownTools.includes(name));
  const own = (fit.supportsTools ? [...prefix.tools, ...loaded] : [])
    .filter((definition) => !callers.some(({ name }) => name === definition.name))
    .map((definition) => ({ name: definition.name, tool: adapter.defineTool(fitTool(definition, format, model)) }));
  const isBuiltIn = (tool: Json) =>
    format === 'gemini' ? Object.keys(tool).some((key) => !key.startsWith('function')) : !isCallersTool(tool);
  return {
    tools: [...callers, ...own].sort(byName).map(({ tool }) => tool),
    hadBuiltIn: objectsIn(request.tools).some(isBuiltIn),
  };
}

/** Undefined if the request had no prefix to replace. */
export function resentRequest(record: WholeRecord, resolved: Resolved, model: string) {
  const { summary, request, prompt } = record;
  const { format } = summary;
  const adapter = ADAPTERS[format];
  const swapped = replacePrefix(format, request, prompt.text, resolved.prefix.text);
  if (!swapped) return undefined;

  const paths = adapter.settingPaths(swapped, summary.model ?? model);
  const bare = (Object.keys(prompt.settings) as (keyof ModelSettings)[]).reduce(
    (rest, name) => withValue(rest, paths[name][0].split('.'), undefined),
    without(swapped, ...EFFECTS, ...DELIVERY),
  );
  const { tools, hadBuiltIn } = toolsFor(record, resolved, model);
  const given = readSettings(bare, adapter, model);
  const { settings, warnings } = chooseSettings(resolved.config, { format, model, given, tools });
  if (hadBuiltIn || EFFECTS.some((field) => field in request)) {
    const detail = "The provider's own tools and stored conversation were left out, so that nothing runs or changes.";
    warnings.push({ code: 'tools_removed', detail });
  }

  const listed = format === 'gemini' ? [{ functionDeclarations: tools }] : tools;
  const resent = withSettings(
    tools.length > 0 ? { ...bare, tools: listed } : without(bare, ...ABOUT_TOOLS),
    settings,
    adapter,
    model,
  );
  if (format !== 'gemini') resent.model = model;
  if (format === 'openai-responses') resent.store = false;
  // Anthropic takes no request without a limit.
  if (format === 'anthropic') resent.max_tokens ??= request.max_tokens;
  return { request: resent, settings, warnings };
}
