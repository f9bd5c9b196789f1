import { ScrollText } from 'lucide-react';
import { useState } from 'react';
import type { AuditEntry } from '../../schemas/audit.ts';
import { usePages } from '../api/queries.ts';
import { LayerNameField } from '../selection/selection-fields.tsx';
import { Badge } from '../ui/badge.tsx';
import { TextField } from '../ui/fields.tsx';
import { percent, plural, sentenceCase } from '../ui/format.ts';
import { Page, Panel } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, ShowMore, Table } from '../ui/table.tsx';
import { useSettled } from '../ui/use-settled.ts';
import './audit.css';

const isText = (value: unknown) => typeof value === 'string';

function describe(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value) && value.every(isText)) return value.join(', ') || 'none';
  return isText(value) ? value : JSON.stringify(value);
}

function describeDetail({ action, detail }: AuditEntry): string {
  if (action === 'recording.stop') return detail.erase ? 'The records were erased' : 'The records were kept';
  if (action === 'recording.save')
    return `Records ${percent(Number(detail.sample))} of turns, and keeps them for ${plural(Number(detail.days), 'day')}`;
  return Object.entries(detail)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${sentenceCase(name)}: ${describe(value)}`)
    .join(' · ');
}

const isDestructive = ({ action, detail }: AuditEntry) =>
  /\.(delete|revoke|erase|restore)$/.test(action) || detail.erase === true;

const COLUMNS: Column<AuditEntry>[] = [
  {
    head: 'When',
    cell: ({ at }) => (
      <time className="number" dateTime={at} title={at}>
        {new Date(at).toLocaleString()}
      </time>
    ),
  },
  {
    head: 'Who',
    cell: ({ actor, actor_id }) => (
      <strong className="audit-text" title={actor_id}>
        {actor}
      </strong>
    ),
  },
  {
    head: 'Action',
    cell: (entry) => <Badge tone={isDestructive(entry) ? 'warn' : 'plain'}>{entry.action}</Badge>,
  },
  { head: 'Target', cell: ({ target }) => <span className="audit-text">{target}</span> },
  { head: 'Project', cell: ({ project }) => project },
  {
    head: 'Detail',
    cell: (entry) => <span className="audit-text small muted">{describeDetail(entry)}</span>,
  },
];

/** The start of a day, or of the day after it, by this browser's clock. */
function startOf(day: string, daysLater = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toJSON() ?? undefined;
}

export default function AuditPage() {
  const [form, setForm] = useState({ action: '', actor: '', target: '', project: '', since: '', until: '' });
  const field = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (value = '') => setForm({ ...form, [name]: value }),
  });
  const given = Object.entries({ ...form, since: startOf(form.since), until: startOf(form.until, 1) }).filter(
    ([, value]) => value?.trim(),
  );
  const query = JSON.parse(useSettled(JSON.stringify(Object.fromEntries(given))));
  const entries = usePages<AuditEntry>('/v1/audit', 'entries', query, { keepPreviousData: true });
  const actions = [...new Set(entries.data?.flatMap(({ action }) => [action.replace(/\..*/, ''), action]))].sort();
  return (
    <Page
      title="Audit log"
      lead="Who changed keys, labels, bots, providers, integrations and recording, and who erased what. Edits to layers are in History."
    >
      <Panel>
        <div className="fields">
          <TextField label="Action" placeholder="Any" suggestions={actions} {...field('action')} />
          <TextField label="Who" placeholder="Anyone" {...field('actor')} />
          <TextField label="Target" placeholder="Any" {...field('target')} />
          <LayerNameField label="Project" placeholder="Any" scope="project" {...field('project')} />
          <TextField label="From" type="date" {...field('since')} />
          <TextField label="To" type="date" {...field('until')} />
        </div>
      </Panel>
      <Panel flush>
        <Loaded query={entries}>
          {(rows) =>
            rows.length ? (
              <Table label="List of changes" columns={COLUMNS} rows={rows} />
            ) : (
              <Empty icon={ScrollText} title={given.length ? 'No entry matches' : 'Nothing has been changed yet'} />
            )
          }
        </Loaded>
        <ShowMore pages={entries} />
      </Panel>
    </Page>
  );
}
