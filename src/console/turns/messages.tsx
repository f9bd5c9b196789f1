import { useMemo, useState } from 'react';
import type { RecordedTurn } from '../../schemas/record.ts';
import { Button } from '../ui/button.tsx';
import { plural, sentenceCase } from '../ui/format.ts';
import { Panel } from '../ui/page.tsx';
import { Notice } from '../ui/states.tsx';
import { PieceView } from './piece-view.tsx';
import { resultPiece, splitMessages } from './pieces.ts';

const FIRST_SHOWN = 6;
const MORE_SHOWN = 100;

/** The request's messages. A long conversation shows its opening message and its end. */
export function Messages({ turn: { messages, prompt } }: { turn: RecordedTurn }) {
  const split = useMemo(() => splitMessages(messages, prompt.text), [messages, prompt]);
  const [shown, setShown] = useState(FIRST_SHOWN);
  const hidden = Math.max(0, split.length - shown - 1);
  const rows = (from: number, to?: number) =>
    split.slice(from, to).map(({ role, pieces }, index) => (
      <li key={from + index} className="stack close">
        <h3 className="small muted">{sentenceCase(role)}</h3>
        {pieces.map((piece, at) => (
          <PieceView key={at} piece={piece} />
        ))}
      </li>
    ));
  return (
    <Panel flush title="Messages">
      <ol className="plain turn-messages" aria-label="Messages">
        {rows(0, 1)}
        {hidden > 0 && (
          <li className="row between small muted">
            {plural(hidden, 'message')} not shown
            <Button compact onClick={() => setShown(shown + MORE_SHOWN)}>
              Show {Math.min(hidden, MORE_SHOWN)} more
            </Button>
          </li>
        )}
        {rows(1 + hidden)}
      </ol>
    </Panel>
  );
}

export function Reply({ turn: { source, status, error, reply_messages, tool_calls } }: { turn: RecordedTurn }) {
  const pieces = splitMessages(reply_messages).flatMap((message) => message.pieces);
  // The turn's calls end with those of this reply.
  const calls = tool_calls.slice(tool_calls.length - pieces.filter(({ kind }) => kind === 'call').length);
  const results = calls.flatMap(({ name, result }) =>
    result === null ? [] : resultPiece(`${name}, from the next request`, result),
  );
  return (
    <Panel title="Reply">
      {error && (
        <Notice tone="warn">
          There is no whole answer: {error}
          {status !== null && status >= 400 && ` (HTTP ${status})`}
        </Notice>
      )}
      {[...pieces, ...results].map((piece, at) => (
        <PieceView key={at} piece={piece} />
      ))}
      {pieces.length === 0 && !error && (
        <p className="muted">
          {source === 'assembled'
            ? 'Foreword handed this request back for the app to send, so it saw no reply.'
            : 'The reply was empty.'}
        </p>
      )}
    </Panel>
  );
}
