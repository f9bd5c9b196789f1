import { useState } from 'react';
import { expecting, turnPath } from '../../client/routes.ts';
import type { Assertion, SuiteSummary } from '../../schemas/eval.ts';
import type { TurnSummary } from '../../schemas/record.ts';
import type { TurnCase } from '../../schemas/rerun.ts';
import { useMay } from '../api/may.ts';
import { hasCode, useAll, useApi } from '../api/queries.ts';
import { addCase } from '../evals/runs.ts';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { SelectField, TextArea, TextField } from '../ui/fields.tsx';
import { pretty } from '../ui/format.ts';
import { jsonFault } from '../ui/json-fault.ts';
import { NameField } from '../ui/name-field.tsx';
import { Loaded, Notice, Warnings } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { CaseMessages } from './case-messages.tsx';

const TITLE = 'Add to suite';
const NEW_SUITE = '';

const CHECKS = {
  rubric: { label: 'A judge model agrees that…', value: 'What a good answer does' },
  contains: { label: 'The answer contains', value: 'Text' },
  'not-contains': { label: 'The answer does not contain', value: 'Text' },
  pattern: { label: 'The answer matches', value: 'Pattern, in RE2’s syntax' },
  'tool-called': { label: 'The model calls', value: 'Tool, or empty for any', isOptional: true },
  'tool-not-called': { label: 'The model does not call', value: 'Tool, or empty for any', isOptional: true },
  'valid-card': { label: 'The answer has a valid card', value: 'Shape, or empty for any', isOptional: true },
  'prompt-contains': { label: 'The prompt contains', value: 'Text' },
  'prompt-not-contains': { label: 'The prompt does not contain', value: 'Text' },
} satisfies Partial<Record<Assertion['type'], object>>;

interface FormProps {
  project: string;
  given: TurnCase;
  suites: SuiteSummary[];
  onClose(): void;
}

function CaseForm({ project, given, suites, onClose }: FormProps) {
  const { name: givenName, messages: givenMessages = [], ...givenRest } = given.case;
  const ownSuite = suites.find((suite) => suite.name === project);
  const [picked, setPicked] = useState(ownSuite?.name ?? NEW_SUITE);
  const [newName, setNewName] = useState(ownSuite ? '' : project);
  const [name, setName] = useState(givenName);
  const [messages, setMessages] = useState(givenMessages);
  const [rest, setRest] = useState(pretty(givenRest));
  const [type, setType] = useState<keyof typeof CHECKS>('rubric');
  const [expected, setExpected] = useState('');
  const stored = suites.find((suite) => suite.name === picked);

  async function add() {
    const fault = jsonFault(rest);
    if (fault) throw new Error(fault);
    const suite = stored?.name ?? newName.trim();
    const item = { ...JSON.parse(rest), name: name.trim(), messages, assert: [{ type, value: expected || undefined }] };
    try {
      await addCase(suite, item, expecting(stored?.digest));
    } catch (error) {
      if (!hasCode(error, 'edit_conflict')) throw error;
      throw new Error(
        stored
          ? `Someone has just changed ${suite}. Press Add again to put the case in their version.`
          : `There is a suite named ${suite} already. Choose it, or give another name.`,
      );
    }
    toast(`Added to the suite ${suite}`);
  }
  return (
    <FormDialog wide title={TITLE} submit="Add" onSubmit={add} onClose={onClose}>
      <Notice tone="warn">
        The case outlives the record. It is not erased with the session or the user, nor when the record’s days are up,
        and whoever reads the suite can read it. Take out anything personal first.
      </Notice>
      <Warnings warnings={given.warnings} />
      <div className="fields roomy">
        <SelectField
          label="Suite"
          options={[...suites.map((suite) => suite.name), [NEW_SUITE, 'A new suite']]}
          value={stored?.name ?? NEW_SUITE}
          onChange={setPicked}
        />
        {!stored && <NameField label="Name of the new suite" value={newName} onChange={setNewName} />}
      </div>
      <TextField
        label="Name of the case"
        hint="No other case in the suite may have it."
        required
        maxLength={200}
        value={name}
        onChange={setName}
      />
      <div className="columns">
        <SelectField
          label="Passes if"
          options={Object.entries(CHECKS).map(([id, { label }]) => [id, label] as const)}
          value={type}
          onChange={(id) => setType(id as typeof type)}
        />
        <TextArea
          label={CHECKS[type].value}
          required={!('isOptional' in CHECKS[type])}
          rows={2}
          value={expected}
          onChange={setExpected}
        />
      </div>
      <CaseMessages messages={messages} onChange={setMessages} />
      <TextArea
        label="Selection, context and tools, as JSON"
        hint="Variables and context may be personal too."
        className="input mono"
        rows={6}
        spellCheck={false}
        value={rest}
        onChange={setRest}
      />
    </FormDialog>
  );
}

export function CaseDialog({ turn: { id, project }, onClose }: { turn: TurnSummary; onClose(): void }) {
  const may = useMay();
  const given = useApi<TurnCase>(`${turnPath(id)}/case`);
  const all = useAll<SuiteSummary>('/v1/evals', 'evals');
  const suites = all.data?.filter((suite) => may.editIn(suite.project) && (suite.project ?? project) === project);
  if (given.data && suites) return <CaseForm project={project} given={given.data} suites={suites} onClose={onClose} />;
  return (
    <Dialog wide title={TITLE} onClose={onClose}>
      <Loaded<unknown> query={given.data ? all : given}>{() => null}</Loaded>
    </Dialog>
  );
}
