import { jsonSchema, type ModelMessage } from 'ai';
import { ForewordError } from '../../core/errors.ts';
import type { Selection } from '../../core/types.ts';
import { ANTHROPIC_VERSION } from '../../providers/upstream/providers.ts';
import type { EvalCase } from '../../schemas/eval.ts';
import { turnSchema } from '../../schemas/turn.ts';
import type { Principal } from '../access/permissions.ts';
import { type Completion, generateCompletion } from '../models/complete.ts';
import type { ResolvedChain } from '../resolve/chain.ts';
import { parse } from '../runtime/parse.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { assembleTurn } from '../turns/without-session.ts';
import { replacePrefix } from './replace-prefix.ts';

const MAX_OUTPUT_TOKENS = 8192;

/** How an ablation or a rerun changes a request. */
export interface Variant {
  /** What the turn block's clock shows. It stands still, so that requests differ by their prefix alone. */
  now: number;
  /** Sent in place of the prefix. */
  prefix?: string;
}

function inputOf(json: string): unknown {
  try {
    return JSON.parse(json || '{}');
  } catch {
    throw new ForewordError('invalid_request', "messages: a tool call's arguments are not JSON. Correct the case.");
  }
}

function toModelMessages({ messages = [] }: Pick<EvalCase, 'messages'>): ModelMessage[] {
  const names = new Map<string, string>();
  return messages.map((message): ModelMessage => {
    if (message.role === 'user' || message.role === 'system') return message;
    if (message.role === 'tool') {
      const { tool_call_id: toolCallId, content: value } = message;
      const toolName = names.get(toolCallId) ?? message.name ?? '';
      return {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }],
      };
    }
    const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => {
      names.set(id, name);
      return { type: 'tool-call' as const, toolCallId: id, toolName: name, input: inputOf(json) };
    });
    return {
      role: 'assistant',
      content: [...(message.content ? [{ type: 'text' as const, text: message.content }] : []), ...calls],
    };
  });
}

/** One step of the model on a case, assembled as any turn is. No tool is run. */
export function askModel(
  runtime: Runtime,
  principal: Principal,
  selection: Selection & { model: string },
  chain: ResolvedChain,
  item: Omit<EvalCase, 'assert'>,
  variant?: Variant,
): Promise<Completion> {
  const assembling = variant ? { ...runtime, now: () => variant.now } : runtime;
  const { context, untrusted_tools } = item;
  const tools = (item.tools ?? []).map(({ name, description, parameters }) => [
    name,
    { description, inputSchema: jsonSchema(parameters) },
  ]);
  // The usage has no revision, so that testing a candidate does not skew its comparison with the one in use.
  return generateCompletion(runtime, {
    model: selection.model,
    payer: principal,
    project: selection.project,
    tenant: selection.tenant,
    prompt: {
      messages: toModelMessages(item),
      tools: Object.fromEntries(tools),
      maxOutputTokens: selection.max_output_tokens ?? MAX_OUTPUT_TOKENS,
    },
    async assemble(request, target) {
      const { format, id } = target;
      const turn = parse(turnSchema, { format, request, context, untrusted_tools });
      const assembled = await assembleTurn(assembling, selection, turn, {
        systemMessages: 'append',
        model: id,
        target,
        apiVersion: ANTHROPIC_VERSION,
        principal,
        chain,
      });
      const sent =
        variant?.prefix === undefined
          ? assembled.request
          : replacePrefix(format, assembled.request, assembled.prefix, variant.prefix);
      if (!sent) throw new Error('The prefix is not where its format puts it.');
      return { ...assembled, request: sent, tokens: assembled.report.tokens };
    },
  });
}
