import { GitCompare } from 'lucide-react';
import { Link } from 'wouter';
import { turnPath } from '../../client/routes.ts';
import type { RecordedTurn } from '../../schemas/record.ts';
import { useApi } from '../api/queries.ts';
import { DiffView } from '../ui/diff-view.tsx';
import { pretty, sentenceCase } from '../ui/format.ts';
import { Panel } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { turnHref } from './address.ts';
import { splitMessages } from './pieces.ts';

/** Where the formats keep the prompt and the messages, which are compared as text and not as JSON. */
const TEXT_FIELDS = [
  'messages',
  'system',
  'input',
  'instructions',
  'contents',
  'systemInstruction',
  'system_instruction',
];

const ASPECTS: Record<string, (turn: RecordedTurn) => string> = {
  Prompt: ({ prompt }) => prompt.text,
  Messages: ({ messages, prompt }) =>
    splitMessages(messages, prompt.text)
      .flatMap(({ role, pieces }) => [
        `${sentenceCase(role)}:`,
        ...pieces.flatMap(({ label, text }) => [label && `[${label}]`, text].filter(Boolean)),
      ])
      .join('\n'),
  'Tools and settings': ({ request }) =>
    pretty(Object.fromEntries(Object.entries(request).filter(([name]) => !TEXT_FIELDS.includes(name)))),
};

export function Difference({ turn }: { turn: RecordedTurn }) {
  const previous = useApi<RecordedTurn>(turn.previous ? turnPath(turn.previous) : undefined);
  if (!turn.previous)
    return (
      <Panel flush>
        <Empty icon={GitCompare} title="No request before this one">
          This is the first of its conversation, or the one before has no record.
        </Empty>
      </Panel>
    );
  return (
    <Panel title="Since the request before" actions={<Link href={turnHref(turn.previous)}>Open that request</Link>}>
      <Loaded query={previous}>
        {(before) =>
          Object.entries(ASPECTS).map(([title, textOf]) => (
            <DiffView key={title} title={title} before={textOf(before)} after={textOf(turn)} />
          ))
        }
      </Loaded>
    </Panel>
  );
}
