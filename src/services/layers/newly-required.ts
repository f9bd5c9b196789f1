import { nameOf, scopeOf } from '../../core/layer-id.ts';
import type { Layer, Warning } from '../../core/types.ts';
import { listSome } from '../../core/warnings.ts';
import { withDatabase } from '../../storage/database.ts';
import { selectProjectsWithoutDefault } from '../../storage/layers.ts';
import { REQUIRED_NAMES, selectVersions } from '../../storage/versions.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Planned } from './plan.ts';

const requiredIn = (layer?: Layer | null) =>
  Object.entries(layer?.active ? layer.variables : {}).flatMap(([name, value]) => (value === null ? name : []));

/** Nobody can select one of these before its layer exists. */
const NEEDS_LAYER = ['project', 'agent'];

async function whoBreaks(runtime: Runtime, { id, stored }: Planned, names: string[]): Promise<string | undefined> {
  const scope = scopeOf(id);
  if (scope !== 'shared' && scope !== 'project-type')
    return stored?.digest || !NEEDS_LAYER.includes(scope) ? `a caller that gets ${id}` : undefined;
  const type = scope === 'shared' ? undefined : nameOf(id);
  const projects = await withDatabase(runtime.d1, (db) => selectProjectsWithoutDefault(db, names, type));
  const groups = [
    projects.length > 0 && `a caller of ${listSome(projects.map(nameOf))}`,
    !type && (stored?.digest || projects.length > 0) && 'a caller that selects no project',
  ];
  return groups.filter(Boolean).join(', or ') || undefined;
}

/** Names the callers that a save would start to refuse. */
export async function newlyRequired(runtime: Runtime, items: readonly Planned[]): Promise<Warning[]> {
  const requiring = items.filter(({ layer }) => requiredIn(layer).length > 0);
  if (requiring.length === 0) return [];
  const wanted = requiring.map(({ id, stored }) => [id, stored?.revision ?? 0] as const);
  const versions = await withDatabase(runtime.d1, (db) => selectVersions<string[]>(db, wanted, REQUIRED_NAMES));
  const before = new Map(versions.map(({ id, body }) => [id, body]));
  const warnings: Warning[] = [];
  for (const item of requiring) {
    const names = requiredIn(item.layer).filter((name) => !before.get(item.id)?.includes(name));
    const who = names.length > 0 && (await whoBreaks(runtime, item, names));
    if (!who) continue;
    const detail = `${item.id} now requires ${listSome(names)}. Once it is served, ${who} is refused unless it sends that in variables. Give a default, or change the callers first.`;
    warnings.push({ code: 'variable_required', detail });
  }
  return warnings;
}
