import { ForewordError } from '../../core/errors.ts';
import { allPins } from '../../core/labels.ts';
import type { Warning } from '../../core/types.ts';
import type { ChangeResult, Draft, LayerFields, SavedLayer } from '../../schemas/layer.ts';
import type { NewVersion } from '../../storage/commit.ts';
import type { VersionRef } from '../../storage/versions.ts';
import type { Principal } from '../access/permissions.ts';
import { requireAllProjects } from '../access/permissions.ts';
import { freshHead } from '../resolve/head.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { adviseOn } from './advice.ts';
import { appendRevision, untilSaved } from './append-revision.ts';
import { checkBudgets } from './budget-check.ts';
import { checkVariables } from './check-variables.ts';
import { isChange, type Planned, planDraft, requireUnlocked } from './plan.ts';

/** Whether a save may go ahead, given the layer's revision, or `null` when it does not exist. */
export type Precondition = (revision: number | null) => boolean;

export interface Save {
  note: string;
  layers: Draft;
  preconditions?: Record<string, Precondition | undefined>;
  fromFiles?: boolean;
  dryRun?: boolean;
  /** Marks every layer, deleted ones too. */
  urgent?: boolean;
  /** A whole-store restore brings back text that was valid under the locks of its day. */
  ignoreLocks?: boolean;
  /** Versions of other documents, for the same revision. */
  documents?: NewVersion[];
  /** For more text than fits in memory: `layers` holds outlines, and these versions are copied in their place. */
  copies?: ReadonlyMap<string, VersionRef>;
}

const UNCHECKED: Warning = {
  code: 'restore_unchecked',
  detail:
    'These layers hold too much text to be checked for warnings in one request. POST /v1/impact checks every chain.',
};

const revisionOf = ({ stored }: Planned) => (stored?.digest ? stored.revision : null);

function requirePrecondition(item: Planned, holds: Precondition | undefined): void {
  const revision = revisionOf(item);
  if (!holds || holds(revision)) return;
  const state = revision === null ? 'does not exist' : `is at revision ${revision}`;
  throw new ForewordError(
    'edit_conflict',
    `${item.id} ${state}, which is not what this save expected. Read it again and reapply your edit.`,
  );
}

/** Marking an unchanged layer urgent is a change, unless it already overrides every label. */
async function changesAmong(runtime: Runtime, items: Planned[]): Promise<Planned[]> {
  const mayBeRepeat = items.some((item) => item.urgent && !isChange(item));
  const lastMove = mayBeRepeat ? Math.max(0, ...allPins(await freshHead(runtime)).map(({ movedAt }) => movedAt)) : 0;
  const isNewlyUrgent = ({ urgent, stored }: Planned) =>
    urgent && stored && !(stored.urgent && stored.revision > lastMove);
  return items.filter((item) => isChange(item) || isNewlyUrgent(item));
}

async function attempt(runtime: Runtime, principal: Principal, save: Save) {
  const plan = await planDraft(runtime, principal, save.layers, save.fromFiles);
  const items = plan.items.map((item) => ({
    ...item,
    digest: save.copies?.get(item.id)?.digest ?? item.digest,
    urgent: item.urgent || Boolean(save.urgent),
  }));
  if (items.some(({ urgent }) => urgent)) requireAllProjects(principal, 'urgent: such a save');
  for (const item of items) requirePrecondition(item, save.preconditions?.[item.id]);
  const changed = await changesAmong(runtime, items);
  if (!save.ignoreLocks) for (const item of changed) requireUnlocked(item, plan.sharedLocks);
  const warnings = save.copies
    ? [UNCHECKED]
    : [
        ...plan.warnings,
        ...(await adviseOn(runtime, items, plan.sharedLocks)),
        ...(await checkVariables(runtime, principal, items, save.ignoreLocks)),
        ...(await checkBudgets(runtime, principal, items)),
      ];
  const versions = [
    ...changed.map(({ id, urgent, layer }) => ({ id, urgent, body: layer, copyOf: save.copies?.get(id) })),
    ...(save.documents ?? []),
  ];
  const revision =
    versions.length && !save.dryRun
      ? await appendRevision(runtime, principal, { note: save.note, versions, checked: plan.checked })
      : (await freshHead(runtime)).revision;
  return { revision, changed: versions.map(({ id }) => id), warnings, items };
}

/** Saves layers as one revision, all or nothing. */
export async function saveLayers(runtime: Runtime, principal: Principal, save: Save): Promise<ChangeResult> {
  const { revision, changed, warnings } = await untilSaved(() => attempt(runtime, principal, save));
  return { revision, changed, warnings };
}

interface SaveOne {
  id: string;
  note: string;
  precondition?: Precondition;
}

export async function saveLayer(
  runtime: Runtime,
  principal: Principal,
  { id, note, precondition, fields, fileWarnings }: SaveOne & { fields: LayerFields; fileWarnings?: Warning[] },
): Promise<{ created: boolean; saved: SavedLayer }> {
  const save = {
    note,
    layers: { [id]: fields },
    preconditions: { [id]: precondition },
    fromFiles: Boolean(fileWarnings),
  };
  const result = await untilSaved(() => attempt(runtime, principal, save));
  const [item] = result.items as [Planned & Pick<SavedLayer, 'layer'>];
  const before = revisionOf(item);
  const revision = result.changed.length || before === null ? result.revision : before;
  return {
    created: before === null,
    saved: { id, revision, layer: item.layer, warnings: [...(fileWarnings ?? []), ...result.warnings] },
  };
}

export async function deleteLayer(
  runtime: Runtime,
  principal: Principal,
  { id, note, precondition, urgent }: SaveOne & { urgent?: boolean },
): Promise<ChangeResult> {
  const result = await saveLayers(runtime, principal, {
    note,
    layers: { [id]: null },
    preconditions: { [id]: precondition },
    urgent,
  });
  if (!result.changed.length)
    throw new ForewordError('not_found', `There is no layer ${id}. GET /v1/layers lists them.`);
  return result;
}
