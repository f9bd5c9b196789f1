import type { Rerun } from '../../schemas/rerun.ts';
import { count, dollars, price, signed } from '../ui/format.ts';

export type Totals = Rerun['totals']['old'];

const tokens = (before: number, after: number) => `${count(before)} → ${count(after)} (${signed(after - before)})`;

function cost(before: number | null, after: number | null): string {
  const both = `${price(before)} → ${price(after)}`;
  if (before === null || after === null) return both;
  // Sums of the same costs may differ in their last digits.
  const change = Number((after - before).toFixed(10));
  return `${both} (${change > 0 ? '+' : change < 0 ? '-' : ''}${dollars(Math.abs(change))})`;
}

/** Each measure, from the old answers to the new. */
export const changesOf = (before: Totals, after: Totals) => ({
  'Input tokens': tokens(before.input_tokens, after.input_tokens),
  'Output tokens': tokens(before.output_tokens, after.output_tokens),
  Cost: cost(before.cost, after.cost),
});
