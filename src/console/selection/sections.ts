import type { Resolution } from '../../client/index.ts';
import { sentenceCase } from '../ui/format.ts';

type Section = Resolution['sections'][number];

/** The sections that no layer can edit, and why. */
export const CODE_OWNED = new Map([
  ['precedence_contract', 'Says which text wins, so no text may rewrite it.'],
  ['capability_contract', 'Must match the tools that are really sent.'],
  ['memory_contract', 'Must match how recall is really delivered.'],
  ['presentation_contract', 'Must match the cards that are enabled.'],
  ['inventories', 'Listed from the skills, servers and agents of the selection.'],
  ['environment', 'Written from the environment that the caller describes.'],
  ['surface', 'Names the surface that the caller selects.'],
]);

export const sectionName = (id: string) =>
  id.startsWith('appendix:') ? id.slice('appendix:'.length) : sentenceCase(id.replace(/_contract$/, ''));

export type Prefix = Pick<Resolution, 'text' | 'sections'>;

export interface Piece {
  section: Section;
  layer: string;
  text: string;
  opens: boolean;
  /** In the last piece of a section that was cut: where the kept text ends, and Foreword's mark follows. */
  cutAt?: number;
}

/** Cuts the text wherever the section or the writing layer changes. Joined, the pieces are the text. */
export function piecesOf({ text, sections }: Prefix): Piece[] {
  const starts: (Omit<Piece, 'text'> & { at: number })[] = [];
  let at = 0;
  for (const section of sections) {
    const [first, ...others] = section.spans ?? [];
    starts.push({ section, layer: first?.layer ?? section.sources.at(-1)?.layer ?? 'seed', at, opens: true });
    for (const { layer, start } of others) {
      if (layer !== starts.at(-1)?.layer) starts.push({ section, layer, at: start, opens: false });
    }
    at += section.chars;
    while (text[at] === '\n') at++;
  }
  return starts.map(({ at, ...piece }, index) => {
    const next = starts[index + 1];
    const { truncated, spans } = piece.section;
    const cutAt = truncated && next?.section !== piece.section ? (spans?.at(-1)?.end ?? at) - at : undefined;
    return { ...piece, text: text.slice(at, next?.at), cutAt };
  });
}

/** The revision that saved the text of a piece. The seed has none. */
export const revisionOf = ({ section, layer }: Pick<Piece, 'section' | 'layer'>) =>
  section.sources.find((source) => source.layer === layer)?.revision || undefined;

const BUDGET_WARNINGS = ['truncated', 'over_budget', 'advice_omitted'];

/** Whether the prompt lacks text, or is too long, because of its budget. */
export const isShortOfBudget = ({ warnings }: Resolution) =>
  warnings.some(({ code }) => BUDGET_WARNINGS.includes(code));
