import { ForewordError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import type { PageQuery } from '../../schemas/common.ts';
import type { AttachMcp, McpConnectionInput, McpOffer, McpServer } from '../../schemas/integration.ts';
import { toPage } from '../../storage/database.ts';
import { deleteMcpServer, type McpRow, readIntegrations, writeMcpServer } from '../../storage/integrations.ts';
import type { McpTool } from '../../storage/schema/integrations.ts';
import { auditEntry, hostOf } from '../access/audit.ts';
import type { Principal } from '../access/permissions.ts';
import { seal } from '../access/secrets.ts';
import { requireProjectLayer } from '../resolve/contract.ts';
import { forgetIntegrations } from '../resolve/integrations.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { faultOf, headersPurpose, storedHeaders } from './mcp.ts';
import type { RemoteTool } from './mcp-client.ts';

const MAX_SERVERS = 20;
const DEFAULT_APPROVAL_SECONDS = 3600;
const MAX_NAME_CHARS = 64;
/** A server's tools are one row of the database, and part of every contract in its project. */
const MAX_TOOL_CHARS = 400_000;

interface ServerRef {
  project: string;
  server: string;
}

/** `SERVER__TOOL`. A name that a provider would refuse is mended, and a digest keeps it apart from others. */
function toolName(server: string, remoteName: string): string {
  const name = `${server}__${remoteName}`;
  const mended = name.replaceAll(/[^\w-]/g, '_');
  if (mended === name && name.length <= MAX_NAME_CHARS) return name;
  return `${mended.slice(0, MAX_NAME_CHARS - 7)}_${sha256(name).slice(0, 6)}`;
}

function preloadOf(tools: McpTool[]): McpServer['preload'] {
  const named = tools.filter(({ preload }) => preload === 'named').map(({ remoteName }) => remoteName);
  return named.length ? named : tools.some(({ preload }) => preload);
}

const approversOf = (tools: McpTool[]): McpServer['approve'] =>
  Object.fromEntries(tools.flatMap(({ remoteName, approver }) => (approver ? [[remoteName, approver]] : [])));

function toWire({ project, server, url, headerNames, timeoutMs, approvalSeconds, tools }: McpRow): McpServer {
  const examined = tools.map((tool) => ({ ...tool, fault: faultOf(tool) }));
  return {
    project,
    server,
    url,
    allow: tools.map(({ remoteName }) => remoteName),
    preload: preloadOf(tools),
    approve: approversOf(tools),
    approval_expires_in: approvalSeconds,
    header_names: headerNames,
    timeout_ms: timeoutMs,
    tools: examined
      .filter(({ fault }) => !fault)
      .map(({ name, remoteName, description }) => ({ name, remote_name: remoteName, description })),
    warnings: examined
      .filter(({ fault }) => fault)
      .map(({ remoteName, fault }) => ({
        code: 'mcp_tool_omitted',
        detail: `The tool "${remoteName}" is left out, because ${fault}. Correct it on the server, then attach the server again.`,
      })),
  };
}

export async function listMcpServers(runtime: Runtime, project: string, page: PageQuery) {
  const { servers } = await readIntegrations(runtime.d1, project);
  const rest = servers.filter(({ server }) => server > (page.cursor ?? ''));
  const { items, next_cursor } = toPage(rest, page.limit, ({ server }) => server);
  return { servers: items.map(toWire), next_cursor };
}

export async function getMcpServer(runtime: Runtime, { project, server }: ServerRef) {
  const row = (await readIntegrations(runtime.d1, project)).servers.find((other) => other.server === server);
  if (row) return toWire(row);
  throw new ForewordError('not_found', `Project "${project}" has no MCP server "${server}". Attach it with PUT.`);
}

export async function detachMcpServer(runtime: Runtime, principal: Principal, place: ServerRef): Promise<void> {
  await getMcpServer(runtime, place);
  const { project, server } = place;
  const entry = auditEntry(runtime, principal, { action: 'mcp.delete', target: server, project });
  await deleteMcpServer(runtime.d1, project, server, entry);
  forgetIntegrations(runtime, project);
}

/** Asks a server for its tools, with the headers that are given or else the stored ones. */
async function askServer(runtime: Runtime, before: McpRow | undefined, body: McpConnectionInput) {
  const { url, timeout_ms: timeoutMs } = body;
  if (!body.headers && before?.sealedHeaders && before.url !== url) {
    const detail = 'headers: Stored headers are not sent to a new url. Give them again, or {} for none.';
    throw new ForewordError('invalid_request', detail);
  }
  const headers = body.headers ?? (before ? await storedHeaders(runtime, before) : {});
  const { listRemoteTools } = await import('./mcp-client.ts');
  return { headers, ...(await listRemoteTools(runtime, { url, headers, timeoutMs })) };
}

/** Lists what a server offers, so that an admin can choose what to allow. It stores nothing. */
export async function discoverMcpServer(
  runtime: Runtime,
  place: ServerRef,
  body: McpConnectionInput,
): Promise<McpOffer> {
  const { servers } = await readIntegrations(runtime.d1, place.project);
  await requireProjectLayer(runtime, place.project);
  const before = servers.find((other) => other.server === place.server);
  const { tools, protocolVersion } = await askServer(runtime, before, body);
  return {
    protocol_version: protocolVersion,
    tools: tools.map(({ remoteName, description, fault }) => ({ name: remoteName, description, fault })),
  };
}

function requireAllowed(field: string, names: string[], allow: string[]): void {
  const stray = names.find((name) => !allow.includes(name));
  if (stray === undefined) return;
  throw new ForewordError('invalid_request', `${field}: "${stray}" is not in allow. Add it there, or remove it here.`);
}

function chooseTools(server: string, offered: RemoteTool[], body: AttachMcp, before: McpTool[] = []): McpTool[] {
  const { allow, preload, approve } = body;
  const named = Array.isArray(preload) ? preload : [];
  requireAllowed('preload', named, allow);
  requireAllowed('approve', Object.keys(approve ?? {}), allow);
  // A program that attaches the server again, to read its tools anew, must not lift an approval by leaving it out.
  const approvers = new Map(Object.entries(approve ?? approversOf(before)));
  return [...new Set(allow)].sort().map((remoteName) => {
    const tool = offered.find((other) => other.remoteName === remoteName);
    if (!tool) {
      const names =
        offered
          .map((other) => other.remoteName)
          .join(', ')
          .slice(0, 2000) || 'none';
      throw new ForewordError('invalid_request', `allow: The server has no tool "${remoteName}". It offers: ${names}.`);
    }
    const chosen = { name: toolName(server, remoteName), ...tool, approver: approvers.get(remoteName) };
    if (preload === true) return { ...chosen, preload: 'all' };
    return named.includes(remoteName) ? { ...chosen, preload: 'named' } : chosen;
  });
}

/** Asks the server for its tools and stores the allowed ones. Nothing is stored unless it offers them all. */
export async function attachMcpServer(runtime: Runtime, principal: Principal, place: ServerRef, body: AttachMcp) {
  const { project, server } = place;
  const { url, timeout_ms: timeoutMs } = body;
  const { servers } = await readIntegrations(runtime.d1, project);
  await requireProjectLayer(runtime, project);
  const before = servers.find((other) => other.server === server);
  if (!before && servers.length >= MAX_SERVERS) {
    throw new ForewordError('invalid_request', `A project may have ${MAX_SERVERS} MCP servers. Detach one first.`);
  }
  const { headers, tools: offered } = await askServer(runtime, before, body);
  const tools = chooseTools(server, offered, body, before?.tools);
  if (JSON.stringify(tools).length > MAX_TOOL_CHARS) {
    throw new ForewordError(
      'too_large',
      `allow: These tools' definitions exceed ${MAX_TOOL_CHARS} characters. Allow fewer.`,
    );
  }
  const headerNames = Object.keys(headers);
  const purpose = headersPurpose(project, server);
  const sealedHeaders = headerNames.length ? await seal(runtime.settings, purpose, JSON.stringify(headers)) : null;
  const approvalSeconds = body.approval_expires_in ?? before?.approvalSeconds ?? DEFAULT_APPROVAL_SECONDS;
  const row = { project, server, url, headerNames, sealedHeaders, timeoutMs, approvalSeconds, tools };
  const entry = auditEntry(runtime, principal, {
    action: before ? 'mcp.update' : 'mcp.create',
    target: server,
    project,
    detail: {
      host: hostOf(url),
      allow: body.allow,
      approve: approversOf(tools),
      new_credentials: body.headers !== undefined,
    },
  });
  await writeMcpServer(runtime.d1, row, entry);
  forgetIntegrations(runtime, project);
  return { created: !before, server: toWire(row) };
}
