import { ALL_OWNERS, type SessionListQuery, type SessionPage } from '../../schemas/session.ts';
import { pageSessions } from '../../storage/session-index.ts';
import type { Principal } from '../access/permissions.ts';
import { requireProject, tenantFor } from '../access/permissions.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { settleIndex } from './indexer.ts';
import { ownerFor, ownerOf } from './ref.ts';

export async function listSessions(
  runtime: Runtime,
  principal: Principal,
  query: SessionListQuery,
): Promise<SessionPage> {
  const { project, search, sort, limit, cursor } = query;
  // An operator opens no sessions, so a list of its own would always be empty.
  const asked = query.owner ?? (principal.role === 'operator' ? ALL_OWNERS : undefined);
  const owner = ownerFor(principal, asked, true);
  if (project !== undefined) requireProject(principal, project);
  // A key whose own owner is "*" must not pass for one that may see every owner.
  const owners =
    owner === principal.owner ? [...new Set([owner, ownerOf(principal)])] : owner === ALL_OWNERS ? undefined : [owner];
  if (!cursor) await settleIndex(runtime);
  const { items, next_cursor } = await pageSessions(runtime.d1, {
    owners,
    tenant: tenantFor(principal, query.tenant),
    projects: project === undefined ? principal.projects : [project],
    search,
    sort,
    limit,
    cursor,
  });
  const sessions = items.map(({ createdAt, tenant, waitingSince: _, ...row }) => ({
    ...row,
    tenant: tenant ?? undefined,
    created_at: new Date(createdAt).toISOString(),
  }));
  return { sessions, next_cursor };
}
