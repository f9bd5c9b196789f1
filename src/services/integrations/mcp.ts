import { ForewordError } from '../../core/errors.ts';
import { isJson, type Json } from '../../core/json.ts';
import { schemaFault } from '../../core/tools/json-schema.ts';
import type { Selection } from '../../core/types.ts';
import { say } from '../../core/wording.ts';
import type { Approver } from '../../schemas/approval.ts';
import type { McpRow } from '../../storage/integrations.ts';
import type { McpTool } from '../../storage/schema/integrations.ts';
import { unseal } from '../access/secrets.ts';
import { integrationsOf } from '../resolve/integrations.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadWording } from '../runtime/wording.ts';

export const headersPurpose = (project: string, server: string) => `mcp:${project}/${server}`;

export async function storedHeaders({ settings }: Runtime, row: McpRow): Promise<Record<string, string>> {
  const purpose = headersPurpose(row.project, row.server);
  return row.sealedHeaders ? JSON.parse(await unseal(settings, purpose, row.sealedHeaders)) : {};
}

/** Why an allowed tool is left out. A tool that 0.1.0 stored was not examined when it was attached. */
export const faultOf = (tool: McpTool) => tool.fault ?? schemaFault(tool.parameters);

/** Adds the project's MCP tools to a selection: their names for the prefix, and their definitions. */
export async function withMcpTools(runtime: Runtime, selection: Selection): Promise<Selection> {
  const { servers } = selection.project ? await integrationsOf(runtime, selection.project) : { servers: [] };
  if (servers.length === 0) return selection;
  const usable = servers.map(({ server, tools }) => ({ server, tools: tools.filter((tool) => !faultOf(tool)) }));
  const tools = usable
    .flatMap((row) => row.tools)
    .map(({ name, description, parameters, preload }) => ({
      name,
      description,
      parameters,
      ...(preload && { preload: true }),
    }));
  const names = new Set(tools.map(({ name }) => name));
  const { mcp = [], catalogue = [] } = selection;
  return {
    ...selection,
    mcp: [
      ...mcp.filter(({ server }) => !servers.some((row) => row.server === server)),
      ...usable.map((row) => ({ server: row.server, tools: row.tools.map(({ name }) => name) })),
    ],
    catalogue: [...catalogue.filter(({ name }) => !names.has(name)), ...tools],
  };
}

/** A schema that cannot be applied to these arguments leaves the check to the server. */
async function argumentFaults(runtime: Runtime, project: string, tool: McpTool, input: Json): Promise<string[]> {
  const { checkArguments } = await import('./check-arguments.ts');
  try {
    return checkArguments(tool.parameters, input);
  } catch {
    runtime.log('mcp_arguments_unchecked', { project, tool: tool.name });
    return [];
  }
}

/** Who a call is for. Foreword sets it, beside the arguments, so the model cannot. */
export interface Caller {
  /** The joined id. */
  user?: string;
  project?: string;
  tenant?: string;
  session: string;
  surface?: string;
}

interface McpCall {
  /** The tool as the model names it. */
  name: string;
  input: unknown;
  /** A repeat of the call has the same id, so that the server can tell. */
  id: string;
  caller: Caller;
  approvedBy?: Approver;
}

/** The text may be the server's, so fence it as untrusted. */
interface McpResult {
  text: string;
  isError: boolean;
  /** Whether the server itself gave this result. */
  answered?: boolean;
}

export interface ApprovalNeeded {
  server: string;
  /** The server's own name for the tool. */
  tool: string;
  arguments: Json;
  approver: Approver;
  /** How long a decision is waited for. */
  seconds: number;
}

/** The tool as the project allows it now, whatever a session froze. */
async function findTool(runtime: Runtime, project: string, name: string) {
  const { servers } = await integrationsOf(runtime, project);
  const allowed = servers.flatMap((row) => row.tools.map((tool) => ({ row, tool })));
  return allowed.find(({ tool }) => tool.name === name && !tool.fault);
}

/** A tool with no arguments may be called with null. */
const argumentsOf = (input: unknown): Json | undefined => (input === null ? {} : isJson(input) ? input : undefined);

function approvalOf(row: McpRow, { remoteName, approver }: McpTool, args: Json): ApprovalNeeded | undefined {
  return approver && { server: row.server, tool: remoteName, arguments: args, approver, seconds: row.approvalSeconds };
}

/** Whose approval a call needs. No one is asked about a call that `callMcpTool` would refuse anyway. */
export async function approvalNeeded(
  runtime: Runtime,
  project: string | undefined,
  { name, input }: Pick<McpCall, 'name' | 'input'>,
): Promise<ApprovalNeeded | undefined> {
  const found = project && (await findTool(runtime, project, name).catch(() => undefined));
  const args = argumentsOf(input);
  if (!found || !args || !found.tool.approver) return undefined;
  const faults = await argumentFaults(runtime, project, found.tool, args);
  return faults.length ? undefined : approvalOf(found.row, found.tool, args);
}

/**
 * Calls an allowed tool, once. This is the only way to a server's tools, and it sends nothing that lacks its approval:
 * it gives the approval that is needed instead. It gives undefined when the project allows no such tool.
 * A failure is a result for the model to read.
 */
export async function callMcpTool(runtime: Runtime, call: McpCall): Promise<McpResult | ApprovalNeeded | undefined> {
  const { name, id, caller, approvedBy } = call;
  const { project } = caller;
  if (!project) return undefined;
  const wording = await loadWording(runtime, 'integrations');
  try {
    const found = await findTool(runtime, project, name);
    if (!found) return undefined;
    const { row, tool } = found;
    const args = argumentsOf(call.input);
    if (!args) return { text: say(wording, 'arguments'), isError: true };
    const faults = await argumentFaults(runtime, project, tool, args);
    if (faults.length) return { text: say(wording, 'invalid', { faults: faults.join('\n') }), isError: true };
    const needed = approvalOf(row, tool, args);
    if (needed && approvedBy !== 'operator' && approvedBy !== needed.approver) return needed;
    const { callRemoteTool } = await import('./mcp-client.ts');
    const { text, isError } = await callRemoteTool(
      runtime,
      { url: row.url, headers: await storedHeaders(runtime, row), timeoutMs: row.timeoutMs },
      tool,
      { arguments: args, _meta: { 'foreword/caller': caller, 'foreword/call-id': id } },
      (type) => say(wording, 'media', { type }),
    );
    return { text: text.trim() ? text : say(wording, 'empty'), isError, answered: true };
  } catch (error) {
    if (!(error instanceof ForewordError)) throw error;
    runtime.log('mcp_call_failed', { project, tool: name, code: error.code });
    return { text: say(wording, 'failed', { cause: error.message }), isError: true };
  }
}
