import { type Command, InvalidArgumentError } from 'commander';
import { recordingPath } from '../../client/routes.ts';
import { MAX_RECORD_DAYS, MAX_SHARDS, type Recording, type RecordingState } from '../../schemas/record.ts';
import { asName, wholeNumber } from '../arguments.ts';
import { type Context, withServer } from '../command.ts';
import { Failure } from '../failure.ts';
import { count, print } from '../terminal.ts';

function asShare(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.25.');
}

function describe(project: string, { days, sample, shards }: RecordingState): string {
  if (days === null) return `${project} is not recorded.`;
  const which = sample === 1 ? 'Every turn' : `A sample of ${Number((100 * sample).toPrecision(6))}% of the turns`;
  const where = shards ? `, in ${count(shards, 'shard')} a day` : '';
  return `${which} of ${project} is recorded and kept for ${count(days, 'day')}${where}.`;
}

async function show({ client, report }: Context, project: string) {
  const state = await client.request<RecordingState>('GET', recordingPath(project));
  report(state, () => print(describe(project, state)));
}

async function set({ client, report }: Context, project: string, given: Partial<Recording>) {
  const stored = await client.request<RecordingState>('GET', recordingPath(project));
  const kept: Partial<RecordingState> = stored.days === null ? {} : stored;
  const { days = kept.days, sample = kept.sample, shards = kept.shards } = given;
  if (!days) throw new Failure('invalid', `${project} is not recorded yet. Say how long to keep a record with --days.`);
  const body = { days, sample, shards };
  const state = await client.request<RecordingState>('PUT', recordingPath(project), { body });
  report(state, () => print(describe(project, state)));
}

async function stop({ client, report }: Context, project: string, { erase }: { erase?: boolean }) {
  await client.request('DELETE', recordingPath(project), { query: { erase }, timeoutMs: 600_000 });
  const rest = erase ? 'Its records are erased.' : 'Its records stay until their days are up; --erase erases them now.';
  report({ days: null, erased: Boolean(erase) }, () => print(`${project} is not recorded. ${rest}`));
}

export function addRecordingCommands(program: Command): void {
  const recording = program.command('recording').description("Start and stop recording a project's turns");
  const ofProject = (name: string, description: string) =>
    recording.command(name).description(description).argument('<project>', 'the project', asName);
  withServer(ofProject('show', 'Say whether its turns are recorded'), show);
  withServer(
    ofProject('set', 'Record its turns, or change the fields that you give')
      .option('--days <number>', 'how long to keep a record, old ones included', wholeNumber(1, MAX_RECORD_DAYS))
      .option('--sample <share>', 'the share of turns to record (at first: 1)', asShare)
      .option('--shards <number>', "the objects that share a day's turns (at first: 4)", wholeNumber(1, MAX_SHARDS)),
    set,
  );
  withServer(ofProject('stop', 'Stop recording').option('--erase', 'also erase its records for good'), stop);
}
