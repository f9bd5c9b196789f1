import { useState } from 'react';
import type { TurnFilter } from '../../schemas/record.ts';
import { fieldsOf } from '../editor/blocks.ts';
import { draftedIds, readDraft } from '../layers/drafts.ts';
import { RevisionField, useNewestRevision } from '../releases/revision-field.tsx';
import { Badge } from '../ui/badge.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { SelectField } from '../ui/fields.tsx';
import { RerunPanel } from './rerun-panel.tsx';

function unsavedLayers() {
  return draftedIds().flatMap((id) => {
    const draft = readDraft(id);
    return draft ? [[id, fieldsOf(draft.layer, draft.base.layer)] as const] : [];
  });
}

/** Reruns turns against a revision, or against this tab's unsaved edits on top of the newest one. */
export function RerunDialog({ turns, onClose }: { turns: TurnFilter; onClose(): void }) {
  const [unsaved] = useState(unsavedLayers);
  const [target, setTarget] = useState(unsaved.length > 0 ? 'draft' : 'revision');
  const newest = useNewestRevision();
  const [typed, setTyped] = useState<string>();
  const revision = typed ?? String(newest ?? '');
  const stored = revision ? { revision: Number(revision) } : undefined;
  const filters = Object.entries(turns).filter(([, value]) => value !== undefined);
  return (
    <Dialog wide title="Rerun turns" unsaved={false} onClose={onClose}>
      {filters.length > 0 && (
        <div className="row small muted wrap-badges">
          Turns with
          {filters.map(([name, value]) => (
            <Badge key={name}>{`${name}: ${value}`}</Badge>
          ))}
        </div>
      )}
      <div className="fields roomy">
        <SelectField
          label="Against"
          hint={
            unsaved.length > 0
              ? target === 'draft' && `Of ${unsaved.map(([id]) => id).join(', ')}, on top of the newest revision.`
              : 'To try a draft, edit a layer and come back without saving.'
          }
          options={[
            ['revision', 'A revision'],
            ...(unsaved.length > 0 ? [['draft', 'My unsaved edits'] as const] : []),
          ]}
          value={target}
          onChange={setTarget}
        />
        {target === 'revision' && <RevisionField label="Revision" value={revision} onChange={setTyped} />}
      </div>
      <RerunPanel turns={turns} against={target === 'draft' ? { draft: Object.fromEntries(unsaved) } : stored} />
    </Dialog>
  );
}
