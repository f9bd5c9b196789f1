import { Argument, type Command } from 'commander';
import { turnPath } from '../../client/routes.ts';
import type { RecordedTurn, TurnFilter, TurnSummary } from '../../schemas/record.ts';
import { asName, wholeNumber } from '../arguments.ts';
import { type Context, withServer } from '../command.ts';
import { listAll } from '../list-all.ts';
import { print } from '../terminal.ts';
import { addCase, printCase, withCaseOptions } from '../turns/cases.ts';
import { filterOf, withFilters } from '../turns/filter-options.ts';
import { printTurn } from '../turns/print-turn.ts';
import { describeFeedback, oneLine } from '../turns/wording.ts';

function printSummary(turn: TurnSummary): void {
  const { id, created_at, revision, model, session, user, said, answer, error, warnings, feedback } = turn;
  const facts = [created_at, `revision ${revision}`, model, session && `session ${session}`, user && `user ${user}`];
  print(id, 'bold');
  print(`  ${oneLine([...facts, ...warnings].filter(Boolean).join(', '))}`, 'dim');
  print(`  Said: ${oneLine(said)}`);
  if (answer) print(`  Answer: ${oneLine(answer)}`);
  if (error) print(`  Error: ${oneLine(error)}`, 'red');
  if (feedback) print(`  ${describeFeedback(feedback)}`, feedback.score > 0 ? 'green' : 'red');
}

async function list({ client, report }: Context, options: TurnFilter & { limit: number }) {
  const { limit, revision, model } = options;
  const found = await listAll<TurnSummary>(client, '/v1/turns', 'turns', filterOf(options, revision, model), limit + 1);
  const turns = found.slice(0, limit);
  const more = found.length > limit;
  report({ turns, more }, () => {
    for (const turn of turns) printSummary(turn);
    if (!turns.length) print('No turn matches. "foreword recording show PROJECT" says whether turns are recorded.');
    if (more) print('There are older turns. Raise --limit to see them.', 'dim');
  });
}

async function show({ client, report }: Context, id: string) {
  const turn = await client.request<RecordedTurn>('GET', turnPath(id));
  report(turn, () => printTurn(turn));
}

async function score({ client, report }: Context, id: string, side: string, { comment }: { comment?: string }) {
  const feedback = await client.feedback(id, { score: side === 'positive' ? 1 : -1, comment });
  report(feedback, () => print(describeFeedback(feedback)));
}

export function addTurnCommands(program: Command): void {
  const turns = program.command('turns').description('Find, read and score recorded turns, and make cases of them');
  const ofTurn = (name: string, description: string) =>
    turns.command(name).description(description).argument('<id>', "the turn's id");
  withServer(
    withFilters(turns.command('list', { isDefault: true }).description('List turns, newest first'))
      .option('--revision <number>', 'only turns that had this revision', wholeNumber())
      .option('--model <model>', 'only this model, with or without its provider')
      .option('-n, --limit <number>', 'how many', wholeNumber(1), 20),
    list,
  );
  withServer(ofTurn('show', 'Print a turn as the model read it; --json has the very request and reply'), show);
  withServer(
    ofTurn('score', 'Score a turn, in place of any earlier score')
      .addArgument(new Argument('<score>', 'the score').choices(['negative', 'positive']))
      .option('--comment <text>', 'why'),
    score,
  );
  withServer(withCaseOptions(ofTurn('case', 'Print a turn as an eval case in JSON, to edit and then add')), printCase);
  withServer(
    withCaseOptions(
      turns
        .command('add')
        .description('Add a turn to a suite, as a case that outlives the record')
        .argument('<suite>', 'the suite, which is created if need be', asName)
        .argument('[id]', "the turn's id")
        .option('--file <file>', 'in place of an id: a case from "turns case" that you have edited'),
    ),
    addCase,
  );
}
