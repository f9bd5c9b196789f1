import { Download, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { personPath } from '../../client/routes.ts';
import type { HeldSession, Person } from '../../schemas/person.ts';
import { change, client, MODEL_TIMEOUT_MS, usePages } from '../api/queries.ts';
import { sessionHref } from '../sessions/address.ts';
import { turnsHref } from '../turns/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { TextArea, TextField } from '../ui/fields.tsx';
import { pretty } from '../ui/format.ts';
import { Page, Panel } from '../ui/page.tsx';
import { Failure, Loaded } from '../ui/states.tsx';
import { type Column, ShowMore, Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-action.ts';
import type { PersonAddress } from './address.ts';
import { Memories } from './memories.tsx';

const SESSIONS: Column<HeldSession>[] = [
  { head: 'Session', cell: (session) => <Link href={sessionHref(session)}>{session.id}</Link> },
  { head: 'As', cell: ({ user }) => user },
  {
    head: 'Surface',
    cell: ({ surface, group }) => (
      <>
        {surface} {group && <Badge>Group</Badge>}
      </>
    ),
  },
  { head: 'Opened', cell: ({ created_at }) => <Time at={created_at} />, figure: true },
];

interface DialogProps {
  person: Person;
  onClose(): void;
}

const requestOf = ({ project, user, tenant }: Person) =>
  [personPath(project, user), { tenant: tenant ?? undefined }] as const;

function AliasDialog({ person, onClose }: DialogProps) {
  const [path, query] = requestOf(person);
  const [text, setText] = useState(person.aliases.join('\n'));
  const aliases = text.split('\n').flatMap((line) => line.trim() || []);
  return (
    <FormDialog
      title={`Aliases of ${person.user}`}
      submit="Save"
      onSubmit={() => change('PUT', path, { query, body: { aliases } })}
      onClose={onClose}
    >
      <TextArea
        label="Aliases"
        hint="One on each line, such as telegram:55. Whoever holds an alias acts as this person, and reads their memory."
        rows={4}
        value={text}
        onChange={setText}
      />
    </FormDialog>
  );
}

function EraseDialog({ person, onClose }: DialogProps) {
  const [path, query] = requestOf(person);
  const [typed, setTyped] = useState('');
  const erase = () =>
    change('DELETE', path, { query, timeoutMs: MODEL_TIMEOUT_MS }).then(() => toast(`Erased ${person.user}`));
  return (
    <FormDialog
      danger
      title={`Erase ${person.user}?`}
      submit="Erase"
      unsaved={false}
      disabled={typed.trim() !== person.user}
      onSubmit={erase}
      onClose={onClose}
    >
      <p>
        Their sessions, recorded turns, memory, chat layers and words in groups go for good, under every alias. Eval
        cases that were made from their turns stay.
      </p>
      <TextField label="Type their id to confirm" value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

async function download(person: Person): Promise<void> {
  const [path, query] = requestOf(person);
  const held = await client.request('GET', `${path}/export`, { query, timeoutMs: MODEL_TIMEOUT_MS });
  const href = URL.createObjectURL(new Blob([pretty(held)], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `${person.user}.json` }).click();
  URL.revokeObjectURL(href);
}

export function PersonDetail({ address }: { address: PersonAddress }) {
  const { project, tenant, user } = address;
  const sessions = usePages<HeldSession, Person>(personPath(project, user), 'sessions', { tenant });
  const person = sessions.first;
  const [open, setOpen] = useState<'aliases' | 'erase'>();
  const close = () => setOpen(undefined);
  const exporting = useAction(download);
  const actions = person && (
    <>
      <Button icon={Pencil} onClick={() => setOpen('aliases')}>
        Aliases…
      </Button>
      <Button icon={Download} busy={exporting.busy} onClick={() => exporting.run(person)}>
        Export
      </Button>
      <Button look="danger" icon={Trash2} onClick={() => setOpen('erase')}>
        Erase…
      </Button>
    </>
  );
  return (
    <Page title={person?.user ?? user} back={{ href: '/people', label: 'People' }} actions={actions}>
      <Failure error={exporting.error} />
      <Loaded query={sessions}>
        {(rows) => (
          <>
            <Facts
              facts={{
                Project: project,
                Tenant: person?.tenant ?? 'None',
                Aliases: person?.aliases.join(', ') || 'None',
                Named: person?.named ? 'Yes' : 'No',
                Records: <Link href={turnsHref({ project, tenant, user })}>Recorded turns</Link>,
              }}
            />
            <Memories address={address} />
            <Panel flush title="Sessions">
              {rows.length ? (
                <Table label="Their sessions" columns={SESSIONS} rows={rows} />
              ) : (
                <p className="padded muted">There are none.</p>
              )}
              <ShowMore pages={sessions} />
            </Panel>
          </>
        )}
      </Loaded>
      {person && open === 'aliases' && <AliasDialog person={person} onClose={close} />}
      {person && open === 'erase' && <EraseDialog person={person} onClose={close} />}
    </Page>
  );
}
