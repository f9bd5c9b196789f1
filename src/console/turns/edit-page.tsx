import { useState } from 'react';
import type { RevisionSummary } from '../../schemas/revision.ts';
import { useApi } from '../api/queries.ts';
import { RestoreDialog, type Restoring } from '../history/restore-dialog.tsx';
import { RevisionDetail } from '../history/revision-detail.tsx';
import { useNewestRevision } from '../releases/revision-field.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { turnHref } from './address.ts';

/** The revision that wrote a part of a turn's prompt. */
export function EditPage({ turn, revision }: { turn: string; revision: number }) {
  const summary = useApi<RevisionSummary>(`/v1/revisions/${revision}`, { limit: 1 });
  const newest = useNewestRevision();
  const [restoring, setRestoring] = useState<Restoring>();
  const close = () => setRestoring(undefined);
  return (
    <Page
      title="The edit behind this text"
      back={{ href: turnHref(turn), label: 'Turn' }}
      lead="This revision saved the version of the layer that the model read."
    >
      <Loaded query={summary}>
        {(data) => <RevisionDetail summary={data} isNewest={revision === newest} onRestore={setRestoring} />}
      </Loaded>
      {restoring && <RestoreDialog restoring={restoring} onRestored={close} onClose={close} />}
    </Page>
  );
}
