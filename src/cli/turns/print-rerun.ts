import type { Rerun, RerunAnswer, RerunResult } from '../../schemas/rerun.ts';
import { count, print, printTable } from '../terminal.ts';
import { sideBySide } from './columns.ts';
import { describeCall, describeFeedback, dollars, indented, oneLine } from './wording.ts';

const DEFAULT_COLUMNS = 100;
const MIN_COLUMNS = 40;
const PREFERS = { old: 'the old answer', new: 'the new answer', neither: 'neither answer' };

const written = (answer: RerunAnswer | null) =>
  answer ? [answer.text, ...answer.tool_calls.map(describeCall)].filter(Boolean).join('\n') : '';

function describeSpend(answer: RerunAnswer | null): string {
  if (!answer) return 'No answer';
  const { model, input_tokens, output_tokens, cost } = answer;
  return `${model}: ${input_tokens} in, ${output_tokens} out${cost === null ? '' : `, ${dollars(cost)}`}`;
}

function printResult(result: RerunResult): void {
  const { turn, said, revision, feedback, old, new: fresh, preference, error, warnings } = result;
  const width = Math.max(MIN_COLUMNS, process.stdout.columns || DEFAULT_COLUMNS);
  const columns = (left: string, right: string) => sideBySide(left, right, width).join('\n');
  print(turn, 'bold');
  if (said) print(indented(said));
  if (feedback) print(describeFeedback(feedback));
  if (old) {
    const isSame = fresh && written(old) === written(fresh);
    print(columns(`OLD, at revision ${revision}`, isSame ? 'NEW, the same' : 'NEW'), 'cyan');
    print(columns(written(old), written(fresh)));
    print(columns(describeSpend(old), describeSpend(fresh)), 'dim');
  }
  if (preference)
    print(oneLine(`A model, ${preference.model}, prefers ${PREFERS[preference.prefers]}: ${preference.reason}`));
  for (const { detail } of warnings) print(oneLine(`Warning: ${detail}`), 'yellow');
  if (error) print(oneLine(`Error: ${error}`), 'red');
  print();
}

function rowOf(name: string, old: number | null, fresh: number | null, show: (value: number) => string): string[] {
  const shown = [old, fresh].map((value) => (value === null ? 'no price' : show(value)));
  if (old === null || fresh === null) return [name, ...shown, ''];
  if (old === fresh) return [name, ...shown, 'none'];
  const [sign, size] = [fresh > old ? '+' : '-', Math.abs(fresh - old)];
  return [name, ...shown, `${sign}${show(size)}${old ? ` (${sign}${((100 * size) / old).toFixed(1)}%)` : ''}`];
}

function describeEnd({ cancelled, draft, revision, done, total, errors, tokens, token_limit }: Rerun): string {
  const where = `${draft ? 'on the draft over' : 'at'} revision ${revision}`;
  const ran = `${cancelled ? `Cancelled after ${done} of` : 'Reran'} ${count(total, 'turn')} ${where}`;
  return `${ran}${errors ? `, with ${count(errors, 'error')}` : ''}. ${count(tokens, 'token')} spent, of a limit of ${token_limit}.`;
}

export function printRerun(rerun: Rerun): void {
  const { results, totals } = rerun;
  for (const result of results) printResult(result);
  const pairs = results.filter((result) => result.old && result.new);
  if (pairs.length > 0) {
    printTable(
      [`OVER ${count(pairs.length, 'turn').toUpperCase()}`, 'OLD', 'NEW', 'CHANGE'],
      [
        rowOf('Input tokens', totals.old.input_tokens, totals.new.input_tokens, String),
        rowOf('Output tokens', totals.old.output_tokens, totals.new.output_tokens, String),
        rowOf('Cost', totals.old.cost, totals.new.cost, dollars),
      ],
    );
  }
  const votes = results.flatMap(({ preference }) => preference?.prefers ?? []);
  const votesFor = (side: string) => votes.filter((vote) => vote === side).length;
  if (votes.length > 0)
    print(`A model's preference: ${votesFor('new')} new, ${votesFor('old')} old, ${votesFor('neither')} neither.`);
  print(describeEnd(rerun), 'bold');
}
