import { type Command, Option } from 'commander';
import type { TurnFilter } from '../../schemas/record.ts';
import { asName } from '../arguments.ts';

/** Each command names the flags for the revision and the model itself, since a rerun has two of each. */
export type FilterOptions = Omit<TurnFilter, 'revision' | 'model'>;

export const withFilters = (command: Command) =>
  command
    .option('--project <project>', "whose turns (default: the key's only project)", asName)
    .option('--search <words>', 'only turns in which the person or the model said all these words')
    .addOption(new Option('--feedback <score>', 'only turns with this score').choices(['negative', 'positive']))
    .option('--session <id>', 'only this session')
    .option('--owner <owner>', "only this owner's turns")
    .option('--tenant <tenant>', 'only this tenant', asName)
    .option('--user <user>', 'only this person, by any of their ids')
    .option('--warning <code>', 'only turns with this warning')
    .option('--since <time>', 'at or after this time or UTC day')
    .option('--until <time>', 'before this time or UTC day');

export function filterOf(options: FilterOptions, revision?: number, model?: string): TurnFilter {
  const { project, search, feedback, session, owner, tenant, user, warning, since, until } = options;
  return { project, search, feedback, session, owner, tenant, user, warning, since, until, revision, model };
}
