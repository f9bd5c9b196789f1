import type { ModelMessage } from 'ai';
import { withoutState } from '../../providers/reasoning/origin.ts';
import type { HistoryRow } from '../../storage/conversation/store.ts';
import type { HostedTurn, ToolCall } from '../../storage/conversation/turn.ts';
import type { Conversation, Words } from './conversation.ts';

/** The rows that have not been compacted or left out, up to and including the given turn. */
export const liveHistory = ({ store }: Conversation, { turn, historyFrom = 0 }: HostedTurn) =>
  store.history.between(Math.max(store.get().compactedThrough + 1, historyFrom), turn);

/** What the model is sent. The summary is an exchange of its own, so that no turn block lands in it. */
export function messagesFor(words: Words, summary: string | null, rows: HistoryRow[]): ModelMessage[] {
  const messages = rows.map(({ message }) => message);
  if (summary === null) return messages;
  const recap: ModelMessage = { role: 'user', content: words('summary', { summary }) };
  return [recap, { role: 'assistant', content: words('summary.noted') }, ...messages];
}

/** A message as plain text, with its tool calls and results, and without the model's reasoning. */
export function messageAsText({ role, content }: ModelMessage): string {
  if (typeof content === 'string') return content;
  const lines = (role === 'assistant' ? withoutState(content) : content).flatMap((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'tool-call') return `${part.toolName}(${JSON.stringify(part.input)})`;
    return part.type === 'tool-result' && 'value' in part.output ? `${part.toolName}: ${part.output.value}` : [];
  });
  return lines.join('\n');
}

export const asTranscript = (rows: HistoryRow[]) =>
  rows.map(({ message }) => ({ role: message.role, content: messageAsText(message) }));

export const toolCalls = (rows: HistoryRow[]) =>
  rows
    .flatMap(({ message }) => (message.role === 'assistant' && Array.isArray(message.content) ? message.content : []))
    .filter((part) => part.type === 'tool-call');

export const toolResults = (rows: HistoryRow[]) =>
  rows
    .flatMap(({ message }) => (message.role === 'tool' ? message.content : []))
    .filter((part) => part.type === 'tool-result');

export function mcpToolsCalled(rows: HistoryRow[]): string[] {
  return [...new Set(toolResults(rows.filter(({ kind }) => kind === 'effect')).map(({ toolName }) => toolName))];
}

export const byTurn = (rows: HistoryRow[]) => Map.groupBy(rows, ({ turn }) => turn);

/** Whether a call among these rows reached an MCP server, or may have. */
export const hadEffect = (rows: HistoryRow[]) => rows.some(({ kind }) => kind === 'effect' || kind === 'interrupted');

export interface CallResult {
  text: string;
  isError: boolean;
  kind?: HistoryRow['kind'];
}

export function toolResultRow(turn: number, { id, name }: ToolCall, { text, isError, kind }: CallResult) {
  const output = { type: isError ? ('error-text' as const) : ('text' as const), value: text };
  const content = [{ type: 'tool-result' as const, toolCallId: id, toolName: name, output }];
  return { turn, kind, message: { role: 'tool' as const, content } };
}

/** A summary cannot be edited, so one that covers a removed turn is dropped. The next turn writes a new one. */
export const withoutSummary = ({ forgottenThrough }: { forgottenThrough: number }) => ({
  summary: null,
  compactedThrough: forgottenThrough,
});
