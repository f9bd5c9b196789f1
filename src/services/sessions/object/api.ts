import { IDLE_MS } from '../../../core/constants.ts';
import { ForewordError } from '../../../core/errors.ts';
import type { Answering } from '../../../core/models/registry.ts';
import type { Selection, Usage } from '../../../core/types.ts';
import type { Rebase, TurnBlockText } from '../../../schemas/session.ts';
import { tokenCountsOf } from '../../../schemas/token-counts.ts';
import type { Report } from '../../../schemas/turn.ts';
import type { Shard } from '../../record-store/shards.ts';
import { type PassedSnapshot, receiveSnapshot } from '../../resolve/snapshot.ts';
import type { Remote } from '../../runtime/call-object.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { TurnCall } from '../turn-call.ts';
import { adopt, amended, type ContractLoader, latest, withAgent } from './adopt.ts';
import type { Lifecycle } from './lifecycle.ts';
import { previewRebase, rebaseLoader } from './rebase.ts';
import type { OpenOptions, SessionRef } from './state.ts';
import { loadRenderDeps } from './stored-session.ts';
import { adoptDueEdits, readForTurn, takeTurn } from './take-turn.ts';
import { checkDrift, NO_DRIFT, viewOf } from './view.ts';

export type SessionApi = ReturnType<typeof createSessionApi>;
/** The methods left out are only for the conversation, which lives in the same object. */
export type SessionStub = Remote<
  Omit<SessionApi, 'touch' | 'setWaitingSince' | 'refresh' | 'readForTurn' | 'amend' | 'handTo' | 'forgetTurns'>
>;

/** What a session's object does, by RPC or in-process. Every method is safe to repeat. */
export function createSessionApi(runtime: Runtime, lifecycle: Lifecycle) {
  const getterFor = (ref: SessionRef) => () => lifecycle.require(ref);

  async function open(ref: SessionRef, opening: OpenOptions) {
    const created = await lifecycle.open(ref, opening);
    const session = lifecycle.require(ref);
    lifecycle.touch(session);
    return { created, info: session.info };
  }

  async function view(ref: SessionRef, check = true) {
    lifecycle.require(ref);
    const deps = await loadRenderDeps(runtime);
    const drift = check ? await checkDrift(getterFor(ref), deps) : NO_DRIFT;
    const shown = viewOf(lifecycle.require(ref), deps, drift);
    return { ...shown, selection: { ...shown.selection, user: lifecycle.user } };
  }

  async function change(ref: SessionRef, load: ContractLoader, when: 'now' | 'next turn') {
    await adopt(getterFor(ref), load, await loadRenderDeps(runtime));
    const session = lifecycle.require(ref);
    if (when === 'now') session.update({ oldestUsable: session.state.current.number });
    else session.update({ rebases: session.info.rebases + 1 });
    lifecycle.touch(session);
    return view(ref, false);
  }

  return {
    open,
    view,
    receiveSnapshot: async (passed: PassedSnapshot) => receiveSnapshot(runtime, passed),
    async openAndView(ref: SessionRef, opening: OpenOptions) {
      const { created } = await open(ref, opening);
      return { created, session: await view(ref, !created) };
    },
    find: async (ref: SessionRef) => lifecycle.find(ref)?.info,
    touch: async (ref: SessionRef) => lifecycle.touch(lifecycle.require(ref)),
    setWaitingSince: async (ref: SessionRef, since: number | undefined) =>
      lifecycle.setWaitingSince(lifecycle.require(ref), since),
    erase: (ref: SessionRef) => lifecycle.erase(ref),

    /** Adopts the current layers. With a patch, a turn that is under way changes too. */
    rebase: (ref: SessionRef, patch?: Selection) => change(ref, latest(patch), patch ? 'now' : 'next turn'),
    /** A caller's rebase, which may give values to variables and insist on what it previewed. */
    rebaseWith: (ref: SessionRef, asked: Rebase) => change(ref, rebaseLoader(asked), 'next turn'),
    previewRebase: async (ref: SessionRef, variables: Rebase['variables']) =>
      previewRebase(getterFor(ref), variables, await loadRenderDeps(runtime)),
    /** Changes the selection at once, and adopts no edit. */
    amend: (ref: SessionRef, patch: Selection) => change(ref, amended(patch), 'now'),
    /** Changes the agent at once, and adopts no edit to any other layer. */
    handTo: (ref: SessionRef, agent: string | undefined) => change(ref, withAgent(agent), 'now'),

    readForTurn: async (ref: SessionRef) => readForTurn(lifecycle.require(ref), runtime),
    refresh: async (ref: SessionRef) => adoptDueEdits(getterFor(ref), await loadRenderDeps(runtime)),
    async turn(ref: SessionRef, call: TurnCall) {
      if (call.open) await lifecycle.open(ref, call.open);
      lifecycle.require(ref);
      return takeTurn(getterFor(ref), call, await loadRenderDeps(runtime));
    },
    /** Starts afresh: no earlier block is replayed, and no tool stays loaded. */
    async forgetTurns(ref: SessionRef) {
      const session = lifecycle.require(ref);
      session.blocks.clear();
      session.update({ loaded: [] });
    },

    /** The current contract rendered for a model. With no model, it is as the last request had it. */
    async contract(ref: SessionRef, answering?: Answering) {
      const deps = await loadRenderDeps(runtime);
      const session = lifecycle.require(ref);
      const last = answering ? undefined : session.requests.latest?.trace;
      const version = session.version(last?.version);
      const { prefix, fit, seed } = session.counted(
        version,
        deps,
        answering ?? { model: last?.model ?? undefined, stated: last?.stated },
      );
      return { contract: { ...session.contract(version), seed }, prefix, fit, loaded: session.state.loaded };
    },
    async loadTools(ref: SessionRef, names: string[]) {
      const session = lifecycle.require(ref);
      const loaded = [...new Set([...session.state.loaded, ...names])];
      if (loaded.length > session.state.loaded.length) session.update({ loaded });
      return loaded;
    },

    /** The target that last answered for an alias, for as long as its cache may be warm. */
    async target(ref: SessionRef, alias: string) {
      const session = lifecycle.find(ref);
      if (!session || runtime.now() - session.lastTurnAt >= IDLE_MS) return undefined;
      return new Map(session.state.targets).get(alias.toLowerCase());
    },
    async keepTarget(ref: SessionRef, alias: string, target: string) {
      const session = lifecycle.find(ref);
      session?.update({ targets: [...new Map(session.state.targets).set(alias.toLowerCase(), target)] });
    },

    reports: async (ref: SessionRef, limit: number, before?: number) =>
      lifecycle.require(ref).requests.page<Report>(limit, before),
    async turnBlock(ref: SessionRef, report: number): Promise<TurnBlockText> {
      const { requests, blocks } = lifecycle.require(ref);
      const found = requests.blockOf(report);
      if (!found) throw new ForewordError('not_found', `Session "${ref.id}" keeps no report ${report}.`);
      return { text: (found.digest && blocks.textOf(found.digest)) || null };
    },
    noteRecord: async (shard: Shard, takenAt: number) => lifecycle.noteRecord(shard, takenAt),
    async recordUsage(ref: SessionRef, ...usages: [reportId: number, usage: Usage][]) {
      for (const [id, usage] of usages) lifecycle.find(ref)?.requests.addUsage(id, tokenCountsOf(usage));
    },
  };
}
