import { MEDIA_TOKENS } from '../../../core/constants.ts';
import { findModel } from '../../../core/models/catalogue.ts';
import { describeModel } from '../../../core/models/registry.ts';
import { maxInputTokens } from '../../../core/prefix/budget.ts';
import { cutToTokens } from '../../../core/prefix/cut.ts';
import type { Warning } from '../../../core/types.ts';
import { PromptTooLongError } from '../../../providers/prompt-too-long.ts';
import type { HistoryRow } from '../../../storage/conversation/store.ts';
import { knownRegistry } from '../../resolve/known-head.ts';
import { filesShown } from '../attachments/show.ts';
import { failureOf } from '../conversation.ts';
import { asTranscript, byTurn, liveHistory, messageAsText } from '../history.ts';
import { runSidePromptInTurn, type StepContext, sideModelOf } from './context.ts';

/** Shares of the input limit. Keeping far less than the threshold makes compaction rare, so the provider's cache lasts. */
const COMPACT_AT = 0.75;
const KEPT_SHARE = 0.15;
const SUMMARY_SHARE = 0.15;
/** The history that one summary call may read. Only a long pause, or a smaller side model, needs a second call. */
const INPUT_SHARE = 0.75;
/** A summary call that is refused for its length is made again with half as much, but never with less than this. */
const MIN_SUMMARY_INPUT = 200;

/** Each row's count is stored, so that it is tokenized only once. */
export function historyTokens({ conversation, tokenizer }: StepContext, rows: HistoryRow[]): number {
  let sum = 0;
  for (const row of rows) {
    if (row.tokens === null) {
      row.tokens = tokenizer.count(messageAsText(row.message)) + filesShown(row).length * MEDIA_TOKENS;
      conversation.store.history.setTokens(row.seq, row.tokens);
    }
    sum += row.tokens;
  }
  return sum;
}

/** How many of the turns, from the first on, fit in `maxTokens` tokens. */
function countFitting(context: StepContext, turns: HistoryRow[][], maxTokens: number): number {
  let room = maxTokens;
  const over = turns.findIndex((rows) => {
    room -= historyTokens(context, rows);
    return room < 0;
  });
  return over < 0 ? turns.length : over;
}

/** Cuts the rows of a single turn that is larger than `maxTokens`. Left whole, it would fail every later compaction. */
function transcriptWithin(context: StepContext, rows: HistoryRow[], maxTokens: number) {
  const transcript = asTranscript(rows);
  if (historyTokens(context, rows) <= maxTokens) return transcript;
  const mark = `\n${context.words('cut')}`;
  const share = Math.floor(maxTokens / rows.length);
  return transcript.map(({ role, content }) => ({
    role,
    content: cutToTokens(content, share, context.tokenizer, mark).text,
  }));
}

/** The most tokens that one summary call may read, and that its summary may have. */
interface SummarySizes {
  input: number;
  summary: number;
}

async function summarise(context: StepContext, rows: HistoryRow[], sizes: SummarySizes): Promise<void> {
  const { conversation, tokenizer, words } = context;
  const { summary: previous, goal } = conversation.store.get();
  const input = {
    transcript: transcriptWithin(context, rows, sizes.input),
    previous: previous ?? undefined,
    goal: goal ?? undefined,
  };
  const { summary } = await runSidePromptInTurn(context, 'compaction', input);
  const cut = cutToTokens(summary, Math.floor(sizes.summary), tokenizer, `\n${words('cut')}`);
  if (cut.truncated)
    conversation.recordFailure({ code: 'truncated', detail: 'A summary was too long for the window, and was cut.' });
  conversation.store.update({ summary: cut.text, compactedThrough: rows.at(-1)?.turn, overheadTokens: 0 });
}

