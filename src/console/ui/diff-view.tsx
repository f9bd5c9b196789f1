import { useMemo } from 'react';
import { diffRows } from './diff-rows.ts';
import { LongText } from './long-text.tsx';
import './diff-view.css';

const TAGS = { added: 'ins', removed: 'del', same: 'div', gap: 'div' } as const;
const TONES = { added: 'good', removed: 'bad', same: undefined, gap: undefined };

export function DiffView({ title, before, after }: { title: string; before: string; after: string }) {
  const rows = useMemo(() => diffRows(before, after), [before, after]);
  return (
    <figure className="diff">
      <figcaption>{title}</figcaption>
      {rows.length === 0 && <div className="diff-gap">No difference</div>}
      {rows.map(({ kind, parts }, index) => {
        const Row = TAGS[kind];
        return (
          <Row key={index} className={`diff-${kind}`} data-tone={TONES[kind]}>
            {parts.map(({ text, changed }, part) =>
              changed ? <mark key={part}>{text}</mark> : <LongText key={part} text={text} />,
            )}
          </Row>
        );
      })}
    </figure>
  );
}
