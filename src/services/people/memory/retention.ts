import { DAY_MS } from '../../../core/constants.ts';
import { ForewordError } from '../../../core/errors.ts';
import type { Retention } from '../../../schemas/memory.ts';
import { writeAudited } from '../../../storage/audit.ts';
import type { HeadRow } from '../../../storage/head.ts';
import { writeRetention } from '../../../storage/memory-retention.ts';
import { auditEntry } from '../../access/audit.ts';
import type { Principal } from '../../access/permissions.ts';
import { requireProjectLayer } from '../../resolve/contract.ts';
import { freshHead } from '../../resolve/head.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** Every isolate reads all of them with the head, so that no turn has to ask D1. */
const MAX_PROJECTS = 1000;

/** How long a project keeps memories, in days. Null is until they are deleted. */
export type Days = Retention['days'];

export const daysIn = (head: HeadRow | undefined, project: string): Days =>
  head?.memoryDays.find(([name]) => name === project)?.[1] ?? null;

/** Items that were stored up to this time have expired. */
export const expiredUpTo = (runtime: Runtime, days: Days) => (days === null ? 0 : runtime.now() - days * DAY_MS);

export const readRetention = async (runtime: Runtime, project: string): Promise<Retention> => ({
  days: daysIn(await freshHead(runtime), project),
});

export async function setRetention(runtime: Runtime, principal: Principal, project: string, { days }: Retention) {
  if (days !== null) {
    await requireProjectLayer(runtime, project);
    const head = await freshHead(runtime);
    if (daysIn(head, project) === null && head.memoryDays.length >= MAX_PROJECTS) {
      throw new ForewordError('too_large', `${MAX_PROJECTS} projects have set this already, which is the limit.`);
    }
  }
  const entry = auditEntry(runtime, principal, {
    action: 'memory.retention',
    target: project,
    project,
    detail: { days },
  });
  await writeAudited(runtime.d1, entry, (db) => writeRetention(db, project, days));
  return readRetention(runtime, project);
}
