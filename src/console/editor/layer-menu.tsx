import { Code, History, Play, Power, Repeat, Trash2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import type { ChangeResult } from '../../schemas/layer.ts';
import { useMay } from '../api/may.ts';
import { change } from '../api/queries.ts';
import type { StoredLayer } from '../layers/drafts.ts';
import { scopeOf } from '../layers/scopes.ts';
import { PinnedNotice } from '../releases/pinned-notice.tsx';
import { RerunDialog } from '../reruns/rerun-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Menu } from '../ui/menu.tsx';
import { NoteDialog } from '../ui/note-dialog.tsx';
import { toast } from '../ui/toast.tsx';
import { selectionOf } from './blocks.ts';
import { SaveEffects } from './save-effects.tsx';
import type { Editing } from './use-draft.ts';

interface Props {
  id: string;
  stored: StoredLayer;
  editing: Editing;
  readOnly: boolean;
  onDiscard(): void;
}

interface StatusProps {
  id: string;
  stored: StoredLayer;
  deletes: boolean;
  onDeleted(): void;
  onClose(): void;
}

const toggleOf = ({ layer }: StoredLayer) => (layer.active ? 'Deactivate' : 'Activate');

function StatusDialog({ id, stored, deletes, onDeleted, onClose }: StatusProps) {
  // The version that the person saw. Reading the layer again must not move the guard, or turn the action round.
  const [seen] = useState(stored);
  const action = deletes ? 'Delete' : toggleOf(seen);
  const draft = { [id]: deletes ? null : { ...seen.layer, active: !seen.layer.active } };
  async function save(note: string) {
    const body = { note, layers: draft, expect: { [id]: seen.revision } };
    const { revision } = await change<ChangeResult>('POST', '/v1/changes', { body, idempotent: true });
    toast(`Saved as revision ${revision}`);
    if (deletes) onDeleted();
  }
  return (
    <NoteDialog wide danger={deletes} title={`${action} ${id}`} submit={action} onSubmit={save} onClose={onClose}>
      <PinnedNotice id={id} owner={seen.layer.project} />
      <SaveEffects draft={draft} />
    </NoteDialog>
  );
}

export function LayerMenu({ id, stored, editing, readOnly, onDiscard }: Props) {
  const [, navigate] = useLocation();
  const may = useMay();
  const [open, setOpen] = useState<'use' | 'rerun' | 'toggle' | 'delete'>();
  const close = () => setOpen(undefined);
  const isStored = stored.revision !== null;
  const { project, tenant } = selectionOf(id, stored.layer);
  const selection = JSON.stringify(selectionOf(id, stored.layer));
  // Deleting a project would reset its type and its trust, which a limited key may not change.
  const mayDelete = may.allProjects || (!stored.layer.type && stored.layer.trusted !== false);
  function leave() {
    editing.discard();
    navigate('/layers');
  }
  return (
    <>
      {/* No selection names a project type. */}
      {isStored && may.read && scopeOf(id) !== 'project-type' && (
        <>
          {may.call && (
            <Button icon={Play} onClick={() => navigate('/playground', { state: JSON.parse(selection) })}>
              Try it
            </Button>
          )}
          <Button icon={Code} onClick={() => setOpen('use')}>
            Use it
          </Button>
        </>
      )}
      <Menu label="More actions">
        <Button look="quiet" icon={History} disabled={!isStored} onClick={() => navigate(`/history/of/${id}`)}>
          History
        </Button>
        {!readOnly && (
          <>
            {may.readTurns && (
              <Button look="quiet" icon={Repeat} onClick={() => setOpen('rerun')}>
                Rerun turns…
              </Button>
            )}
            <Button look="quiet" icon={Undo2} disabled={!editing.isEdited} onClick={onDiscard}>
              Discard edits
            </Button>
            <Button
              look="quiet"
              icon={Power}
              disabled={!isStored || editing.isEdited}
              onClick={() => setOpen('toggle')}
            >
              {toggleOf(stored)}
            </Button>
            {mayDelete && (
              <Button look="quiet" icon={Trash2} disabled={!isStored} onClick={() => setOpen('delete')}>
                Delete
              </Button>
            )}
          </>
        )}
      </Menu>
      {open === 'use' && (
        <Dialog wide title="Use this prompt" onClose={close}>
          <p className="muted">Set FOREWORD_KEY to a caller key. The text in the answer is your system prompt.</p>
          <CodeBlock
            label="With curl"
            text={`curl ${location.origin}/v1/resolve \\\n  -H "Authorization: Bearer $FOREWORD_KEY" \\\n  --json '${selection}'`}
          />
          <CodeBlock
            label="With the client"
            text={`import { createClient } from 'foreword/client';\n\nconst foreword = createClient({ url: '${location.origin}', key: process.env.FOREWORD_KEY });\nconst { text } = await foreword.resolve(${selection});`}
          />
        </Dialog>
      )}
      {open === 'rerun' && <RerunDialog turns={{ project, tenant }} onClose={close} />}
      {(open === 'toggle' || open === 'delete') && (
        <StatusDialog id={id} stored={stored} deletes={open === 'delete'} onDeleted={leave} onClose={close} />
      )}
    </>
  );
}
