import { FlaskConical, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { turnPath } from '../../client/routes.ts';
import type { RecordedTurn } from '../../schemas/record.ts';
import { useMay } from '../api/may.ts';
import { useApi } from '../api/queries.ts';
import { PrefixView } from '../selection/prefix-view.tsx';
import { describeSelection } from '../selection/selection-fields.tsx';
import { Composition } from '../sessions/composition.tsx';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { pretty } from '../ui/format.ts';
import { Page, Panel } from '../ui/page.tsx';
import { Loaded, Notice, Warnings } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { editHref, turnsHref } from './address.ts';
import { CaseDialog } from './case-dialog.tsx';
import { Difference } from './difference.tsx';
import { FeedbackBadge, FeedbackDialog } from './feedback.tsx';
import { Messages, Reply } from './messages.tsx';
import { TurnFacts } from './turn-facts.tsx';

const VIEWS = [
  { id: 'read', label: 'As read' },
  { id: 'difference', label: 'Difference' },
  { id: 'tokens', label: 'Tokens' },
  { id: 'raw', label: 'Raw' },
] as const;

function AsRead({ turn }: { turn: RecordedTurn }) {
  const { read } = useMay();
  const edit = (revision: number, layer: string) =>
    read ? (
      <Link href={editHref(turn.id, revision)} title={`The last edit to ${layer} before this turn`}>
        Revision {revision}
      </Link>
    ) : (
      <span>Revision {revision}</span>
    );
  return (
    <>
      <Warnings warnings={turn.report.warnings} />
      <div className="columns">
        <Panel flush title="Prompt">
          <section className="turn-prompt padded" aria-label="Text of the prompt" tabIndex={0}>
            <PrefixView resolution={turn.prompt} edit={edit} />
          </section>
        </Panel>
        <div className="stack">
          <Messages turn={turn} />
          <Reply turn={turn} />
        </div>
      </div>
    </>
  );
}

function Views({ turn }: { turn: RecordedTurn }) {
  const [view, setView] = useState<(typeof VIEWS)[number]['id']>('read');
  return (
    <>
      <Tabs label="Views of the turn" tabs={VIEWS} value={view} onChange={setView} />
      {view === 'read' && <AsRead turn={turn} />}
      {view === 'difference' && <Difference turn={turn} />}
      {view === 'tokens' && <Composition report={turn.report} />}
      {view === 'raw' && (
        <Panel>
          <CodeBlock label="Request" text={pretty(turn.request)} />
          {turn.reply != null && <CodeBlock label="Reply" text={pretty(turn.reply)} />}
        </Panel>
      )}
    </>
  );
}

export function TurnDetail({ id }: { id: string }) {
  const may = useMay();
  // A record may be megabytes long, and only its feedback changes.
  const record = useApi<RecordedTurn>(turnPath(id), {}, { revalidateOnFocus: false });
  const turn = record.data;
  const [open, setOpen] = useState<'feedback' | 'case'>();
  const close = () => setOpen(undefined);
  const actions = turn && (
    <>
      <Button icon={ThumbsUp} onClick={() => setOpen('feedback')}>
        Score…
      </Button>
      {may.editIn(turn.project) && (
        <Button look="primary" icon={FlaskConical} onClick={() => setOpen('case')}>
          Add to suite…
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Turn"
      back={{ href: turnsHref({ project: turn?.project }), label: 'Turns' }}
      lead={turn && describeSelection(turn.selection)}
      badges={turn && <FeedbackBadge feedback={turn.feedback} />}
      actions={actions}
    >
      <Loaded query={record}>
        {(data) => (
          <>
            <TurnFacts turn={data} />
            {data.feedback?.comment && (
              <Notice>
                <strong>Comment:</strong> <bdi className="prose">{data.feedback.comment}</bdi>
              </Notice>
            )}
            <Views turn={data} />
          </>
        )}
      </Loaded>
      {turn && open === 'feedback' && <FeedbackDialog turn={turn} onClose={close} />}
      {turn && open === 'case' && <CaseDialog turn={turn} onClose={close} />}
    </Page>
  );
}
