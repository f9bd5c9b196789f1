// Cuts a recorded message into the pieces that are shown apart.
import type { RecordedMessage } from '../../schemas/record.ts';
import { pretty } from '../ui/format.ts';

export interface Piece {
  kind: 'words' | 'prompt' | 'block' | 'reasoning' | 'call' | 'result' | 'other';
  label?: string;
  text: string;
}

const TURN_BLOCK = /^<turn-context>\n.*?\n<\/turn-context>/s;

function wordsOf(text: string): Piece[] {
  const block = TURN_BLOCK.exec(text)?.[0] ?? '';
  const pieces: Piece[] = [
    { kind: 'block', label: 'Turn block', text: block },
    { kind: 'words', text: text.slice(block.length).replace(/^\n+/, '').trimEnd() },
  ];
  return pieces.filter((piece) => piece.text);
}

/** A model that takes no system text has the prompt in a user's message. */
function textPieces(text: string, prompt: string): Piece[] {
  const at = prompt ? text.indexOf(prompt) : -1;
  if (at < 0) return wordsOf(text);
  const rest = text.slice(at + prompt.length).replace(/^\n+/, '');
  return [
    ...wordsOf(text.slice(0, at)),
    { kind: 'prompt', label: 'The prompt stands here', text: '' },
    ...wordsOf(rest),
  ];
}

export const callPiece = (call: { name: string; arguments?: unknown }): Piece => ({
  kind: 'call',
  label: `Calls ${call.name}`,
  text: typeof call.arguments === 'string' ? call.arguments : pretty(call.arguments ?? {}),
});

export const resultPiece = (tool: string, text: string): Piece => ({
  kind: 'result',
  label: `Result of ${tool}`,
  text,
});

/** Each message's pieces. The prompt's own text is left out, and a result is named after its call. */
export function splitMessages(messages: RecordedMessage[], prompt = '') {
  const tools = new Map<string, string>();
  return messages.map(({ role, parts }) => ({
    role,
    pieces: parts.flatMap((part): Piece | Piece[] => {
      switch (part.type) {
        case 'text':
          return role === 'assistant' ? { kind: 'words', text: part.content } : textPieces(part.content, prompt);
        case 'reasoning':
          return { kind: 'reasoning', label: 'Reasoning', text: part.content };
        case 'tool_call':
          tools.set(part.id, part.name);
          return callPiece(part);
        case 'tool_call_response':
          return resultPiece(tools.get(part.id) ?? part.id, part.response);
        default:
          return { kind: 'other', label: `Not text: ${part.kind}`, text: '' };
      }
    }),
  }));
}
