// A request's or reply's messages in one shape for every format: that of OpenTelemetry's GenAI conventions.
import { splitBlock } from './turn/tags.ts';

export type Part =
  | { type: 'text' | 'reasoning'; content: string }
  | { type: 'tool_call'; id: string; name: string; arguments: unknown }
  | { type: 'tool_call_response'; id: string; response: string }
  /** An image, a file or anything else that is not text. `kind` is its name in the provider's format. */
  | { type: 'other'; kind: string };

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  parts: Part[];
}

/** What messages say in words, without any turn block. */
export const wordsOf = (messages: Message[]): string =>
  messages
    .flatMap(({ parts }) => parts)
    .flatMap((part) => (part.type === 'text' && (splitBlock(part.content)?.rest ?? part.content)) || [])
    .join('\n\n');

/** The last turn of a request: the user's messages that opened it, and the tool steps since. */
export function lastTurn(messages: Message[]): { opening: Message[]; steps: Message[] } {
  const end = messages.findLastIndex(({ role }) => role === 'user') + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== 'user') + 1;
  return { opening: messages.slice(start, end), steps: messages.slice(end) };
}

/** Each call in `made`, with its result if one of the messages after it, or of `later`, has it. */
export function toolCallsIn(made: Message[], later: Message[] = []) {
  const calls: { id: string; name: string; arguments: unknown; result: string | null }[] = [];
  const open = new Map<string, typeof calls>();
  for (const [at, { parts }] of [...made, ...later].entries()) {
    for (const part of parts) {
      if (part.type === 'tool_call' && at < made.length) {
        const call = { id: part.id, name: part.name, arguments: part.arguments, result: null };
        calls.push(call);
        // Gemini's calls may have no id but their name, so several can share one.
        const waiting = open.get(part.id) ?? [];
        waiting.push(call);
        open.set(part.id, waiting);
      }
      const answered = part.type === 'tool_call_response' && open.get(part.id)?.shift();
      if (answered) answered.result = part.response;
    }
  }
  return calls;
}
