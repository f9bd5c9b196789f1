import { useState } from 'react';
import useSWR from 'swr';
import { expecting, labelPath } from '../../client/routes.ts';
import type { SuiteSummary } from '../../schemas/eval.ts';
import type { Label, LabelMove, MovedLabel } from '../../schemas/label.ts';
import { useMay } from '../api/may.ts';
import { change, client, MODEL_TIMEOUT_MS, useAll } from '../api/queries.ts';
import { RerunPanel } from '../reruns/rerun-panel.tsx';
import { SelectField, Switch, TextField } from '../ui/fields.tsx';
import { NameField } from '../ui/name-field.tsx';
import { NoteDialog } from '../ui/note-dialog.tsx';
import { Notice, Warnings } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { Gates, useGates } from './gate-status.tsx';
import { RevisionField } from './revision-field.tsx';
import { describePlace, type Place, Served } from './served.tsx';

function placeOf(held: Label | undefined, revision: number, percent: number): Place {
  const isPartial = held && percent < 100 && revision !== held.revision;
  return isPartial ? { revision: held.revision, rollout: { revision, percent } } : { revision, rollout: null };
}

interface Props {
  label?: Label;
  project?: string;
  newest: number;
  onClose(): void;
}

export function ReleaseDialog({ label, project, newest, onClose }: Props) {
  const may = useMay();
  const [name, setName] = useState(label?.name ?? '');
  // The move is refused if someone else moves the label while this is open.
  const [held] = useState(label);
  const [typed, setTyped] = useState(String(label?.rollout?.revision ?? newest));
  const [share, setShare] = useState(String(label?.rollout?.percent ?? 100));
  const [gate, setGate] = useState(label?.gate ?? '');
  const [checksProjects, setChecksProjects] = useState(true);
  const inherited = held?.inherited_gate;
  const suites = (useAll<SuiteSummary>('/v1/evals', 'evals').data ?? []).filter(
    (suite) => (suite.project ?? project) === project,
  );
  const gateNames = new Set([inherited ?? [], held?.gate ?? [], suites.map((suite) => suite.name), 'seed'].flat());
  const [settledName, revision, percent] = [
    useSettled(name.trim()),
    Number(useSettled(typed)),
    Number(useSettled(share)),
  ];
  const gates = useGates(settledName, project, revision, gate || undefined);
  const below = project ? [] : (gates.data?.filter(({ request }) => request.project) ?? []);
  const changedGate = gate === (held?.gate ?? '') ? undefined : gate || null;
  const headers = expecting(held?.version);
  const after = placeOf(held, revision, percent);
  const trial = { ...after, gate: changedGate, note: 'Check' };
  const { data: outcome } = useSWR(held && ['move', project, held.name, trial], () =>
    client.request<MovedLabel>('PUT', labelPath(name, project), { query: { dry_run: true }, body: trial, headers }),
  );
  const warnings = outcome?.warnings.filter(({ code }) => code !== 'project_gates_unchecked') ?? [];
  const isUnlowerable = held?.pinned && percent < 100 && revision === held.revision;

  async function move(note: string) {
    const run_gates = below.length > 0 && checksProjects;
    const body: LabelMove = { ...placeOf(held, Number(typed), Number(share)), note, gate: changedGate, run_gates };
    const options = { body, headers, timeoutMs: MODEL_TIMEOUT_MS };
    const moved = await change<MovedLabel>('PUT', labelPath(name.trim(), project), options);
    toast(
      [`${moved.name} serves ${describePlace(moved)} of sessions.`, ...moved.warnings.map(({ detail }) => detail)].join(
        ' ',
      ),
    );
  }
  return (
    <NoteDialog
      wide
      title={label ? `Release to ${name}${project ? ` of ${project}` : ''}` : 'New label'}
      submit="Release"
      disabled={isUnlowerable}
      onSubmit={move}
      onClose={onClose}
    >
      <div className="fields">
        {!label && <NameField label="Name" placeholder="staging" value={name} onChange={setName} />}
        <RevisionField label="Revision" value={typed} onChange={setTyped} />
        {held?.pinned && (
          <TextField
            label="Percent of sessions"
            hint={after.rollout && `The others get revision ${held.revision}.`}
            type="number"
            min={0}
            max={100}
            step="any"
            required
            value={share}
            onChange={setShare}
          />
        )}
        <SelectField
          label="Gate"
          hint={inherited && gate && `The store’s gate ${inherited} applies in any case.`}
          options={[...(inherited && !may.allProjects ? [] : [['', 'None'] as const]), ...gateNames]}
          value={gate}
          onChange={setGate}
        />
      </div>
      {isUnlowerable && (
        <Notice tone="warn">
          {name} is pinned at revision {revision}, so the other sessions would get it too. To lower its share, roll back
          first, then release it to {percent}%.
        </Notice>
      )}
      <Warnings warnings={warnings} />
      {(gate || below.length > 0) && <Gates gates={gates} />}
      {below.length > 0 && (
        <Switch
          label="Release only if these projects’ gates pass, and run those that have not run"
          checked={checksProjects}
          onChange={setChecksProjects}
        />
      )}
      <details className="fold">
        <summary>Rerun recorded turns against revision {revision}</summary>
        <RerunPanel
          turns={{ project }}
          against={
            typed
              ? { revision: Number(typed), label: name.trim() || undefined, own_label: Boolean(project) }
              : undefined
          }
        />
      </details>
      {held && <Served label={held} after={after} />}
    </NoteDialog>
  );
}
