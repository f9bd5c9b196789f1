import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Session } from '../../schemas/session.ts';
import { useMe } from '../api/identity.ts';
import { useMay } from '../api/may.ts';
import { useApi } from '../api/queries.ts';
import { personHref } from '../people/address.ts';
import { ConfigBadges } from '../selection/config-badges.tsx';
import { PrefixView, TokenMeter } from '../selection/prefix-view.tsx';
import { describeSelection } from '../selection/selection-fields.tsx';
import { turnsHref } from '../turns/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Facts } from '../ui/facts.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Loaded, Warnings } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Time } from '../ui/time.tsx';
import { type SessionAddress, sessionPath } from './address.ts';
import { Conversation } from './conversation.tsx';
import { RebaseDialog } from './rebase-dialog.tsx';
import { Turns } from './turns.tsx';

const VIEWS = [
  { id: 'turns', label: 'Turns' },
  { id: 'transcript', label: 'Transcript' },
  { id: 'contract', label: 'Contract' },
] as const;

export function SessionDetail({ address }: { address: SessionAddress }) {
  const me = useMe();
  const { owner, id } = address;
  const session = useApi<Session>(sessionPath(address), { owner });
  const [view, setView] = useState<(typeof VIEWS)[number]['id']>(me.role === 'operator' ? 'transcript' : 'turns');
  const [rebasing, setRebasing] = useState(false);
  const may = useMay();
  const mayAct = may.operate || me.owner === owner;
  const { project, tenant, user } = session.data?.selection ?? {};
  const drifted = session.data?.drifted;
  return (
    <Page
      title={id}
      back={{ href: '/sessions', label: 'Sessions' }}
      lead={session.data && describeSelection(session.data.selection)}
      badges={
        session.data &&
        !session.data.stale && <Badge tone={drifted ? 'warn' : 'good'}>{drifted ? 'Drifted' : 'Up to date'}</Badge>
      }
      actions={
        drifted &&
        may.call &&
        (may.changeSessionOf(owner) ? (
          <Button look="primary" icon={RefreshCw} onClick={() => setRebasing(true)}>
            Rebase…
          </Button>
        ) : (
          <Button onClick={() => setRebasing(true)}>Show the changes</Button>
        ))
      }
    >
      <Loaded query={session}>
        {(data) => (
          <>
            <Facts
              facts={{
                Owner: owner,
                ...(project &&
                  user && {
                    Person: may.operate ? <Link href={personHref({ project, tenant, user })}>{user}</Link> : user,
                  }),
                Revision: data.revision,
                Surface: data.surface,
                Refresh: data.refresh,
                Fingerprint: <code title={data.fingerprint}>{data.fingerprint.slice(0, 12)}</code>,
                Opened: <Time at={data.created_at} />,
                ...(project &&
                  may.readTurns && {
                    Records: <Link href={turnsHref({ project, owner, session: id })}>Recorded turns</Link>,
                  }),
              }}
            />
            <Tabs label="Parts of the session" tabs={VIEWS} value={view} onChange={setView} />
            {view === 'turns' && <Turns address={address} selection={data.selection} />}
            {view === 'transcript' && <Conversation address={address} selection={data.selection} mayAct={mayAct} />}
            {view === 'contract' && (
              <Panel title="The frozen prompt">
                <TokenMeter resolution={data} />
                <ConfigBadges resolution={data} />
                <Warnings warnings={data.warnings} />
                <PrefixView resolution={data} />
              </Panel>
            )}
            {rebasing && <RebaseDialog address={address} onClose={() => setRebasing(false)} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
