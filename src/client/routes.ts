export const layerPath = (id: string) => `/v1/layers/${id.split('/').map(encodeURIComponent).join('/')}`;
export const suitePath = (name: string) => `/v1/evals/${encodeURIComponent(name)}`;
/** One of a suite's runs, or with no `id`, their list. */
export const runPath = (suite: string, id?: string) =>
  `${suitePath(suite)}/runs${id === undefined ? '' : `/${encodeURIComponent(id)}`}`;
export const signInRulePath = ({ kind, name }: { kind: string; name: string }) =>
  `/v1/sign-in-rules/${kind}/${encodeURIComponent(name)}`;
export const providerPath = (name: string) => `/v1/providers/${encodeURIComponent(name)}`;
export const modelPath = (name: string) => `/v1/models/${encodeURIComponent(name)}`;

export const projectPath = (project: string) => `/v1/projects/${encodeURIComponent(project)}`;
/** The labels of a project, or with none, of the store. */
export const labelsPath = (project?: string) => `${project ? projectPath(project) : '/v1'}/labels`;
export const labelPath = (name: string, project?: string) => `${labelsPath(project)}/${encodeURIComponent(name)}`;
export const contextWebhookPath = (project: string) => `${projectPath(project)}/context-webhook`;
/** One of a project's MCP servers, or with no `server`, their list. */
export const mcpPath = (project: string, server?: string) =>
  `${projectPath(project)}/mcp${server === undefined ? '' : `/${encodeURIComponent(server)}`}`;

/** Headers that let a write through only over this version or, with none, only where nothing is stored. */
export const expecting = (version: string | number | undefined): Record<string, string> =>
  version === undefined ? { 'if-none-match': '*' } : { 'if-match': `"${version}"` };

export const eventWebhookPath = (project: string) => `${projectPath(project)}/event-webhook`;
export const retentionPath = (project: string) => `${projectPath(project)}/memory`;
export const personPath = (project: string, user: string) =>
  `${projectPath(project)}/users/${encodeURIComponent(user)}`;
export const recordingPath = (project: string) => `${projectPath(project)}/recording`;
export const turnPath = (id: string) => `/v1/turns/${encodeURIComponent(id)}`;
export const rerunPath = (id: string) => `/v1/reruns/${encodeURIComponent(id)}`;
