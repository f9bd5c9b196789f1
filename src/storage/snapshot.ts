// All that a request may need from D1, in one trip. The caller does not yet know what its key's defaults select, where
// the labels point or what type its project has, so the statements work that out. They mirror `selectFor`, `chainIds`
// and `pointOf`, but decide nothing: those run afterwards, and what they need and do not find costs another trip.

import { type SQL, sql } from 'drizzle-orm';
import { CHAIN_FIELDS } from '../core/constants.ts';
import type { Selection } from '../core/types.ts';
import { among, columnsNamed, type Database } from './database.ts';
import { type HeadRow, selectHead, toHead } from './head.ts';
import { integrationQueries, toIntegrations } from './integrations.ts';
import { selectKey } from './keys.ts';
import { bots } from './schema/bots.ts';
import type { VersionRef } from './versions.ts';

export interface Wanted {
  /** What the request itself selects. */
  selection?: Pick<Selection, (typeof CHAIN_FIELDS)[number]>;
  /** The hash or id of a key, whose defaults apply. If there is no such key, no layer is read. */
  key?: string;
  /** A session that may be open. The default owner is the key's. */
  session?: { id: string; owner?: string };
  /** Also reads the project's MCP servers and webhooks. */
  hosted?: boolean;
  /** The digests of the layer texts that need not be sent. */
  knownBodies?: string[];
}

/** A layer's version as `selectRefs` would find it with these revisions. `revision` is null if it has none. */
export interface FoundVersion extends Omit<VersionRef, 'revision'> {
  upTo: number;
  urgentAfter: number;
  newest: number;
  revision: number | null;
  body: string | null;
}

/** One row, whose `s` is the selection as JSON. */
function selected({ selection = {}, key, session }: Wanted): SQL {
  const asked = JSON.stringify(selection, [...CHAIN_FIELDS]);
  const grants = key ? sql`select "grant" as g from keys where hash = ${key} or id = ${key}` : sql`select '{}' as g`;
  const owners = sql`coalesce(${session?.owner ?? null}, g ->> 'owner', 'root'), 'tenant:' || (g ->> 'tenant') || ':' || (g ->> 'owner')`;
  return sql`select json_patch(json_patch(json_patch(coalesce(g -> 'defaults', '{}'),
      coalesce((select json_object('project', project, 'tenant', tenant, 'surface', surface) from sessions
        where owner in (${owners}) and id = ${session?.id ?? ''}
          and (g ->> 'tenant' is null or tenant = g ->> 'tenant')), '{}')),
      iif(g ->> 'role' = 'chat', '{}', ${asked})),
      iif(g ->> 'tenant' is null, '{}', json_object('tenant', g ->> 'tenant'))) as s
    from (${grants})`;
}

const versionOf = (from: SQL) => sql`select id, upTo, urgentAfter, newest, max(
    coalesce((select max(revision) from versions as v where v.id = w.id and revision <= upTo), 0),
    coalesce((select max(revision) from versions as v where v.id = w.id and urgent = 1
      and revision > urgentAfter and revision <= newest), 0)) as at
  from (${from}) as w`;

const chainOf = (wanted: Wanted) => sql`(with recursive
  selected as materialized (${selected(wanted)}),
  head as materialized (select coalesce(max(revision), 0) as newest from revisions),
  pins as materialized (
    select revision, rollout_revision, moved_at, 1 as isStores from selected, labels where name in (s ->> 'label', 'live')
    union all select revision, rollout_revision, moved_at, 0 from selected, project_labels
      where project = s ->> 'project' and name = coalesce(s ->> 'label', 'live')),
  sides(pinned, urgentAfter, newest) as materialized (
    select value, moved_at, newest from pins, head, json_each(json_array(revision, rollout_revision)) where value is not null
    union select newest, newest, newest from head, selected
      where s ->> 'label' is not null or not exists (select 1 from pins where isStores)
    union select s ->> 'revision', s ->> 'revision', s ->> 'revision' from selected where s ->> 'revision' is not null),
  locales(id, rest) as (
    select 'locale', (s ->> 'locale') || '-' from selected
    union all select id || iif(id = 'locale', '/', '-') || substr(rest, 1, instr(rest, '-') - 1), substr(rest, instr(rest, '-') + 1)
      from locales where rest <> ''),
  ids(id) as (
    select value from selected, json_each(json_array('shared', 'project/' || (s ->> 'project'), 'tenant/' || (s ->> 'tenant'),
      iif(s ->> 'surface' glob 'chat:*', 'surface/chat', null), 'surface/' || coalesce(s ->> 'surface', 'unknown'),
      'bot/' || (s ->> 'bot'), 'chat/' || (s ->> 'chat'), 'agent/' || (s ->> 'agent'), iif(s ->> 'cards', 'presentations', null)))
      where value is not null
    union all select id from locales where id <> 'locale'),
  named as materialized (${versionOf(sql`select id, iif(id glob 'chat/*' or id glob 'tenant/*', newest, pinned) as upTo,
    urgentAfter, newest from ids, sides`)}),
  types as materialized (select distinct 'project-type/' || type as id from named cross join versions
    where versions.id = named.id and revision = at and type is not null),
  found as materialized (select *, row_number() over (partition by id, at) as nth from (
    select * from named union all ${versionOf(sql`select id, pinned as upTo, urgentAfter, newest from types, sides`)}))
  select found.id, upTo, urgentAfter, newest, revision, urgent, type, project, digest, bytes,
    iif(nth = 1 and digest not in ${among(wanted.knownBodies ?? [])}, body, null) as body
  from found left join versions on versions.id = found.id and revision = at)`;

const FOUND = [
  'id',
  'upTo',
  'urgentAfter',
  'newest',
  'revision',
  'urgent',
  'type',
  'project',
  'digest',
  'bytes',
  'body',
] as const;

/** One batch is one transaction, so all of it is of one moment. */
export async function selectSnapshot(db: Database, wanted: Wanted, known?: HeadRow) {
  const field = (name: string) => sql<string | null>`(select s ->> ${name} from (${selected(wanted)}))`;
  const hostedProject = field('project');
  const [[head], [names], [key], versions, [bot], ...integrations] = await db.batch([
    selectHead(db, known),
    db
      .select({ project: sql<string | null>`s ->> 'project'`, bot: sql<string | null>`s ->> 'bot'` })
      .from(sql`(${selected(wanted)})`),
    selectKey(db, wanted.key ?? ''),
    db.select(columnsNamed<FoundVersion>(...FOUND)).from(chainOf(wanted)),
    db
      .select()
      .from(bots)
      .where(sql`${bots.name} = ${field('bot')}`),
    ...(wanted.hosted ? integrationQueries(db, hostedProject) : []),
  ]);
  return {
    head: toHead(head as NonNullable<typeof head>, known),
    key,
    versions,
    project: names?.project ?? undefined,
    bot: names?.bot ? { name: names.bot, row: bot } : undefined,
    integrations: wanted.hosted ? toIntegrations(integrations as Parameters<typeof toIntegrations>[0]) : undefined,
  };
}

export type Snapshot = Awaited<ReturnType<typeof selectSnapshot>>;
