import { Play, Square } from 'lucide-react';
import { type FormEvent, useId, useState } from 'react';
import { createPortal } from 'react-dom';
import type { TurnFilter } from '../../schemas/record.ts';
import type { RerunRequestInput } from '../../schemas/rerun.ts';
import { useProject } from '../layers/use-project.ts';
import { useRecording } from '../turns/recording.tsx';
import { Button } from '../ui/button.tsx';
import { NumberField, SelectField, Switch, TextField } from '../ui/fields.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { RerunResults } from './rerun-results.tsx';
import { useRerun } from './use-rerun.ts';

const SUGGESTED_TURNS = 20;
const SUGGESTED_TOKENS = 200_000;

interface Props {
  /** Without a project, the panel asks for one. */
  turns: TurnFilter;
  /** Undefined while it has not been chosen. */
  against?: Pick<RerunRequestInput, 'revision' | 'draft' | 'label' | 'own_label'>;
}

export function RerunPanel({ turns, against }: Props) {
  const form = useId();
  const { projects, project: usual, pick } = useProject();
  const project = turns.project ?? usual;
  const recording = useRecording(project).data;
  const [limit, setLimit] = useState<number | undefined>(SUGGESTED_TURNS);
  const [tokenLimit, setTokenLimit] = useState<number | undefined>(SUGGESTED_TOKENS);
  const [judge, setJudge] = useState(false);
  const [judgeModel, setJudgeModel] = useState('');
  const { rerun, isRunning, start, cancel, error } = useRerun();

  function submit(event: FormEvent) {
    event.stopPropagation();
    const judge_model = (judge && judgeModel.trim()) || undefined;
    start.submit(event, {
      ...against,
      turns: { ...turns, project },
      limit,
      token_limit: tokenLimit,
      judge,
      judge_model,
    });
  }
  return (
    <div className="stack">
      {/* The panel may stand in the release form. With a form of their own, Enter in these fields releases nothing. */}
      {createPortal(<form id={form} onSubmit={submit} />, document.body)}
      <p className="small muted">
        A model answers the newest recorded turns again, which costs tokens. No tool runs: a call is shown, and not
        made. Nothing reaches a user, and closing the dialog cancels the rerun.
      </p>
      <div className="fields roomy">
        {!turns.project && (
          <SelectField
            form={form}
            label="Turns of"
            options={projects.data ?? []}
            value={project ?? ''}
            onChange={pick}
          />
        )}
        <NumberField form={form} label="Number of turns" required min={1} value={limit} onChange={setLimit} />
        <NumberField
          form={form}
          label="Token limit"
          hint="No call starts once it is reached."
          required
          min={1}
          value={tokenLimit}
          onChange={setTokenLimit}
        />
        {judge && (
          <TextField
            form={form}
            label="Judge model"
            placeholder="The default"
            value={judgeModel}
            onChange={setJudgeModel}
          />
        )}
      </div>
      {recording?.days === null && (
        <Notice>{project} is not being recorded, so it may have no turns to rerun. Turn that on under Turns.</Notice>
      )}
      <div className="row between">
        <Switch form={form} label="Ask a judge model which answer it prefers" checked={judge} onChange={setJudge} />
        <div className="row">
          {isRunning && (
            <Button icon={Square} busy={cancel.busy} onClick={() => cancel.run()}>
              Cancel the rerun
            </Button>
          )}
          <Button type="submit" form={form} icon={Play} busy={start.busy} disabled={isRunning || !against || !project}>
            Start the rerun
          </Button>
        </div>
      </div>
      <Failure error={error} />
      {rerun && <RerunResults rerun={rerun} />}
    </div>
  );
}
