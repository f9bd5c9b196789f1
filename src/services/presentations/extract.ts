import { citationsIn, withoutCitations } from '../../core/cards/citations.ts';
import { shapeOfTool } from '../../core/cards/tool-name.ts';
import { baseOf } from '../../core/layers/settings.ts';
import type { Card, CardFault, ExtractCards, Extraction } from '../../schemas/card.ts';
import type { Principal } from '../access/permissions.ts';
import { selectFor } from '../access/permissions.ts';
import { toolsOf } from '../cards/admit.ts';
import { replyAsText } from '../cards/as-text.ts';
import { checkCardCall, reviewReply } from '../cards/review.ts';
import { servedContract } from '../resolve/contract.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { allPresentations } from './manage.ts';

/** Validates, extracts and deduplicates the cards of one answer, for a caller that runs its own model. */
export async function extractCards(runtime: Runtime, principal: Principal, body: ExtractCards): Promise<Extraction> {
  const { sources, repaired } = body;
  const contract =
    body.select && (await servedContract(runtime, selectFor(principal, { cards: true, ...body.select })));
  const tools = contract?.cardTools ?? (await toolsOf(runtime, await allPresentations(runtime)));
  const state = { tools, sources, repaired, shown: [...body.shown] };
  const emitted: Card[] = [];
  const faults: CardFault[] = [];
  const results: Extraction['tool_results'] = [];
  for (const { id, name, arguments: input } of body.tool_calls.filter((call) => shapeOfTool(call.name))) {
    const { card, fault, result } = await checkCardCall(runtime, state, name, input);
    results.push({ id, name, text: result });
    if (fault) faults.push(fault);
    else {
      emitted.push(card);
      state.shown.push(card.id);
    }
  }
  const reply = await reviewReply(runtime, state, body.text);
  const cards = [...emitted, ...reply.cards];
  const text = contract && baseOf(contract) === 'support' ? withoutCitations(reply.text) : reply.text;
  return {
    ...reply,
    text,
    citations: citationsIn(reply.text),
    cards,
    markdown: replyAsText(text, cards),
    faults: [...faults, ...reply.faults],
    tool_results: results,
  };
}
