import { ScanText } from 'lucide-react';
import { useEffect } from 'react';
import { Link } from 'wouter';
import type { TurnFilter, TurnSummary } from '../../schemas/record.ts';
import { useMay } from '../api/may.ts';
import { usePages } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { plural } from '../ui/format.ts';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { type Column, ShowMore, Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { turnHref, turnsHref } from './address.ts';
import { FeedbackBadge } from './feedback.tsx';
import { useRecording } from './recording.tsx';

const COLUMNS: Column<TurnSummary>[] = [
  {
    head: 'Turn',
    cell: ({ id, said, answer }) => (
      <>
        <Link className="turn-excerpt" dir="auto" href={turnHref(id)}>
          {said.trim() || 'A turn without words'}
        </Link>
        <span className="turn-excerpt small muted" dir="auto">
          {answer}
        </span>
      </>
    ),
  },
  {
    head: 'Notes',
    hideHead: true,
    cell: ({ feedback, error, source, warnings }) => (
      <span className="row">
        <FeedbackBadge feedback={feedback} />
        {error && <Badge tone="bad">Failed</Badge>}
        {source === 'assembled' && <Badge>Request only</Badge>}
        {warnings.length > 0 && (
          <Badge tone="warn" title={warnings.join(', ')}>
            {plural(warnings.length, 'warning')}
          </Badge>
        )}
      </span>
    ),
  },
  { head: 'Model', cell: ({ model }) => model && <span className="prose">{model}</span> },
  { head: 'Revision', cell: ({ revision }) => revision, figure: true },
  { head: 'When', cell: ({ created_at }) => <Time at={created_at} />, figure: true },
];

function NoTurns({ project, isFiltered }: { project: string; isFiltered: boolean }) {
  const { data, error } = useRecording(project);
  const mayEdit = useMay().editIn(project);
  const clear = isFiltered && <Link href={turnsHref({ project })}>Clear the filters</Link>;
  if (!data && !error) return <Loading />;
  if (data?.days === null)
    return (
      <Empty
        icon={ScanText}
        title={isFiltered ? 'No turn matches, and recording is off' : 'Recording is off'}
        action={clear}
      >
        It is off by default, because a record keeps people’s words.{' '}
        {mayEdit ? 'Turn it on' : 'An editor can turn it on'} to see exactly what the model read in each turn of{' '}
        {project}.
      </Empty>
    );
  return (
    <Empty icon={ScanText} title={isFiltered ? 'No turn matches' : 'No turns yet'} action={clear}>
      {!isFiltered && 'A turn appears here a moment after its answer.'}
    </Empty>
  );
}

export function TurnList({ project, filter }: { project: string; filter: TurnFilter }) {
  const turns = usePages<TurnSummary>('/v1/turns', 'turns', { ...filter, limit: 50 });
  const { data, error, more, isValidating } = turns;
  // A page covers only so many days, so an empty one does not mean that nothing matches.
  const isLooking = data?.length === 0 && more !== undefined && !error;
  useEffect(() => {
    if (isLooking && !isValidating) more();
  }, [isLooking, isValidating, more]);
  if (isLooking) return <Loading />;
  return (
    <>
      <Loaded query={turns}>
        {(rows) =>
          rows.length > 0 ? (
            <Table label="List of turns" columns={COLUMNS} rows={rows} />
          ) : (
            !more && <NoTurns project={project} isFiltered={Object.keys(filter).length > 1} />
          )
        }
      </Loaded>
      <ShowMore pages={turns} />
    </>
  );
}
