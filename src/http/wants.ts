// Guesses what a request selects before its key is known, so that one trip to D1 can read both. A wrong guess costs
// only another trip, so nothing here refuses anything.
import { CHAIN_FIELDS } from '../core/constants.ts';
import type { Selection } from '../core/types.ts';
import { selectionSchema } from '../schemas/selection.ts';
import type { RequestNotes } from '../services/runtime/runtime.ts';
import { releaseRoom, takeRoom } from './body-room.ts';
import type { AppContext } from './route.ts';

type Wanted = Awaited<ReturnType<NonNullable<RequestNotes['wants']>>>;
export type Wants = (c: AppContext) => Wanted | Promise<Wanted>;

/** The key has not been checked yet, so no longer body is read for it. */
const MAX_PEEKED_BYTES = 256 * 1024;
/** A key's check waits for this, and is given up if it takes long. So a slow upload must not hold it back. */
const PEEK_MS = 50;
const UNCHECKED = { name: 'unchecked', hasKey: false };

function selectionIn(given: unknown): Selection {
  const fields: Record<string, unknown> = Object(given);
  return Object.fromEntries(
    CHAIN_FIELDS.map((name) => [name, selectionSchema.shape[name].safeParse(fields[name]).data]),
  );
}

async function peekAtBody({ req: { raw }, env }: AppContext): Promise<{ select?: unknown } | undefined> {
  const bytes = Number(raw.headers.get('content-length') ?? Number.NaN);
  if (!(bytes <= MAX_PEEKED_BYTES) || raw.bodyUsed) return undefined;
  try {
    takeRoom(raw, { sender: UNCHECKED, bytes, until: env.now() + PEEK_MS }, env.now());
    const reading = raw.clone().json<object>();
    return await Promise.race([reading, scheduler.wait(PEEK_MS).then(() => undefined)]);
  } catch {
    return undefined;
  } finally {
    releaseRoom(raw);
  }
}

const sessionIn = (c: AppContext) => ({ id: c.req.param('id') ?? '', owner: c.req.query('owner') });

export const wantsQuery: Wants = (c) => {
  const { cards, revision, ...names } = c.req.query();
  return { selection: selectionIn({ ...names, cards: cards === 'true' || undefined, revision: Number(revision) }) };
};

export const wantsBody: Wants = async (c) => ({ selection: selectionIn(await peekAtBody(c)) });

export const wantsSelect: Wants = async (c) => ({ selection: selectionIn((await peekAtBody(c))?.select) });

export const wantsSession: Wants = (c) => ({ session: sessionIn(c) });

export const wantsNewSession: Wants = async (c) => ({ ...(await wantsBody(c)), session: sessionIn(c) });

export const wantsConversation: Wants = (c) => ({ session: sessionIn(c), hosted: true });

/** A key may name a client's own header as its session, so any header with such a name is taken for one. */
export const wantsHeaders: Wants = (c) => {
  const { headers } = c.req.raw;
  let select: object | undefined;
  try {
    select = JSON.parse(decodeURIComponent(headers.get('x-foreword-select') ?? '{}'));
  } catch {
    select = undefined;
  }
  const single = CHAIN_FIELDS.flatMap((name) =>
    headers.get(`x-foreword-${name}`) ? [[name, headers.get(`x-foreword-${name}`)]] : [],
  );
  const id =
    headers.get('x-foreword-session') ??
    [...headers].find(([name]) => /session|chat|conversation|thread/.test(name.replace(/^x-foreword-.*/, '')))?.[1];
  return { selection: selectionIn({ ...select, ...Object.fromEntries(single) }), session: id ? { id } : undefined };
};
