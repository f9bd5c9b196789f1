import type { Rerun, RerunAnswer, RerunResult } from '../../schemas/rerun.ts';
import { RunProgress } from '../evals/run-status.tsx';
import { turnHref } from '../turns/address.ts';
import { FeedbackBadge } from '../turns/feedback.tsx';
import { PieceView } from '../turns/piece-view.tsx';
import { callPiece } from '../turns/pieces.ts';
import { Badge } from '../ui/badge.tsx';
import { Facts } from '../ui/facts.tsx';
import { Notice, Warnings } from '../ui/states.tsx';
import { changesOf } from './change.ts';
import './reruns.css';

const PREFERENCES = { new: 'the new answer', old: 'the old answer', neither: 'neither' };

const isSame = (a: RerunAnswer, b: RerunAnswer) =>
  a.text === b.text && JSON.stringify(a.tool_calls) === JSON.stringify(b.tool_calls);

function Answer({ title, answer }: { title: string; answer: RerunAnswer | null }) {
  return (
    <div className="rerun-answer stack close">
      <p className="small muted">
        <strong>{title}</strong> {answer?.model}
      </p>
      {answer ? <PieceView piece={{ kind: 'words', text: answer.text }} /> : <p className="muted">No answer</p>}
      {answer?.tool_calls.map((call, at) => (
        <PieceView key={at} piece={callPiece(call)} />
      ))}
    </div>
  );
}

function Comparison({ result }: { result: RerunResult }) {
  const { turn, said, revision, feedback, old, new: fresh, error, preference, warnings } = result;
  return (
    <li className="stack close">
      <div className="row">
        {/* Leaving this page would lose the rerun. A tab that has an opener is signed in as this one is. */}
        <a className="turn-excerpt" dir="auto" href={`#${turnHref(turn)}`} target="_blank" rel="noopener opener">
          {said.trim() || 'A turn without words'}
        </a>
        <FeedbackBadge feedback={feedback} />
        {old && fresh && isSame(old, fresh) && <Badge>Same answer</Badge>}
      </div>
      <div className="rerun-pair">
        <Answer title={`Old, revision ${revision}`} answer={old} />
        <Answer title="New" answer={fresh} />
      </div>
      {old && fresh && (
        <p className="row loose small muted">
          {Object.entries(changesOf(old, fresh)).map(([name, change]) => (
            <span key={name}>{`${name} ${change}`}</span>
          ))}
        </p>
      )}
      {preference && (
        <Notice>
          <strong>
            The model {preference.model} prefers {PREFERENCES[preference.prefers]}.
          </strong>{' '}
          {preference.reason}
        </Notice>
      )}
      {error && <Notice tone="warn">{error}</Notice>}
      <Warnings warnings={warnings} />
    </li>
  );
}

export function RerunResults({ rerun }: { rerun: Rerun }) {
  const { project, revision, draft, status, cancelled, totals, results } = rerun;
  const preferences = results.flatMap(({ preference }) => preference?.prefers ?? []);
  const tally = Object.keys(PREFERENCES).map((side) => `${preferences.filter((one) => one === side).length} ${side}`);
  return (
    <section className="stack" aria-label="Results of the rerun">
      <div className="stack close" role="status">
        <h3 className="row">
          Turns of {project} against {draft ? 'unsaved edits' : `revision ${revision}`}
          {status === 'running' ? (
            <Badge tone="accent">Running</Badge>
          ) : (
            <Badge>{cancelled ? 'Cancelled' : 'Done'}</Badge>
          )}
        </h3>
        <RunProgress run={rerun} noun="turn" />
      </div>
      {results.some((result) => result.old && result.new) && (
        <Facts
          facts={{
            ...changesOf(totals.old, totals.new),
            'A model’s preference': preferences.length > 0 ? tally.join(', ') : undefined,
          }}
        />
      )}
      <ul className="plain stack rerun-results">
        {results.map((result) => (
          <Comparison key={result.turn} result={result} />
        ))}
      </ul>
    </section>
  );
}
