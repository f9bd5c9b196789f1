import { useState } from 'react';
import { recordingPath } from '../../client/routes.ts';
import type { RecordingState } from '../../schemas/record.ts';
import { useMay } from '../api/may.ts';
import { change, MODEL_TIMEOUT_MS, useApi } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { NumberField, Switch } from '../ui/fields.tsx';
import { percent, plural } from '../ui/format.ts';
import { Failure, Notice } from '../ui/states.tsx';

const SUGGESTED_DAYS = 30;

export const useRecording = (project: string | undefined) => useApi<RecordingState>(project && recordingPath(project));

interface DialogProps {
  project: string;
  state: RecordingState;
  onClose(): void;
}

function RecordDialog({ project, state, onClose }: DialogProps) {
  const [days, setDays] = useState<number | undefined>(state.days ?? SUGGESTED_DAYS);
  const [share, setShare] = useState<number | undefined>(state.days ? Number((state.sample * 100).toFixed(6)) : 100);
  const body = { days, sample: (share ?? 100) / 100, shards: state.shards };
  return (
    <FormDialog
      title={`Record the turns of ${project}`}
      submit={state.days ? 'Save' : 'Start recording'}
      onSubmit={() => change('PUT', recordingPath(project), { body, timeoutMs: MODEL_TIMEOUT_MS })}
      onClose={onClose}
    >
      <Notice tone="warn">
        A record keeps people’s words, the model’s answer, recalled memories and tool results. Admins, editors and
        operators can read it.
      </Notice>
      <NumberField
        label="Days to keep a record"
        hint="This applies to the records that are kept already, too."
        required
        min={1}
        value={days}
        onChange={setDays}
      />
      <NumberField label="Percent of turns" required min={0} max={100} step="any" value={share} onChange={setShare} />
    </FormDialog>
  );
}

function StopDialog({ project, state, onClose }: DialogProps) {
  // Once recording is off, erasing is all that is left to do.
  const [isOff] = useState(!state.days);
  const [erase, setErase] = useState(isOff);
  return (
    <FormDialog
      danger={erase}
      title={isOff ? `Erase the records of ${project}?` : `Stop recording ${project}?`}
      submit={isOff ? 'Erase' : erase ? 'Stop and erase' : 'Stop recording'}
      onSubmit={() => change('DELETE', recordingPath(project), { query: { erase }, timeoutMs: MODEL_TIMEOUT_MS })}
      onClose={onClose}
    >
      {!isOff && <Switch label="Also erase the records that are kept" checked={erase} onChange={setErase} />}
      <p>
        {erase
          ? 'Every record of this project goes for good. Cases that were made from them stay in their suites.'
          : 'The records that are kept stay until their days are up.'}
      </p>
    </FormDialog>
  );
}

/** Whether a project is recorded, with the buttons that change it. */
export function RecordingStatus({ project }: { project: string }) {
  const { data: state, error } = useRecording(project);
  const mayEdit = useMay().editIn(project);
  const [open, setOpen] = useState<'record' | 'stop'>();
  if (!state) return <Failure error={error} />;
  const dialog = { project, state, onClose: () => setOpen(undefined) };
  return (
    <div className="row">
      <Badge tone={state.days ? 'good' : 'plain'}>{state.days ? 'Recording' : 'Not recording'}</Badge>
      {state.days && (
        <span className="small muted">
          {percent(state.sample)} of turns, kept for {plural(state.days, 'day')}
        </span>
      )}
      {mayEdit && (
        <>
          <Button look={state.days ? undefined : 'primary'} onClick={() => setOpen('record')}>
            {state.days ? 'Change…' : 'Record…'}
          </Button>
          <Button onClick={() => setOpen('stop')}>{state.days ? 'Stop…' : 'Erase…'}</Button>
        </>
      )}
      {open === 'record' && <RecordDialog {...dialog} />}
      {open === 'stop' && <StopDialog {...dialog} />}
    </div>
  );
}
