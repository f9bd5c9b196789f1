import type { EvalCase } from '../../schemas/eval.ts';
import { TextArea } from '../ui/fields.tsx';
import { plural, sentenceCase } from '../ui/format.ts';

export type CaseMessage = NonNullable<EvalCase['messages']>[number];

const UNFOLDED = 6;

interface FieldsProps {
  message: CaseMessage;
  number: number;
  onChange(message: CaseMessage): void;
}

function MessageFields({ message, number, onChange }: FieldsProps) {
  const calls = (message.role === 'assistant' && message.tool_calls) || [];
  function editCall(at: number, text: string) {
    const tool_calls = calls.map((call, index) =>
      index === at ? { ...call, function: { ...call.function, arguments: text } } : call,
    );
    onChange({ role: 'assistant', content: message.content, tool_calls });
  }
  return (
    <>
      {typeof message.content === 'string' && (
        <TextArea
          label={`${number}. ${sentenceCase(message.role)}`}
          dir="auto"
          rows={2}
          value={message.content}
          onChange={(content) => onChange({ ...message, content })}
        />
      )}
      {calls.map(({ function: tool }, at) => (
        <TextArea
          key={at}
          label={`${number}. Arguments of ${tool.name}`}
          className="input mono"
          rows={2}
          value={tool.arguments}
          onChange={(text) => editCall(at, text)}
        />
      ))}
    </>
  );
}

/** A field for every text in a case's messages. */
export function CaseMessages({ messages, onChange }: { messages: CaseMessage[]; onChange(all: CaseMessage[]): void }) {
  const fields = messages.map((message, at) => (
    <MessageFields key={at} message={message} number={at + 1} onChange={(to) => onChange(messages.with(at, to))} />
  ));
  const earlier = fields.slice(0, -UNFOLDED);
  return (
    <>
      {earlier.length > 0 && (
        <details className="fold">
          <summary>The case also keeps {plural(earlier.length, 'earlier message')}</summary>
          <div className="stack">{earlier}</div>
        </details>
      )}
      {fields.slice(-UNFOLDED)}
    </>
  );
}
