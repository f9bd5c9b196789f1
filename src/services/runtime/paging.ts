import { ForewordError } from '../../core/errors.ts';
import { byName } from '../../core/turn/measure.ts';
import { BAD_CURSOR, type PageQuery } from '../../schemas/common.ts';
import { toPage } from '../../storage/database.ts';
import { rowsWithin } from '../../storage/long-page.ts';

/** The number in a cursor that `toPage` made from one. Another list's cursor may hold a name instead. */
export function numberCursor(cursor: string | undefined): number | undefined {
  if (!cursor) return undefined;
  if (!/^\d{1,16}$/.test(cursor)) throw new ForewordError('invalid_request', `cursor: ${BAD_CURSOR}.`);
  return Number(cursor);
}

const PAGE_BYTES = 3_000_000;

/** How many of the rows make a page when their text goes with them. The first always does. */
export const rowsThatFit = (rows: readonly { bytes: number }[], limit: number) => rowsWithin(rows, limit, PAGE_BYTES);

/** A page of a short list that is held whole. */
export function pageByName<Item extends { name: string }>(all: Item[], { limit, cursor = '' }: PageQuery) {
  const rest = all.filter(({ name }) => name > cursor).sort(byName);
  return toPage(rest, limit, ({ name }) => name);
}
