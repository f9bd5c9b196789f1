// What is stored for one model call.
import type { Format, ModelSettings, Section, Selection } from '../../core/types.ts';
import type { TurnSummary } from '../../schemas/record.ts';
import type { Report, TurnContext } from '../../schemas/turn.ts';

/** The parts that stay the same from turn to turn. */
export interface RecordedPrompt {
  text: string;
  sections: Section[];
  selection: Selection;
  /** What Foreword added to the request besides the prefix. A rerun takes these out. */
  end: string;
  ownTools: string[];
  settings: ModelSettings;
}

export interface RecordedDetails {
  reply: unknown;
  report: Report;
  /** What the turn block was made from, recalled memories included. */
  context?: TurnContext;
  untrustedTools?: string[];
}

/** The part of a list's entry that has no column of its own. */
export type StoredSummary = Pick<
  TurnSummary,
  | 'source'
  | 'project'
  | 'provider'
  | 'status'
  | 'error'
  | 'said'
  | 'answer'
  | 'warnings'
  | 'usage'
  | 'first_token_ms'
  | 'duration_ms'
> & {
  format: Format;
  /** The key and the model that its usage is filed under. */
  payer: string;
  target: string;
};

export interface NewRecord {
  id: string;
  startedAt: number;
  /** What it is erased with: a digest of its session or its user. It is empty if it has neither. */
  holder: string;
  owner: string;
  session?: string;
  user?: string;
  model: string | null;
  history?: string;
  earlierHistory?: string;
  summary: Omit<StoredSummary, 'said' | 'answer' | 'warnings'>;
  request: string;
  prompt: RecordedPrompt;
  details: RecordedDetails;
}

/** How long a shard keeps its records. Of two, the one that was set later holds. */
export interface Retention {
  days: number;
  setAt: number;
}
