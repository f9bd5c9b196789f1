import { requiredVariables } from '../../../core/layers/required.ts';
import { waiveRequired } from '../../../core/layers/variables.ts';
import { digestOf } from '../../../core/turn/measure.ts';
import type { Edit } from '../../../core/turn/types.ts';
import type { Contract, Selection } from '../../../core/types.ts';
import { readEditNotes } from '../../../storage/revisions.ts';
import { failIfSlow } from '../../../storage/timeout.ts';
import { applyUrgent, contractForSession, loadContract } from '../../resolve/contract.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { ContractVersion } from './state.ts';
import { type RenderDeps, renderForSession, type StoredSession } from './stored-session.ts';

export interface Candidate {
  contract: Contract;
  release: string;
}

/** Gives the contract that a session would adopt. */
export type ContractLoader = (session: StoredSession, runtime: Runtime) => Promise<Candidate>;

/** A field that the patch sets to `undefined` is removed. The project, tenant and surface are the session's for life. */
function patched(selection: Selection, patch: Selection): Selection {
  const { project, tenant, surface } = selection;
  const fields = Object.entries({ ...selection, ...patch, project, tenant, surface });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** Loads the current layers and wording. The session keeps its old `Surface:` line, which must never change. */
export const latest =
  (patch: Selection = {}, load: typeof contractForSession = loadContract): ContractLoader =>
  async (session, runtime) => {
    const { selection, seed } = session.contract();
    const contract = await load(runtime, patched(selection, patch), session.state.id);
    const isSurface = ([name]: [string, string]) => name.startsWith('surface.');
    const current = Object.entries(contract.seed).filter((block) => !isSurface(block));
    const kept = Object.fromEntries([...current, ...Object.entries(seed).filter(isSurface)]);
    return { contract: { ...contract, seed: kept }, release: runtime.seeds.version };
  };

/** The same for a session that refreshes itself, which nobody has asked to see a save. */
export const refreshed = latest({}, contractForSession);

/** Loads only urgent saves. They must reach every session, so a newly required variable that it lacks is waived. */
export const urgent: ContractLoader = async (session, runtime) => {
  const { release } = session.state.current;
  const before = session.contract();
  const contract = await applyUrgent(runtime, before);
  if (requiredVariables(contract).length === 0) return { contract, release };
  const links = waiveRequired(contract.links, before.links, contract.selection.variables);
  return { contract: { ...contract, links }, release };
};

/** The same layers, under a changed selection. */
export const amended =
  (patch: Selection): ContractLoader =>
  async (session) => {
    const contract = session.contract();
    const selection = patched(contract.selection, patch);
    return { contract: { ...contract, selection }, release: session.state.current.release };
  };

/** Keeps the frozen layers, and swaps the agent layer for the current version of another agent's. */
export const withAgent =
  (agent: string | undefined): ContractLoader =>
  async (session, runtime) => {
    const { contract, release } = await amended({ agent })(session, runtime);
    const now = await loadContract(runtime, contract.selection, session.state.id);
    const isAgent = ({ id }: { id: string }) => id.startsWith('agent/');
    const links = [...contract.links.filter((link) => !isAgent(link)), ...now.links.filter(isAgent)];
    return { contract: { ...contract, links }, release };
  };

export function versionOf({ contract, release }: Candidate, number: number, edits: Edit[] = []): ContractVersion {
  const { links, selection, cardTools, revision, urgentThrough } = contract;
  const versions = links.map(({ id, revision, waived = [] }) => [id, revision, ...waived]);
  const identity = digestOf(JSON.stringify([release, versions, selection, cardTools]));
  return { number, identity, release, revision, urgentThrough, edits, fits: [] };
}

/** The layers that differ, with the notes of their edits. If the notes cannot be read in time, they are left out. */
async function editsBetween(runtime: Runtime, before: Contract, after: Contract): Promise<Edit[]> {
  const old = new Map(before.links.map(({ id, revision }) => [id, revision]));
  const saved = after.links.filter(({ id, revision }) => old.get(id) !== revision);
  const gone = [...old.keys()].filter((id) => !after.links.some((link) => link.id === id));
  const wanted = [
    ...saved.map(({ id, revision }) => ({ layer: id, through: revision })),
    ...gone.map((layer) => ({ layer, through: Math.max(after.revision, after.urgentThrough) })),
  ];
  if (wanted.length === 0) return [];
  return failIfSlow(readEditNotes(runtime.d1, wanted)).catch(() => wanted.map(({ layer }) => ({ layer })));
}

/** Gives the session a new contract. `getSession` throws if the session has been erased in the meantime. */
export async function adopt(getSession: () => StoredSession, load: ContractLoader, deps: RenderDeps): Promise<void> {
  for (;;) {
    const session = getSession();
    const { current } = session.state;
    const candidate = await load(session, deps.runtime);
    const { contract } = candidate;
    const version = versionOf(candidate, current.number + 1);
    const same = version.identity === current.identity;
    const edits =
      same || getSession() !== session ? [] : await editsBetween(deps.runtime, session.contract(), contract);
    // Another adoption finished while this one was reading, and may have read newer layers. Start again.
    if (getSession().state.current !== current) continue;
    const { revision, urgentThrough } = version;
    if (!same) session.freeze({ ...version, edits }, contract, renderForSession(contract, deps));
    else if (revision !== current.revision || urgentThrough !== current.urgentThrough) {
      session.update({ current: { ...current, revision, urgentThrough } });
    }
    return;
  }
}
