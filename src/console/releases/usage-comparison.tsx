import { useState } from 'react';
import type { UsagePage, UsageTotals } from '../../schemas/usage.ts';
import { useApi } from '../api/queries.ts';
import { count, dollars, percent } from '../ui/format.ts';
import { Panel } from '../ui/page.tsx';
import { Failure } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { RevisionField } from './revision-field.tsx';

const MEASURES: [string, (totals: UsageTotals) => string][] = [
  ['Requests', ({ requests }) => count(requests)],
  ['Input tokens a request', ({ input_tokens, requests }) => count(Math.round(input_tokens / requests))],
  ['Output tokens a request', ({ output_tokens, requests }) => count(Math.round(output_tokens / requests))],
  ['Cache share', ({ cache_share }) => percent(cache_share)],
  [
    'Cost a request',
    ({ cost, requests, unpriced_requests: unpriced }) =>
      requests > unpriced ? dollars(cost / (requests - unpriced)) : 'No price',
  ],
  ['Cost', ({ cost }) => dollars(cost)],
];

/** An app that calls its own model has these without any requests. */
const FEEDBACK: typeof MEASURES = [
  ['Positive feedback', ({ positive_feedback }) => count(positive_feedback)],
  ['Negative feedback', ({ negative_feedback }) => count(negative_feedback)],
];

function useSide(first: number) {
  const [revision, setRevision] = useState(String(first));
  const { data, error } = useApi<UsagePage>(revision ? '/v1/usage' : undefined, { revision, group_by: 'revision' });
  const column = {
    head: `Revision ${revision}`,
    figure: true,
    cell: (row: (typeof MEASURES)[number]) =>
      data && (data.totals.requests || FEEDBACK.includes(row)) ? row[1](data.totals) : '–',
  };
  return { field: { value: revision, onChange: setRevision }, column, error };
}

export function UsageComparison({ first }: { first: [number, number] }) {
  const [before, after] = [useSide(first[0]), useSide(first[1])];
  return (
    <Panel flush title="Usage of two revisions">
      <div className="padded fields">
        <RevisionField label="Compare revision" {...before.field} />
        <RevisionField label="With revision" {...after.field} />
      </div>
      <Failure error={before.error ?? after.error} />
      <Table
        label="Usage compared"
        columns={[{ head: 'Last 30 days', cell: ([name]) => name }, before.column, after.column]}
        rows={[...MEASURES, ...FEEDBACK]}
      />
    </Panel>
  );
}
