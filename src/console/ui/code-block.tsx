import { Check, CircleAlert, Copy } from 'lucide-react';
import { IconButton } from './button.tsx';
import { LongText } from './long-text.tsx';
import { useAction } from './use-action.ts';

export function CopyButton({ label, text }: { label: string; text: string }) {
  const copy = useAction(async () => navigator.clipboard.writeText(text).then(() => text));
  if (copy.error)
    return <IconButton compact label="The browser refused to copy" icon={CircleAlert} onClick={() => copy.run()} />;
  return <IconButton compact label={label} icon={copy.result === text ? Check : Copy} onClick={() => copy.run()} />;
}

export function CodeBlock({ label, text }: { label: string; text: string }) {
  return (
    <figure className="stack close">
      <figcaption className="row between small muted">
        {label}
        <CopyButton label={`Copy: ${label}`} text={text} />
      </figcaption>
      <pre className="well" tabIndex={0}>
        <LongText text={text} />
      </pre>
    </figure>
  );
}
