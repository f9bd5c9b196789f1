import { sha256 } from '../../core/hash.ts';
import { skillBody, skillNames } from '../../core/layers/compose.ts';
import { summaryItem } from '../../core/prefix/inventories.ts';
import { preloadedTools } from '../../core/tools/admit.ts';
import { isOwnToolName, OWN_TOOLS, type OwnToolName } from '../../core/tools/definitions.ts';
import { MAX_LOADED, namedTools, searchTextOf } from '../../core/tools/search.ts';
import type { Contract, Payer, Prefix, ToolDefinition, Warning } from '../../core/types.ts';
import { say } from '../../core/wording.ts';
import type { ToolResult } from '../../schemas/tool.ts';
import { searchTexts } from '../search/search-texts.ts';
import { traceTool } from '../tracing/spans.ts';
import { type MemorySources, runMemoryTool } from './memory-tools.ts';

/** What Foreword's own tools need of a session. */
export interface ToolSession extends MemorySources {
  /** Pays for a search's embeddings. */
  payer: Payer;
  contract: Contract;
  prefix: Pick<Prefix, 'tools' | 'deferred'>;
  /** Keeps these tools loaded for the rest of the session. */
  loadTools(names: string[]): unknown;
}

const answer = (content: string, warnings: Warning[] = []): ToolResult => ({
  content,
  is_error: false,
  ...(warnings.length > 0 && { warnings }),
});
const mistake = (content: string): ToolResult => ({ content, is_error: true });

/** The tools that a query names outright, or else the few that match it best. `more` counts other matches. */
async function searchTools({ runtime, payer, contract }: ToolSession, tools: ToolDefinition[], query: string) {
  const named = namedTools(tools, query);
  if (named.length > 0) return { found: named, more: 0, warnings: [] };
  const billing = { payer, project: contract.selection.project, tenant: contract.selection.tenant };
  const { order, wordMatches, warnings } = await searchTexts(runtime, billing, tools.map(searchTextOf), query);
  const found = order.slice(0, MAX_LOADED).flatMap((at) => tools[at] ?? []);
  return { found, more: wordMatches - found.length, warnings };
}

async function findTools(session: ToolSession, query: string): Promise<ToolResult> {
  const { contract, prefix, loadTools } = session;
  const { seed } = contract;
  // A model that searches for a tool it already has must not be told that there is none.
  const tools = [...prefix.deferred, ...preloadedTools(contract, prefix)];
  const { found, more, warnings } = await searchTools(session, tools, query);
  if (found.length === 0) return { ...answer(say(seed, 'result.no_match'), warnings), loaded: [] };
  await loadTools(found.filter((tool) => prefix.deferred.includes(tool)).map(({ name }) => name));
  const lines = [say(seed, 'result.loaded'), ...found.map(summaryItem)];
  if (more > 0) lines.push(say(seed, 'result.more_matches', { count: more }));
  return { ...answer(lines.join('\n'), warnings), loaded: found };
}

function readSkill({ contract }: ToolSession, name: string): ToolResult {
  const body = skillBody(contract, name.trim());
  if (body !== undefined) return { ...answer(body), digest: sha256(body) };
  return mistake(say(contract.seed, 'result.no_such_skill', { names: skillNames(contract).join(', ') }));
}

const RUNNERS: Record<OwnToolName, (session: ToolSession, argument: string) => Promise<ToolResult> | ToolResult> = {
  find_tools: findTools,
  skill: readSkill,
  memory_search: async (session, query) => answer(...(await runMemoryTool(session, { query }))),
  memory_expand: async (session, id) => answer(...(await runMemoryTool(session, { id }))),
};

function explainAbsence({ contract, prefix }: ToolSession, name: string): string {
  if (skillNames(contract).includes(name)) return say(contract.seed, 'result.skill_is_not_a_tool', { name });
  const waiting = prefix.deferred.some((tool) => tool.name === name);
  return say(contract.seed, waiting ? 'result.not_loaded' : 'result.no_such_tool', { name });
}

/**
 * Runs `find_tools`, `skill` or a memory tool. A model's mistake, such as calling a skill as a tool, is no exception:
 * it gets a result that tells it what to do instead.
 */
export async function runOwnTool(session: ToolSession, name: string, input: unknown): Promise<ToolResult> {
  if (!isOwnToolName(name) || !session.prefix.tools.some((tool) => tool.name === name)) {
    return mistake(explainAbsence(session, name));
  }
  const argument = OWN_TOOLS[name];
  const value: unknown = Reflect.get(Object(input), argument);
  if (typeof value !== 'string' || !value.trim())
    return mistake(say(session.contract.seed, 'result.bad_argument', { tool: name, argument }));
  return traceTool(
    session.runtime,
    { name, input, project: session.contract.selection.project },
    async () => RUNNERS[name](session, value),
    ({ content, is_error }) => ({ text: content, isError: is_error }),
  );
}
