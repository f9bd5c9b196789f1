import { sourcesIn } from '../../../core/cards/citations.ts';
import { IDLE_MS } from '../../../core/constants.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Selection, Warning } from '../../../core/types.ts';
import type { ConversationRow } from '../../../storage/conversation/store.ts';
import { withMcpTools } from '../../integrations/mcp.ts';
import { fetchContext } from '../../integrations/webhook.ts';
import { admitModel } from '../../models/call.ts';
import { NO_PROJECT, type Recalled, recallForTurn } from '../../people/memory/recall.ts';
import type { PersonRef } from '../../people/ref.ts';
import type { SessionInfo } from '../../sessions/object/state.ts';
import { type Conversation, findOrOpenSession } from '../conversation.ts';
import { newTurnRecord } from '../record.ts';
import { messagesIn, rememberedPerson } from '../remember.ts';
import { compactIfDue, compactionFailed } from './compaction.ts';
import { loadStepContext, type Step, type StepContext } from './context.ts';
import { findSender } from './sender.ts';

const MAX_SOURCES = 1000;

async function recallFrom({ conversation, turn, contract }: StepContext, person?: PersonRef): Promise<Recalled> {
  const { memory, user, project } = contract.selection;
  if (!person) return { items: [], warnings: memory && user && !project ? [NO_PROJECT] : [] };
  const inView = messagesIn(conversation, conversation.store.get().compactedThrough + 1, turn.turn);
  return recallForTurn(conversation.runtime, { person, payer: turn.message.payer }, inView);
}

/** Updates the selection, then asks the context webhook and the memory, and compacts the history. If those fail, the turn goes on. */
export const prepareTurn: Step<'preparing'> = async (conversation, turn, { text }) => {
  const { runtime, store } = conversation;
  await syncSelection(conversation);
  // An edit may name another model, so it is adopted before the model is chosen.
  await conversation.session.refresh(conversation.ref());
  const context = await loadStepContext(conversation, turn);
  // Checked first, so that nothing is fetched or compacted for a turn that may not call its model.
  await admitModel(runtime, { model: context.model, payer: turn.message.payer });
  const { project, tenant, surface, bot, chat, agent } = context.contract.selection;
  const { id: session, owner } = conversation.ref();
  const { sender, warnings: senderWarnings } = await findSender(conversation, turn.message, context.contract.selection);
  const person = rememberedPerson(conversation, context.contract.selection, sender);
  const [{ warnings: webhookWarnings, ...supplied }, memory, compactionWarnings] = await Promise.all([
    fetchContext(runtime, project, { tenant, session, owner, text, surface, bot, chat, agent, user: sender?.user }),
    // A person who has just failed to answer is not waited for a second time.
    recallFrom(context, senderWarnings.length > 0 ? undefined : person),
    compactIfDue(context).then(
      (): Warning[] => [],
      (error) => [compactionFailed(context, error)],
    ),
  ]);
  const warnings = [...senderWarnings, ...webhookWarnings, ...memory.warnings, ...compactionWarnings];
  const recalled = (supplied.recall ?? []).flatMap(({ id, text }) => [id, ...sourcesIn(text)]);
  recalled.push(...memory.items.map(({ id }) => id));
  const sources = new Set([...store.get().sources, ...recalled, ...sourcesIn(supplied.state ?? '')]);
  if (turn.message.record === undefined) turn.message.record = await newTurnRecord(conversation);
  turn.sender = sender;
  turn.person = person;
  turn.remembered = memory.items;
  turn.supplied = supplied;
  turn.warnings.push(...warnings);
  return {
    next: { name: 'calling_model' },
    write() {
      for (const warning of warnings) conversation.recordFailure(warning);
      store.update({ sources: [...sources].slice(-MAX_SOURCES) });
    },
  };
};

/** The locale is left out: it follows whoever wrote last, and must not rebase a running conversation. */
const selectionDigest = ({ locale: _, ...selection }: Selection = {}) => sha256(JSON.stringify(selection));

function withoutServers(selection: Selection, servers: string[]): Selection {
  const gone = selection.mcp?.filter(({ server }) => servers.includes(server)) ?? [];
  const names = new Set(gone.flatMap(({ tools }) => tools ?? []));
  const mcp = selection.mcp?.filter((entry) => !gone.includes(entry));
  const catalogue = selection.catalogue?.filter(({ name }) => !names.has(name));
  return { ...selection, mcp: mcp?.length ? mcp : undefined, catalogue: catalogue?.length ? catalogue : undefined };
}

/** The loop has no `present` tool, and keeps the text beside a card, so the prefix must say neither. */
function asHosted(selection: Selection): Selection {
  const { environment } = selection;
  return environment ? { ...selection, environment: { ...environment, present: false, narration: false } } : selection;
}

function adoptsEdits({ synced }: ConversationRow, info: SessionInfo, now: number) {
  if (!synced || synced.rebases !== info.rebases || info.refresh === 'every-turn') return true;
  return info.refresh === 'when-idle' && now - synced.at >= IDLE_MS;
}

/**
 * Brings the session's selection up to date. A change to the bot's selection is taken up at once. The project's MCP
 * servers are taken up at the first turn, and whenever the session adopts edits.
 */
async function syncSelection(conversation: Conversation): Promise<void> {
  const { store, runtime, session } = conversation;
  const info = await findOrOpenSession(conversation);
  if (!info) return;
  const row = store.get();
  const { bot, synced, handoff } = row;
  const now = runtime.now();
  const digest = selectionDigest(bot?.selection);
  if (synced && synced.selection === digest && !adoptsEdits(row, info, now)) {
    return void store.update({ synced: { ...synced, at: now } });
  }
  const { project, tenant } = info.selection;
  if (bot && (bot.selection.project !== project || bot.selection.tenant !== tenant)) {
    const detail =
      'The bot now selects another project or tenant, but a session keeps its own. Delete this session to move the chat.';
    conversation.recordFailure({ code: 'session_conflict', detail });
  }
  const base = bot
    ? { ...bot.selection, project, tenant, ...(handoff && { agent: info.selection.agent }) }
    : withoutServers(info.selection, synced?.servers ?? []);
  // While D1 is down, an open session goes on with the tools that it has.
  const wanted = await withMcpTools(runtime, asHosted(base)).catch(() => undefined);
  if (!wanted) return;
  const fields = Object.keys({ ...info.selection, ...wanted }) as (keyof Selection)[];
  const changed = fields.filter((field) => JSON.stringify(wanted[field]) !== JSON.stringify(info.selection[field]));
  const patch = Object.fromEntries(changed.map((field) => [field, wanted[field]]));
  const isSameEnvironment = JSON.stringify(wanted.environment) === JSON.stringify(asHosted(info.selection).environment);
  const toolsOnly = changed.every(
    (field) => field === 'mcp' || field === 'catalogue' || (field === 'environment' && isSameEnvironment),
  );
  if (changed.length)
    await (toolsOnly ? session.amend(conversation.ref(), patch) : session.rebase(conversation.ref(), patch));
  const servers = wanted.mcp?.filter((entry) => !base.mcp?.includes(entry)).map(({ server }) => server) ?? [];
  store.update({ synced: { selection: digest, rebases: info.rebases, at: now, servers } });
}
