// `foreword turns case` and `foreword turns add`: from a recorded turn to an eval case.
import type { Command } from 'commander';
import type { Client } from '../../client/index.ts';
import { suitePath, turnPath } from '../../client/routes.ts';
import { type Assertion, caseSchema, type StoredSuite } from '../../schemas/eval.ts';
import type { TurnCase } from '../../schemas/rerun.ts';
import { asJsonObject, repeated } from '../arguments.ts';
import type { Context } from '../command.ts';
import { Failure, messageOf } from '../failure.ts';
import { describeIssue } from '../layer-text.ts';
import { readText } from '../read-text.ts';
import { count, print, printJson, warn, warnAll } from '../terminal.ts';

interface CaseOptions {
  name?: string;
  contains?: string[];
  notContains?: string[];
  rubric?: string[];
}

type Unchecked = { name?: unknown; assert?: unknown };

const OUTLIVES =
  'A case outlives the record: it keeps what the person said after the record expires or they are erased.';

export const withCaseOptions = (command: Command) =>
  command
    .option('--name <name>', "the case's name (default: the start of what the person said)")
    .option('--contains <text>', 'the answer must hold this; may be given again', repeated(String))
    .option('--not-contains <text>', 'the answer must not hold this; may be given again', repeated(String))
    .option('--rubric <text>', 'a model must find this true of the answer; may be given again', repeated(String));

function withFlags(item: Unchecked, { name, contains = [], notContains = [], rubric = [] }: CaseOptions) {
  const flagged: Assertion[] = [
    ...contains.map((value) => ({ type: 'contains' as const, value })),
    ...notContains.map((value) => ({ type: 'not-contains' as const, value })),
    ...rubric.map((value) => ({ type: 'rubric' as const, value })),
  ];
  return { ...item, name: name ?? item.name, assert: [item.assert ?? [], flagged].flat() };
}

async function fetchCase(client: Client, id: string): Promise<Unchecked> {
  const { case: item, warnings } = await client.request<TurnCase>('GET', `${turnPath(id)}/case`);
  warnAll(warnings);
  return item;
}

function readCase(file: string): Unchecked {
  const text = readText(file);
  try {
    return asJsonObject(text);
  } catch (error) {
    throw new Failure('invalid', `${file}: ${messageOf(error)}`);
  }
}

export async function printCase({ client }: Context, id: string, options: CaseOptions): Promise<void> {
  printJson(withFlags(await fetchCase(client, id), options));
  warn(`Nothing is saved. ${OUTLIVES} Edit it, then run "foreword turns add SUITE --file FILE".`);
}

export async function addCase(
  { client, report }: Context,
  suite: string,
  id: string | undefined,
  { file, ...options }: CaseOptions & { file?: string },
): Promise<void> {
  if (Boolean(id) === Boolean(file)) throw new Failure('invalid', "Give either a turn's id or --file.");
  const item = withFlags(file ? readCase(file) : await fetchCase(client, id as string), options);
  if (item.assert.length === 0)
    throw new Failure('invalid', 'Say what a good answer is, with --contains, --not-contains or --rubric.');
  const { data: body, error } = caseSchema.safeParse(item);
  if (error) throw new Failure('invalid', error.issues.map((issue) => describeIssue(issue)).join('\n'));
  const stored = await client.request<StoredSuite>('POST', `${suitePath(suite)}/cases`, { body });
  report(stored, () => print(`Added "${body.name}" to ${suite}, which has ${count(stored.cases.length, 'case')}.`));
  warn(OUTLIVES);
}
