import { findModel } from '../../../core/models/catalogue.ts';
import { bareModel } from '../../../core/models/name.ts';
import type { ModelFacts, Usage } from '../../../core/types.ts';

/** One call to a model, or what became of its record. */
export interface Spend {
  /** The key's id, or `bot:NAME`. */
  key: string;
  project?: string;
  tenant?: string;
  model: string;
  /** Absent where the catalogue's prices for `model` apply. */
  prices?: ModelFacts['prices'];
  revision?: number;
  /** Absent where only `counts` are added. */
  usage?: Usage;
  counts?: { positive?: number; negative?: number; unrecorded?: number };
  /** The provider did not report all of the tokens. */
  estimated?: boolean;
}

/** The UTC day of a time, as YYYY-MM-DD. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** The name that a model's usage is filed under. A built-in provider's name is left out, and a saved one's stays. */
export const countedModel = (name: string): string => bareModel(name).slice(0, 200);

/** In dollars. Null for a model with no price. */
export function costOf(usage: Usage, model: string, prices = findModel(model)?.prices): number | null {
  const { input, cached, cacheWritten, output } = usage;
  if (!prices) return null;
  const fresh = Math.max(0, input - cached - cacheWritten);
  const prompt = fresh * prices.input + cached * prices.cacheRead + cacheWritten * prices.cacheWrite;
  return (prompt + output * prices.output) / 1e6;
}
