import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import type { Key } from '../../schemas/key.ts';
import type { UsagePage as Answer, UsageRow } from '../../schemas/usage.ts';
import { useMe } from '../api/identity.ts';
import { useAll, useApi, usePages } from '../api/queries.ts';
import { Facts } from '../ui/facts.tsx';
import { SelectField } from '../ui/fields.tsx';
import { brief, count, dollars, percent, plural, sentenceCase } from '../ui/format.ts';
import { Page, Panel } from '../ui/page.tsx';
import { Plot } from '../ui/plot.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { type Column, ShowMore, Table } from '../ui/table.tsx';
import { Tabs } from '../ui/tabs.tsx';

const DAY_MS = 86_400_000;
const PERIODS = ['7', '30', '90'].map((days) => [days, `Last ${days} days`] as const);
const GROUPS = (['project', 'tenant', 'model', 'key', 'revision'] as const).map((id) => ({ id, label: `By ${id}` }));

const dayName = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' }).format;
const lastDays = (length: number) =>
  Array.from({ length }, (_, at) => new Date(Date.now() - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10));

const FIGURES: Column<UsageRow>[] = [
  { head: 'Requests', cell: (row) => count(row.requests), figure: true },
  { head: 'Input tokens', cell: (row) => count(row.input_tokens), figure: true },
  { head: 'Output tokens', cell: (row) => count(row.output_tokens), figure: true },
  { head: 'Cache share', cell: (row) => percent(row.cache_share), figure: true },
  {
    head: 'Cost',
    cell: (row) => (row.unpriced_requests === row.requests ? 'No price' : dollars(row.cost)),
    figure: true,
  },
];

const FEEDBACK: Column<UsageRow>[] = [
  { head: 'Positive feedback', cell: (row) => count(row.positive_feedback), figure: true },
  { head: 'Negative feedback', cell: (row) => count(row.negative_feedback), figure: true },
];

function Breakdown({ from, hasFeedback }: { from?: string; hasFeedback: boolean }) {
  const [group, setGroup] = useState<(typeof GROUPS)[number]['id']>('project');
  const rows = usePages<UsageRow>('/v1/usage', 'usage', { from, group_by: group });
  const keys = useAll<Key>(useMe().role === 'admin' && group === 'key' ? '/v1/keys' : undefined, 'keys').data;
  const name = (row: UsageRow) => keys?.find(({ id }) => id === row.key)?.name ?? row[group] ?? 'None';
  return (
    <>
      <Tabs label="Grouping" tabs={GROUPS} value={group} onChange={setGroup} />
      <Panel flush>
        <Loaded query={rows}>
          {(data) => (
            <Table
              label="Usage in detail"
              columns={[{ head: sentenceCase(group), cell: name }, ...FIGURES, ...(hasFeedback ? FEEDBACK : [])]}
              rows={data}
            />
          )}
        </Loaded>
        <ShowMore pages={rows} />
      </Panel>
    </>
  );
}

export default function UsagePage() {
  const [period, setPeriod] = useState('30');
  const days = lastDays(Number(period));
  const daily = useApi<Answer>('/v1/usage', { from: days[0], group_by: 'day' }, { keepPreviousData: true });
  function report({ usage, totals }: Answer) {
    const hasFeedback = totals.positive_feedback + totals.negative_feedback > 0;
    // An app that calls its own model has records and feedback, but no requests here.
    if (!totals.requests && !hasFeedback && !totals.unrecorded_requests)
      return (
        <Panel flush>
          <Empty icon={ChartColumn} title="No model calls in this period">
            Usage is counted when Foreword calls a model: through the gateway, a bot or the playground.
          </Empty>
        </Panel>
      );
    const byDay = new Map(usage.map((row) => [row.day, row]));
    const labels = days.map((day) => dayName(new Date(day)));
    const series = (name: string, field: 'cost' | 'cache_share') => [
      { name, values: days.map((day) => byDay.get(day)?.[field] ?? null) },
    ];
    return (
      <>
        <Panel>
          <Facts
            large
            facts={{
              Cost: dollars(totals.cost),
              'Cache share': percent(totals.cache_share),
              Requests: count(totals.requests),
              'Input tokens': brief(totals.input_tokens),
              'Output tokens': brief(totals.output_tokens),
              ...(hasFeedback && {
                'Positive feedback': count(totals.positive_feedback),
                'Negative feedback': count(totals.negative_feedback),
              }),
            }}
          />
          {totals.unpriced_requests > 0 && (
            <Notice>
              The cost leaves out {plural(totals.unpriced_requests, 'request')} to models with no known price.
            </Notice>
          )}
          {totals.unrecorded_requests > 0 && (
            <Notice tone="warn">
              The record of {plural(totals.unrecorded_requests, 'request')} could not be written, so Turns does not show
              all that was meant to be recorded.
            </Notice>
          )}
          {totals.estimated_requests > 0 && (
            <Notice>Tokens are estimated for {plural(totals.estimated_requests, 'request')}.</Notice>
          )}
        </Panel>
        <div className="columns">
          <Panel title="Cost a day">
            <Plot title="Cost a day" kind="bar" labels={labels} series={series('Cost', 'cost')} format={dollars} />
          </Panel>
          <Panel title="Cache share a day">
            <Plot
              title="Cache share a day"
              kind="line"
              top={1}
              labels={labels}
              series={series('Cache share', 'cache_share')}
              format={percent}
            />
          </Panel>
        </div>
        <Breakdown from={days[0]} hasFeedback={hasFeedback} />
      </>
    );
  }
  return (
    <Page
      title="Usage"
      lead="The providers’ own counts, by UTC day, at the catalogue’s prices."
      actions={<SelectField label="Period" options={PERIODS} value={period} onChange={setPeriod} />}
    >
      <Loaded query={daily}>{report}</Loaded>
    </Page>
  );
}
