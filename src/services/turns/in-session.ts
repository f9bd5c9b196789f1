import type { RecallItem } from '../../core/turn/facts.ts';
import { digestOf } from '../../core/turn/measure.ts';
import { splitPrefix } from '../../core/turn/tags.ts';
import type { Turn } from '../../schemas/turn.ts';
import { lastKnownHead } from '../resolve/head.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SessionApi } from '../sessions/object/api.ts';
import type { OpenOptions, SessionRef } from '../sessions/object/state.ts';
import { callSession } from '../sessions/ref.ts';
import { recallFor } from './recall.ts';
import { type Assembled, type AssembleOptions, classify, prefixSplitter, readTurn, writeTurn } from './steps.ts';

export interface TurnOptions extends AssembleOptions {
  /** Opens or resumes the session in the same round trip. Its surface counts as the current one. */
  open?: OpenOptions;
  /** The session's own API, for a caller that is already inside its object. */
  via?: SessionApi;
  /** What a caller that has asked the person's memory itself got from it. */
  remembered?: RecallItem[];
}

/**
 * Assembles a request in a session. That takes one call to the object, and one more when the request holds a
 * block that the session did not issue, is an assembled one sent back under `keep`, asks for the classifier or needs a person's memory.
 */
export async function sessionTurn(
  runtime: Runtime,
  ref: SessionRef,
  turn: Turn,
  options: TurnOptions,
): Promise<Assembled> {
  const { systemMessages, open, dryRun, via } = options;
  const tokenizer = await runtime.tokenizer();
  const lastUrgent = (await lastKnownHead(runtime))?.lastUrgent ?? 0;
  const forged = new Set<string>();
  let split: ((text: string) => string[]) | undefined;
  const read = () =>
    readTurn(turn, options, { mayBeIssued: (digest) => !forged.has(digest), splitPrefix: split }, tokenizer);
  let parsed = read();
  let { remembered } = options;
  let { classify: unclassified = false, ...context } = turn.context ?? {};
  const warnings = [...(options.warnings ?? [])];
  const fixed = { id: crypto.randomUUID(), trim: turn.overflow === 'trim', lastUrgent, open, dryRun };
  const surface = turn.surface ?? open?.selection.surface;
  for (;;) {
    const { outline } = parsed;
    const needsIssued = systemMessages === 'keep' && !split && outline.messages.some(({ carried }) => carried);
    const call = {
      ...fixed,
      outline,
      needsIssued,
      context: { ...context, surface, remembered },
      unclassified,
      warnings,
    };
    const reply = await (via?.turn(ref, call) ??
      callSession(runtime, ref, (session, requestId) => session.turn(requestId, ref, call)));
    if ('forged' in reply) {
      for (const digest of reply.forged) forged.add(digest);
      parsed = read();
    } else if ('issued' in reply) {
      split = (text) => splitPrefix(text, reply.lengths, (prefix) => reply.issued.includes(digestOf(prefix)));
      parsed = read();
    } else if ('recall' in reply) {
      const recalled = await recallFor(runtime, reply.recall, parsed, options.principal);
      remembered = recalled.items;
      warnings.push(...recalled.warnings);
    } else if ('classify' in reply) {
      const classified = await classify(runtime, parsed, context, reply.classify, options.principal);
      context = classified.steering;
      warnings.push(...classified.warnings);
      unclassified = false;
    } else {
      const { additions, patch, report } = reply;
      // Where the session adds no turn blocks, only the prefix itself shows that a request was sent back.
      const late = split ? undefined : prefixSplitter(parsed, additions.text);
      if (late) {
        split = late;
        parsed = read();
        continue;
      }
      const from = { context, remembered, untrustedTools: turn.untrusted_tools };
      return { ...writeTurn(parsed, additions, patch, options, from), report };
    }
  }
}
