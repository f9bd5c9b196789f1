import { Link } from 'wouter';
import type { TurnSummary } from '../../schemas/record.ts';
import { useMay } from '../api/may.ts';
import { personHref } from '../people/address.ts';
import { sessionHref } from '../sessions/address.ts';
import { Facts } from '../ui/facts.tsx';
import { count, price, sentenceCase } from '../ui/format.ts';
import { Time } from '../ui/time.tsx';

const milliseconds = (ms: number | null) => (ms === null ? null : `${count(Math.round(ms))} ms`);

export function TurnFacts({ turn }: { turn: TurnSummary }) {
  const { project, tenant, owner, session, user, usage } = turn;
  const { operate } = useMay();
  const tokens = (amount: number) => `${usage?.estimated ? 'About ' : ''}${count(amount)}`;
  return (
    <Facts
      facts={{
        When: <Time at={turn.created_at} />,
        Source: sentenceCase(turn.source),
        Owner: owner,
        Session: session && <Link href={sessionHref({ owner, id: session })}>{session}</Link>,
        Person: user && operate ? <Link href={personHref({ project, tenant, user })}>{user}</Link> : user,
        Revision: turn.revision,
        Provider: turn.provider,
        Model: turn.model,
        'Model call':
          turn.step > 1 ? `Number ${turn.step} of this turn. The figures are this call's alone.` : undefined,
        'Input tokens': usage && tokens(usage.input_tokens),
        'Served from cache': usage && count(usage.cached_tokens),
        'Output tokens': usage && tokens(usage.output_tokens),
        Cost: usage && price(usage.cost),
        'First token after': milliseconds(turn.first_token_ms),
        'Whole answer after': milliseconds(turn.duration_ms),
        'Warning codes': turn.warnings.join(', ') || undefined,
        Expires: <Time at={turn.expires_at} />,
      }}
    />
  );
}
