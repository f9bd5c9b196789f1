// In a shard's object: taking a record apart and storing it.
import { asJson, type Json, objectsIn, stringsIn } from '../../core/json.ts';
import { lastTurn, type Message, wordsOf } from '../../core/messages.ts';
import { replyMessages, requestMessages } from '../../providers/formats/messages.ts';
import { readTaggedText } from '../../providers/reasoning/tags.ts';
import { redactKey } from '../../providers/upstream/redact.ts';
import { writeText } from '../../storage/records/texts.ts';
import { insertTurn, isSettled } from '../../storage/records/turns.ts';
import type { NewRecord, StoredSummary } from './record.ts';
import { PLACES_PER_MS, parseRecordId, type RecordId } from './shards.ts';

const EXCERPT_CHARS = 200;
/** Of what the person said, and of what the model said. */
const MAX_SEARCHED_CHARS = 100_000;
/** Foreword's own keys and tokens, which someone may paste into a chat. */
const OWN_CREDENTIAL = /fw_[0-9a-f]{64}|fwt_[\w.-]{40,}/g;

export const answerOf = (reply: Message[]) => readTaggedText(wordsOf(reply)).answer;

const startOf = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;

/** A request may hold the credentials of MCP servers that the provider is to call. */
const credentialsIn = ({ tools, mcp_servers }: Json) =>
  [...objectsIn(tools), ...objectsIn(mcp_servers)]
    .flatMap(({ authorization, authorization_token, headers }) =>
      stringsIn([authorization, authorization_token, headers]),
    )
    .map((secret) => JSON.stringify(secret).slice(1, -1));

/** Call it inside a transaction. */
export function writeRecord(sql: SqlStorage, record: NewRecord): void {
  if (isSettled(sql, record)) return;
  const { holder, summary, prompt, details, ...columns } = record;
  const sent = record.request.replace(OWN_CREDENTIAL, '[redacted]');
  const request = asJson(JSON.parse(sent));
  const secrets = credentialsIn(request);
  const rest = redactKey(JSON.stringify(details).replace(OWN_CREDENTIAL, '[redacted]'), ...secrets);
  const messages = requestMessages(summary.format, request);
  const { opening, steps } = lastTurn(messages);
  const answer = answerOf(replyMessages(summary.format, details.reply)).replace(OWN_CREDENTIAL, '[redacted]');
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
    request: writeText(sql, holder, redactKey(sent, ...secrets)),
    prompt: writeText(sql, holder, JSON.stringify(prompt), { repeats: false }),
    details: writeText(sql, holder, rest, { repeats: false }),
  };
  const spoken = [said, `${answer}\n${wordsOf(steps)}`];
  insertTurn(sql, row, spoken.map((text) => text.slice(0, MAX_SEARCHED_CHARS)).join('\n'));
}
