import { IDLE_MS } from '../../../core/constants.ts';
import { ForewordError } from '../../../core/errors.ts';
import { baseOf, configOf } from '../../../core/layers/settings.ts';
import { pointOf } from '../../../core/point.ts';
import { definitionDigest } from '../../../core/turn/counted-prefix.ts';
import { planTurn, type TurnInput } from '../../../core/turn/plan.ts';
import { fitWithoutOwnTools } from '../../../core/turn/plan-tools.ts';
import { locate, ownSystemText, type Place } from '../../../core/turn/replay.ts';
import { reportTurn } from '../../../core/turn/report.ts';
import type { Warning } from '../../../core/types.ts';
import { fitTool } from '../../../providers/formats/fit-tool.ts';
import { chooseSettings } from '../../../providers/model-settings.ts';
import type { Report } from '../../../schemas/turn.ts';
import { failIfSlow } from '../../../storage/timeout.ts';
import { headForSession } from '../../resolve/contract.ts';
import { cachedHead, lastKnownHead } from '../../resolve/head.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { TurnCall, TurnReply } from '../turn-call.ts';
import { adopt, type ContractLoader, refreshed, urgent } from './adopt.ts';
import type { RenderDeps, StoredSession } from './stored-session.ts';

function loaderFor(session: StoredSession, isNewTurn: boolean, lastUrgent: number, now: number) {
  const { refresh, current } = session.state;
  const due = refresh === 'every-turn' || (refresh === 'when-idle' && now - session.lastTurnAt >= IDLE_MS);
  if (due && isNewTurn) return refreshed;
  return lastUrgent > current.urgentThrough ? urgent : undefined;
}

/**
 * Adopts new edits before a turn. If that fails, the turn runs on the old contract with a warning, after a try at urgent
 * saves alone. A deleted label is an error instead, because the session could never get another edit.
 */
async function tryAdopting(
  getSession: () => StoredSession,
  load: ContractLoader,
  lastUrgent: number,
  deps: RenderDeps,
): Promise<Warning[]> {
  try {
    await adopt(getSession, (session, runtime) => failIfSlow(load(session, runtime)), deps);
    return [];
  } catch (error) {
    if (!(error instanceof ForewordError)) throw error;
    const { label, project } = getSession().contract().selection;
    if (label && error.code === 'not_found') pointOf({ label, project }, await cachedHead(deps.runtime));
    const down = error.code === 'storage_unavailable';
    if (!down && load !== urgent && lastUrgent > getSession().state.current.urgentThrough) {
      await tryAdopting(getSession, urgent, lastUrgent, deps);
    }
    const detail = `The session could not adopt the latest edits, and keeps its contract. ${error.message}`;
    return [{ code: down ? 'stale' : 'refresh_failed', detail }];
  }
}

/** Reads what the next turn will need of the head, so that a caller can wait for that and for other reads at once. */
export function readForTurn(session: StoredSession, runtime: Runtime): Promise<unknown> {
  if (loaderFor(session, true, 0, runtime.now()) !== refreshed) return lastKnownHead(runtime);
  return headForSession(runtime, session.contract().selection, session.state.id);
}

/** Adopts now what the next turn would, for a caller that must know the config first. That turn reports a failure. */
export async function adoptDueEdits(getSession: () => StoredSession, deps: RenderDeps): Promise<void> {
  const lastUrgent = (await lastKnownHead(deps.runtime))?.lastUrgent ?? 0;
  const load = loaderFor(getSession(), true, lastUrgent, deps.runtime.now());
  if (load) await tryAdopting(getSession, load, lastUrgent, deps);
}

