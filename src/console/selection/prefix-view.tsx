import { Lock, Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Resolution } from '../../client/index.ts';
import { PREFIX_PERCENT } from '../../schemas/constants.ts';
import { scopeOf } from '../layers/scopes.ts';
import { Badge } from '../ui/badge.tsx';
import { Bar } from '../ui/bar.tsx';
import { count } from '../ui/format.ts';
import { CODE_OWNED, isShortOfBudget, type Prefix, piecesOf, revisionOf, sectionName } from './sections.ts';
import './prefix-view.css';

interface Props {
  resolution: Prefix;
  /** Names the edit that wrote a stretch, under its layer. */
  edit?(revision: number, layer: string): ReactNode;
}

/** The text of a prefix, whole and unaltered, with each stretch in the colour of the layer that wrote it. */
export function PrefixView({ resolution, edit }: Props) {
  if (!resolution.text) return <p className="muted">The prompt is empty, so the model gets no system text.</p>;
  const pieces = piecesOf(resolution).map((piece) => ({ ...piece, revision: revisionOf(piece) }));
  return (
    <div className="prefix">
      {pieces.map(({ section, layer, revision, text, opens, cutAt }, index) => (
        <div
          key={index}
          className="prefix-piece"
          data-tone={scopeOf(layer)}
          data-section={section.id}
          data-layer={layer}
        >
          <div className="prefix-margin">
            {opens && <strong>{sectionName(section.id)}</strong>}
            {CODE_OWNED.has(section.id) && layer === 'seed' ? (
              <span className="row tight" title={CODE_OWNED.get(section.id)}>
                <Lock /> Code-owned
              </span>
            ) : (
              <span>{layer}</span>
            )}
            {revision && edit?.(revision, layer)}
            {opens && section.truncated && (
              <Badge tone="warn" icon={Scissors}>
                Cut
              </Badge>
            )}
          </div>
          <div className="prefix-text" dir="auto">
            {text.slice(0, cutAt)}
            {cutAt !== undefined && <mark className="prefix-cut">{text.slice(cutAt)}</mark>}
          </div>
        </div>
      ))}
    </div>
  );
}

function meterLabel(resolution: Resolution, room: number): string {
  const { tokens, sections, warnings } = resolution;
  // Long variables count among the tokens but not against the budget, so only the server can tell what is over.
  const hasLongValues = tokens > room && !warnings.some(({ code }) => code === 'over_budget');
  const used = hasLongValues
    ? `${count(tokens)} tokens with long variables`
    : `${count(tokens)} of ${count(room)} tokens`;
  if (sections.some(({ truncated }) => truncated)) return `Full, and cut: ${used}`;
  return isShortOfBudget(resolution) ? `Full: ${used}` : used;
}

/** The prefix against its share of the budget. Once text is cut, what is left over is no free room, and is not shown as such. */
export function TokenMeter({ resolution }: { resolution: Resolution }) {
  const { budget, sections, warnings } = resolution;
  const room = Math.floor((budget * PREFIX_PERCENT) / 100);
  const label = meterLabel(resolution, room);
  const isFull = isShortOfBudget(resolution);
  const isOver = isFull || warnings.some(({ code }) => code === 'context_overflow');
  const slices = sections.map(({ id, tokens, sources }) => ({
    tone: scopeOf(sources.at(-1)?.layer ?? 'seed'),
    label: `${sectionName(id)}: ${count(tokens)} tokens`,
    value: tokens,
  }));
  return (
    <div
      className="row tight"
      title={`The prefix may take ${PREFIX_PERCENT}% of the budget of ${count(budget)} tokens. The rest is kept for the turn block.`}
    >
      <div className="grow">
        <Bar label={label} slices={slices} whole={isFull ? 0 : room} />
      </div>
      <span className="small number toned" data-tone={isOver ? 'bad' : 'plain'}>
        {label}
      </span>
    </div>
  );
}
