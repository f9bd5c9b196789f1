import { LongText } from '../ui/long-text.tsx';
import type { Piece } from './pieces.ts';
import './turns.css';

const SHOWN_CHARS = 1000;

/** A turn block and tools have the colours that they have in a request's composition. */
const TONES = { prompt: 'seed', block: 'surface', reasoning: 'plain', call: 'bot', result: 'bot', other: 'plain' };

export function PieceView({ piece: { kind, label, text } }: { piece: Piece }) {
  const content = <LongText text={text} limit={SHOWN_CHARS} />;
  if (kind === 'words')
    return (
      <p className="prose" dir="auto">
        {content}
      </p>
    );
  return (
    <div className="turn-piece" data-kind={kind} data-tone={TONES[kind]}>
      <strong className="small">{label}</strong>
      {text && <pre>{content}</pre>}
    </div>
  );
}
