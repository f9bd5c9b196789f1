import { jsonStream } from '../services/runtime/json-stream.ts';
import type { AppContext } from './route.ts';

/** Sends a page whose list can hold long text item by item, so that its JSON is never in memory whole. */
export function pageResponse<List extends string>(c: AppContext, page: Record<List, unknown[]>, list: List): Response {
  return c.body(jsonStream({ ...page, [list]: page[list].values() }), 200, { 'content-type': 'application/json' });
}
