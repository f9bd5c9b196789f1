import type { RecordedMessage, RecordedTurn } from '../../schemas/record.ts';
import { print, printTable } from '../terminal.ts';
import { describeCall, describeFeedback, dollars, indented, oneLine } from './wording.ts';

function textOf(part: RecordedMessage['parts'][number]): string {
  if (part.type === 'tool_call') return describeCall(part);
  if (part.type === 'tool_call_response') return `[result of ${part.id}] ${part.response}`;
  if (part.type === 'other') return `[${part.kind}]`;
  return part.type === 'reasoning' ? `[reasoning] ${part.content}` : part.content;
}

function printMessage(heading: string, { parts }: RecordedMessage): void {
  print(`\n${heading}`, 'cyan');
  for (const part of parts) print(indented(textOf(part)));
}

function describeUsage({ usage, first_token_ms, duration_ms }: RecordedTurn): string | undefined {
  if (!usage) return undefined;
  const { input_tokens, cached_tokens, output_tokens, estimated, cost } = usage;
  return [
    `Tokens${estimated ? ', estimated' : ''}: ${input_tokens} in (${cached_tokens} cached), ${output_tokens} out.`,
    cost !== null && `Cost: ${dollars(cost)}.`,
    first_token_ms !== null && `First token after ${first_token_ms} ms, last after ${duration_ms} ms.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function printFacts(turn: RecordedTurn): void {
  const { project, tenant, owner, session, user, revision, provider, model, feedback, previous, error } = turn;
  const names = Object.entries({ project, tenant, owner, session, user, revision, provider, model });
  const lines = [
    `${turn.created_at}, ${turn.source}, kept until ${turn.expires_at}`,
    names.flatMap(([name, value]) => (value === undefined || value === null ? [] : `${name} ${value}`)).join(', '),
    describeUsage(turn),
    feedback && describeFeedback(feedback),
    previous && `The request before: ${previous}`,
  ];
  print(turn.id, 'bold');
  for (const line of lines) if (line) print(oneLine(line));
  for (const { code, detail } of turn.report.warnings) print(oneLine(`Warning ${code}: ${detail}`), 'yellow');
  if (error) print(oneLine(`Error: ${error}`), 'red');
}

/** A turn in the order that the model read it, then its answer. */
export function printTurn(turn: RecordedTurn): void {
  printFacts(turn);
  print();
  printTable(
    ['SECTION', 'TOKENS', 'FROM'],
    turn.report.sections.map(({ id, tokens, truncated, sources }) => [
      truncated ? `${id} (cut)` : id,
      tokens,
      sources.map(({ layer, revision }) => (revision ? `${layer} at ${revision}` : layer)).join(', '),
    ]),
  );
  for (const message of turn.messages) printMessage(message.role.toUpperCase(), message);
  for (const message of turn.reply_messages) printMessage('ANSWER', message);
  if (turn.source === 'assembled') print('\nThe caller sent this request itself, so no answer is recorded.', 'dim');

  // The results of earlier calls are among the messages. Those of the answer's calls came with the next request.
  const asked = turn.reply_messages.flatMap(({ parts }) => parts).filter(({ type }) => type === 'tool_call').length;
  for (const { name, result } of turn.tool_calls.slice(turn.tool_calls.length - asked)) {
    if (result === null) continue;
    print(`\nRESULT OF ${oneLine(name)}`, 'cyan');
    print(indented(result));
  }
}
