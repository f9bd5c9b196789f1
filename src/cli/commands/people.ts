import type { Command } from 'commander';
import { personPath } from '../../client/routes.ts';
import type { Person } from '../../schemas/person.ts';
import { asName } from '../arguments.ts';
import { type Context, withServer } from '../command.ts';
import { Failure } from '../failure.ts';
import { listAll } from '../list-all.ts';
import { count, print, printTable } from '../terminal.ts';
import { writeWhole } from '../write-file.ts';

export interface OfTenant {
  tenant?: string;
}

/** A subcommand whose first two arguments name a person. */
export const aboutPerson = (parent: Command, name: string, description: string) =>
  parent
    .command(name)
    .description(description)
    .argument('<project>', 'the project', asName)
    .argument('<user>', "the person's id, or an alias such as telegram:55")
    .option('--tenant <tenant>', "the person's tenant", asName);

async function show({ client, report }: Context, project: string, user: string, { tenant }: OfTenant) {
  const path = personPath(project, user);
  const person = await client.request<Person>('GET', path, { query: { tenant } });
  if (person.next_cursor)
    Object.assign(person, { sessions: await listAll(client, path, 'sessions', { tenant }), next_cursor: null });
  report(person, () => {
    print(`${person.user}${person.aliases.length ? `, also ${person.aliases.join(', ')}` : ''}`, 'bold');
    const rows = person.sessions.map(({ id, owner, surface, created_at }) => [id, owner, surface, created_at]);
    printTable(['SESSION', 'OWNER', 'SURFACE', 'OPENED'], rows);
    print(person.memories.length ? '"foreword memories list" shows what is remembered.' : 'Nothing is remembered.');
  });
}

async function set(
  { client, report }: Context,
  project: string,
  user: string,
  options: OfTenant & { alias?: string[]; aliases: boolean },
) {
  const body = { aliases: options.alias ?? (options.aliases ? undefined : []) };
  const person = await client.request<Person>('PUT', personPath(project, user), {
    query: { tenant: options.tenant },
    body,
  });
  report(person, () => print(`${person.user} is named, and has ${count(person.aliases.length, 'other id')}.`));
}

async function exportAll(
  { client, report }: Context,
  project: string,
  user: string,
  file: string,
  { tenant }: OfTenant,
) {
  const held = await client.request('GET', `${personPath(project, user)}/export`, {
    query: { tenant },
    timeoutMs: 600_000,
  });
  await writeWhole(file, `${JSON.stringify(held, null, 2)}\n`, 0o600);
  report({ file }, () => print(`Wrote ${file}.`));
}

async function erase(
  { client, report }: Context,
  project: string,
  user: string,
  { tenant, yes }: OfTenant & { yes?: boolean },
) {
  if (!yes) throw new Failure('invalid', `This erases ${user} and all their aliases for good. Add --yes to go on.`);
  const path = personPath(project, user);
  async function isHeld() {
    const { named, sessions, memories } = await client.request<Person>('GET', path, { query: { tenant, limit: 1 } });
    return named || sessions.length > 0 || memories.length > 0;
  }
  const found = await isHeld();
  await client.request('DELETE', path, { query: { tenant }, timeoutMs: 600_000 });
  const finished = !(await isHeld());
  const who = `${user} in ${project}${tenant ? ` for the tenant ${tenant}` : ''}`;
  report({ user, found, finished }, () => {
    if (!found)
      print(
        `Found no session or memory of ${who}, and erased any recorded turns. Check the id, the project and --tenant.`,
      );
    else print(finished ? `Erased ${who}.` : `Erasing ${who}. The rest follows within minutes.`);
  });
}

export function addPeopleCommands(program: Command): void {
  const people = program.command('people').description('Show, join, export and erase people');
  withServer(aboutPerson(people, 'show', "List a person's aliases and sessions"), show);
  withServer(
    aboutPerson(people, 'set', 'Name a person, so that bots remember them')
      .option('--alias <ids...>', 'all their other ids (default: the stored ones)')
      .option('--no-aliases', 'remove the stored aliases'),
    set,
  );
  withServer(
    aboutPerson(people, 'export', 'Write all that is held about a person').argument('<file>', 'the JSON file to write'),
    exportAll,
  );
  withServer(aboutPerson(people, 'erase', 'Erase a person').option('--yes', 'confirm it'), erase);
}