/** A model's window and input limit, if either an admin or the catalogue knows them. */
function sizeOf(name: string) {
  const { model = name, stated } = describeModel(knownRegistry(), name) ?? {};
  const listed = findModel(model);
  const window = stated?.window ?? listed?.window ?? stated?.input_limit;
  return window && { window, inputLimit: stated?.input_limit ?? listed?.inputLimit };
}

/** Replaces turns with a summary, for a model that reads `limit` tokens. They stay stored, for the memory tools. */
async function compact(context: StepContext, turns: HistoryRow[][], limit: number): Promise<void> {
  const side = sideModelOf(context);
  const sideFacts = side === context.model ? undefined : sizeOf(side);
  let sizes = { input: (sideFacts ? maxInputTokens(sideFacts) : limit) * INPUT_SHARE, summary: limit * SUMMARY_SHARE };
  for (let done = 0; done < turns.length; ) {
    const batch = turns.slice(done, done + Math.max(1, countFitting(context, turns.slice(done), sizes.input)));
    try {
      await summarise(context, batch.flat(), sizes);
      done += batch.length;
    } catch (error) {
      const half = Math.min(sizes.input, historyTokens(context, batch.flat())) / 2;
      if (!(error instanceof PromptTooLongError) || half < MIN_SUMMARY_INPUT) throw error;
      sizes = { input: half, summary: Math.min(sizes.summary, half / 2) };
    }
  }
}

/** The turns before the current one, and the tokens of the request and of its part that is not history. */
function measureRequest(context: StepContext) {
  const { conversation, turn, prefix } = context;
  const rows = liveHistory(conversation, turn);
  const overhead = Math.max(conversation.store.get().overheadTokens, prefix.tokens);
  return {
    earlier: [...byTurn(rows).values()].slice(0, -1),
    overhead,
    tokens: overhead + historyTokens(context, rows),
  };
}

const allButLatest = (context: StepContext, turns: HistoryRow[][], keptTokens: number) =>
  turns.slice(0, turns.length - countFitting(context, turns.toReversed(), keptTokens));

/** Compacts all but the latest turns before the window fills. */
export async function compactIfDue(context: StepContext): Promise<void> {
  const limit = maxInputTokens(context.fit);
  const { earlier, overhead, tokens } = measureRequest(context);
  if (tokens < limit * COMPACT_AT) return;
  // Where the prefix and tools leave little room, less is kept, or every turn would compact again.
  const kept = Math.min(limit * KEPT_SHARE, (limit * COMPACT_AT - overhead) / 4);
  await compact(context, allButLatest(context, earlier, kept), limit);
}

export function compactionFailed({ conversation }: StepContext, error: unknown): Warning {
  const detail = `The history was not compacted, so old turns may be left out of requests. ${failureOf(conversation, error).detail}`;
  return { code: 'compaction_failed', detail };
}

/**
 * Shortens a history that the provider has refused for its length, whatever the catalogue says that the model reads.
 * Each call removes at least one turn. When only the current turn is left, it throws the refusal.
 */
export async function shortenAfterRefusal(context: StepContext, refusal: PromptTooLongError): Promise<Warning[]> {
  const { turn, fit } = context;
  const { earlier, tokens } = measureRequest(context);
  if (earlier.length === 0) throw refusal;
  const older = allButLatest(context, earlier, historyTokens(context, earlier.flat()) * KEPT_SHARE);
  const due = older.length > 0 ? older : earlier;
  const detail = `A request of about ${tokens} tokens was refused for its length, so the history was shortened. ${refusal.message}`;
  const warnings: Warning[] = [{ code: 'prompt_too_long', detail }];
  // Once turns have been left out, a summary of later ones would pass over them for good.
  if (turn.historyFrom === undefined) {
    try {
      await compact(context, due, Math.min(tokens, maxInputTokens(fit)));
      return warnings;
    } catch (error) {
      warnings.push(compactionFailed(context, error));
    }
  }
  turn.historyFrom = earlier[due.length]?.[0]?.turn ?? turn.turn;
  return warnings;
}
