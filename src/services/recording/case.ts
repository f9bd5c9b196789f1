// Makes an eval case of a recorded turn: the request as its caller sent it, without what Foreword added.

import { type Message, wordsOf } from '../../core/messages.ts';
import { GAP, splitAppended } from '../../core/turn/tags.ts';
import { listSome } from '../../core/warnings.ts';
import { ADAPTERS } from '../../providers/formats/adapters.ts';
import { isCallersTool } from '../../providers/formats/fields.ts';
import type { EvalCase } from '../../schemas/eval.ts';
import type { TurnCase } from '../../schemas/rerun.ts';
import { toolDefinitionSchema } from '../../schemas/selection.ts';
import type { WholeRecord } from '../record-store/read.ts';

type CaseMessage = NonNullable<EvalCase['messages']>[number];

const NAME_CHARS = 80;
const MAX_TOOLS = 128;

/** `ours` are looked for in the user's messages too, since a model that takes no system prompt has the prefix there. */
function messagesOf({ role, parts }: Message, ours: string[]): CaseMessage[] {
  const own = parts.map((part) =>
    part.type === 'text' && role !== 'assistant'
      ? { ...part, content: ours.reduce((text, added) => text.replace(added, ''), part.content).trim() }
      : part,
  );
  const content = wordsOf([{ role, parts: own }]);
  const results = parts.flatMap((part) =>
    part.type === 'tool_call_response' ? { role: 'tool' as const, tool_call_id: part.id, content: part.response } : [],
  );
  const calls = parts.flatMap((part) =>
    part.type === 'tool_call'
      ? { id: part.id, function: { name: part.name, arguments: JSON.stringify(part.arguments) } }
      : [],
  );
  if (calls.length > 0) return [{ role: 'assistant', content: content || null, tool_calls: calls }];
  if (role === 'user') return [...results, { role, content: content || '…' }];
  if (role === 'tool' || !content) return results;
  return [{ role, content: role === 'system' ? (splitAppended(content).at(-1) ?? content) : content }];
}

/** The Responses format has an item for each call, and Chat Completions wants them in one message. */
function joinAnswers(messages: CaseMessage[]): CaseMessage[] {
  const joined: CaseMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== 'assistant' || message.role !== 'assistant') joined.push(message);
    else {
      last.content = [last.content, message.content].filter(Boolean).join(GAP) || null;
      if (message.tool_calls) last.tool_calls = [...(last.tool_calls ?? []), ...message.tool_calls];
    }
  }
  return joined;
}

function toolsOf({ summary, request, prompt }: WholeRecord) {
  const adapter = ADAPTERS[summary.format];
  const given = adapter
    .read(request, '')
    .tools.filter((tool) => !prompt.ownTools.includes(String(adapter.toolName(tool))));
  const tools: NonNullable<EvalCase['tools']> = [];
  const lost: string[] = [];
  for (const tool of given) {
    const { name, description = '', parameters = tool.parameters } = adapter.definitionOf(tool);
    const { data } = toolDefinitionSchema.safeParse({ name, description, parameters });
    if (data && isCallersTool(tool) && tools.length < MAX_TOOLS) tools.push(data);
    else lost.push(`the tool ${adapter.toolName(tool) ?? 'without a name'}`);
  }
  return { tools, lost };
}

export function caseOf(record: WholeRecord): TurnCase {
  const { summary, prompt, messages, context, untrustedTools } = record;
  const { label: _, revision: __, min_revision: ___, ...select } = prompt.selection;
  const { tools, lost } = toolsOf(record);
  const parts = messages.flatMap((message) => message.parts);
  const lacking = [...new Set([...parts.flatMap((part) => (part.type === 'other' ? part.kind : [])), ...lost])];
  const detail = `A case holds only text and function tools, so it lacks: ${listSome(lacking)}.`;
  const start = summary.said
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, NAME_CHARS)
    .toWellFormed()
    .trim();
  return {
    case: {
      name: start || summary.id,
      select,
      messages: joinAnswers(messages.flatMap((message) => messagesOf(message, [prompt.text, prompt.end]))),
      tools: tools.length > 0 ? tools : undefined,
      context: context && Object.keys(context).length > 0 ? context : undefined,
      untrusted_tools: untrustedTools,
    },
    warnings: lacking.length > 0 ? [{ code: 'case_incomplete', detail }] : [],
  };
}
