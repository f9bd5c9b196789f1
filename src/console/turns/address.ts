import type { TurnFilter } from '../../schemas/record.ts';

/** The filters as they are typed, and as the address holds them. */
export type Filters = Partial<Record<keyof TurnFilter, string>>;

const NAMES = [
  'project',
  'search',
  'feedback',
  'session',
  'owner',
  'tenant',
  'user',
  'revision',
  'model',
  'warning',
  'since',
  'until',
] as const satisfies (keyof TurnFilter)[];

const given = (filters: Filters) =>
  NAMES.flatMap((name): [string, string][] => (filters[name] ? [[name, filters[name]]] : []));

export const queryOf = (filters: Filters) => new URLSearchParams(given(filters)).toString();

export function filtersOf(query: string): Filters {
  return Object.fromEntries(given(Object.fromEntries(new URLSearchParams(query))));
}

/** The filters as the API takes them. It is the API that refuses a value that makes no sense. */
export function requestOf(filters: Filters): TurnFilter {
  const entries = given(filters).filter(([, value]) => value.trim());
  return Object.fromEntries(entries.map(([name, value]) => [name, name === 'revision' ? Number(value) : value.trim()]));
}

// The router decodes a path once. It would also carry a real query string on to every other page.
export const turnsHref = (filters: Filters) => `/turns/where/${encodeURI(queryOf(filters))}`;
export const turnHref = (id: string) => `/turns/${encodeURI(encodeURIComponent(id))}`;
export const editHref = (turn: string, revision: number) => `${turnHref(turn)}/revision/${revision}`;
