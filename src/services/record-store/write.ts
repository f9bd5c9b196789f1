// In a shard's object: taking a record apart and storing it.

import { asJson } from '../../core/json.ts';
import { lastTurn, type Message, wordsOf } from '../../core/messages.ts';
import { replyMessages, requestMessages } from '../../providers/formats/messages.ts';
import { readTaggedText } from '../../providers/reasoning/tags.ts';
import { credentialRemover } from '../../providers/upstream/credentials.ts';
import { writeText } from '../../storage/records/texts.ts';
import { insertTurn, isSettled } from '../../storage/records/turns.ts';
import type { Settings } from '../runtime/runtime.ts';
import type { NewRecord, StoredSummary } from './record.ts';
import { PLACES_PER_MS, parseRecordId, type RecordId } from './shards.ts';

const EXCERPT_CHARS = 200;
/** Of what the person said, and of what the model said. */
const MAX_SEARCHED_CHARS = 100_000;

export const answerOf = (reply: Message[]) => readTaggedText(wordsOf(reply)).answer;

const startOf = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;

/** Call it inside a transaction. */
export function writeRecord(sql: SqlStorage, settings: Settings, record: NewRecord): void {
  if (isSettled(sql, record)) return;
  const { holder, summary, prompt, details, ...columns } = record;
  const clean = credentialRemover(settings, record.request);
  const sent = clean(record.request);
  const messages = requestMessages(summary.format, asJson(JSON.parse(sent)));
  const { opening, steps } = lastTurn(messages);
  const answer = clean(answerOf(replyMessages(summary.format, details.reply)));
  const said = wordsOf(opening);
  const { revision, tenant, warnings } = details.report;
  const shown: StoredSummary = {
    ...summary,
    said: startOf(said, EXCERPT_CHARS),
    answer: startOf(answer, EXCERPT_CHARS),
    warnings: [...new Set(warnings.map(({ code }) => code))],
  };
  const { time, shard } = parseRecordId(record.id) as RecordId;
  const row = {
    ...{ session: null, user: null, history: null, earlierHistory: null, ...columns },
    place: time * PLACES_PER_MS + shard.lane,
    holder,
    revision,
    tenant: tenant ?? null,
    messageCount: messages.length,
    summary: JSON.stringify(shown),
    request: writeText(sql, holder, sent),
    prompt: writeText(sql, holder, JSON.stringify(prompt), { repeats: false }),
    details: writeText(sql, holder, clean(JSON.stringify(details)), { repeats: false }),
  };
  const spoken = [said, `${answer}\n${wordsOf(steps)}`];
  insertTurn(sql, row, spoken.map((text) => text.slice(0, MAX_SEARCHED_CHARS)).join('\n'));
}
