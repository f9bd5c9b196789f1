import { sql } from 'drizzle-orm';
import type { Labels, Pin } from '../core/labels.ts';
import type { Registry } from '../core/models/registry.ts';
import { columnsNamed, type Database } from './database.ts';
import type { RecordingRow } from './recording.ts';

export interface HeadRow extends Labels {
  lastUrgent: number;
  /** Rises with every move of any label, within one generation. */
  moves: number;
  registry: Registry;
  /** The projects that keep memories for only so many days. */
  memoryDays: [project: string, days: number][];
  recording: RecordingRow[];
}

const LISTS = ['labels', 'projectLabels', 'providers', 'models', 'memoryDays', 'recording'] as const;
const HEAD_COLUMNS = ['generation', 'moves', 'revision', 'lastUrgent', ...LISTS] as const;

type Lists = (typeof LISTS)[number];
type RawHead = Omit<HeadRow, Lists | 'registry'> & Record<Lists, string>;

const PIN = sql`'name', name, 'version', version, 'revision', revision, 'gate', gate,
  'rolloutRevision', rollout_revision, 'rolloutPercent', rollout_percent, 'movedAt', moved_at`;

/**
 * The newest revision, every label, and the providers and model entries, in one statement. The projects' labels may be
 * many, so they are taken from `known` unless a label has moved since.
 */
export const selectHead = (db: Database, known?: HeadRow) =>
  db.select(columnsNamed<RawHead>(...HEAD_COLUMNS)).from(sql`(select generation, moves,
    coalesce((select max(revision) from revisions), 0) as revision,
    coalesce((select last_urgent from revisions where revision = (select max(revision) from revisions)), 0) as lastUrgent,
    (select json_group_array(json_object(${PIN})) from labels) as labels,
    case when generation = ${known?.generation ?? -1} and moves = ${known?.moves ?? -1} then '' else
      (select json_group_array(json_object(${PIN}, 'project', project, 'liftedGate', lifted_gate)) from project_labels)
      end as projectLabels,
    (select json_group_array(json_object('name', name, 'format', format, 'baseUrl', base_url,
      'sealedSecrets', sealed_secrets, 'timeoutMs', timeout_ms, 'facts', json(facts))) from providers) as providers,
    (select json_group_array(json_object('name', name, 'targets', json(targets), 'facts', json(facts))) from models) as models,
    (select json_group_array(json_array(project, days)) from memory_retention) as memoryDays,
    (select json_group_array(json_object('project', project, 'days', days, 'sample', sample, 'shards', shards,
      'setAt', set_at)) from recording) as recording
    from (select coalesce((select max(generation) from restores), 0) as generation,
      coalesce((select max(id) from label_moves), 0) as moves) as picked)`);

/** `known` must be the one that the statement was made with. */
export function toHead(row: RawHead, known?: HeadRow): HeadRow {
  const { labels, projectLabels, providers, models, memoryDays, recording, ...counts } = row;
  const byProject = (pins: Required<Pin>[]) => Map.groupBy(pins, ({ project }) => project);
  return {
    ...counts,
    labels: JSON.parse(labels),
    projectLabels: known && !projectLabels ? known.projectLabels : byProject(JSON.parse(projectLabels)),
    memoryDays: JSON.parse(memoryDays),
    recording: JSON.parse(recording),
    registry: { providers: JSON.parse(providers), models: JSON.parse(models) },
  };
}