/** Plans the request and records it. There is no `await` here, so concurrent turns see each other whole. */
function answer(session: StoredSession, place: Place, call: TurnCall, deps: RenderDeps): TurnReply {
  const { outline } = call;
  const { requests } = session;
  const now = deps.runtime.now();
  const root = outline.hiddenBy ? 'hidden' : (outline.messages[0]?.digest ?? '');
  const sameThread = requests.lastOf(root);
  const previous = (sameThread ?? requests.latest)?.trace;
  const version = session.version(place.kind === 'step' ? (place.current ?? sameThread?.trace)?.version : undefined);
  const usual = session.counted(version, deps, outline);
  const contract = session.contract(version);
  const config = configOf(contract);
  const { settings, warnings } = chooseSettings(call.dryRun ? {} : config, outline);
  const narrower = fitWithoutOwnTools(outline, usual, settings, session.state.issuedTools)?.withoutOwnTools;
  const counted = narrower ? session.counted(version, deps, outline, narrower) : usual;
  const { owner, openedAt, issued, issuedTools = [], project, tenant, surface, replay, older, current } = session.state;
  const since = [...older, current].filter(
    ({ number }) => number > (previous?.version ?? 0) && number <= version.number,
  );
  const context = { ...call.context, surface: call.context.surface === surface ? undefined : call.context.surface };
  const input: TurnInput = {
    outline,
    place,
    counted,
    context: call.unclassified && place.kind !== 'new' ? {} : context,
    appended: ownSystemText(outline, (digest) => counted.ownLines.includes(digest) || issued.includes(digest)),
    trim: call.trim,
    timezone: contract.selection.timezone,
    base: baseOf(contract),
    config,
    settings,
    now,
    past: {
      version: version.number,
      replay,
      previous,
      sameThread: Boolean(sameThread),
      edits: since.flatMap(({ edits }) => edits),
      issuedTools,
      identity: [owner, session.state.id, openedAt].join('/'),
    },
  };
  const plan = planTurn(input, deps.tokenizer);
  const sent = { patch: plan.patch, additions: counted.additions };
  const [recorded] = sameThread?.call === call.id ? requests.page<Report>(1, sameThread.report + 1).reports : [];
  if (recorded) return { ...sent, report: recorded };
  const id = call.dryRun ? 0 : (requests.latest?.report ?? 0) + 1;
  const stale = call.warnings.some(({ code }) => code === 'stale');
  const report = { id, project, tenant, revision: version.revision, stale, ...reportTurn(input, plan) };
  report.warnings.push(...call.warnings, ...warnings);
  if (version !== current) {
    const detail = 'This turn began before the session adopted its edits. They apply from the next turn.';
    report.warnings.push({ code: 'edits_pending', detail });
  }
  const reply = { ...sent, report };
  if (call.dryRun) return reply;
  if (contract.selection.catalogue) {
    // A catalogue tool is sent back as it was fitted, which may differ from its definition.
    const fitted = counted.additions.tools?.map((tool) => fitTool(tool, outline.format, outline.model)) ?? [];
    session.issueTools(fitted.map(definitionDigest));
  }
  const turn = outline.messages[place.opening]?.turn;
  const isNew = turn && plan.block && (plan.block !== place.current || plan.block.version !== version.number);
  const issuing = isNew && plan.block ? { turn, block: { ...plan.block, version: version.number } } : undefined;
  requests.add({ root, report: id, call: call.id, at: now, trace: plan.trace }, report, plan.block?.digest, issuing);
  if (issuing) session.blocks.noteStored(id, issuing.turn, issuing.block);
  return reply;
}

/** The part of a turn that runs in the session's object. It sees only the request's outline, never its text. */
export async function takeTurn(getSession: () => StoredSession, call: TurnCall, deps: RenderDeps): Promise<TurnReply> {
  const { outline } = call;
  const session = getSession();
  const issued = session.blocks.find(outline.messages);
  const forged = outline.messages.flatMap(({ carried }) => (carried && !issued.withDigest(carried) ? carried : []));
  if (forged.length > 0) return { forged };
  if (call.needsIssued) return { issued: session.state.issued, lengths: session.state.issuedLengths ?? [] };
  const now = deps.runtime.now();
  const place = locate(outline, issued, now);
  if (call.unclassified && place.kind === 'new' && !call.dryRun) {
    const { project, selection, config } = session.info;
    return { classify: { project, tenant: selection.tenant, model: config.model } };
  }
  if (!call.context.remembered && place.kind === 'new' && !call.dryRun) {
    const { memory, project, tenant, user } = session.contract().selection;
    if (memory && user) return { recall: { project, tenant, user } };
  }
  const mayAdopt = place.kind !== 'step' && !call.dryRun;
  const load = mayAdopt && loaderFor(session, place.kind === 'new', call.lastUrgent, now);
  if (!load) return answer(session, place, call, deps);
  const warnings = [...call.warnings, ...(await tryAdopting(getSession, load, call.lastUrgent, deps))];
  const placeNow = locate(outline, getSession().blocks.find(outline.messages), deps.runtime.now());
  return answer(getSession(), placeNow, { ...call, warnings }, deps);
}
