import { FlaskConical } from 'lucide-react';
import { Link } from 'wouter';
import type { Selection } from '../../client/index.ts';
import type { EvalCaseInput } from '../../schemas/eval.ts';
import { useMay } from '../api/may.ts';
import { Button } from '../ui/button.tsx';
import { Failure } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { addCase, suiteHref } from './runs.ts';

/** Adds a case to the suite that is named after the selection's project. */
export function CaseButton({
  label,
  selection,
  build,
}: {
  label: string;
  selection: Selection;
  build(): EvalCaseInput;
}) {
  // A run chooses the revision.
  const { user: _user, label: _label, revision: _revision, min_revision: _least, ...select } = selection;
  const suite = selection.project ?? 'playground';
  const add = useAction(() => addCase(suite, { ...build(), select }));
  if (!useMay().editIn(selection.project)) return null;
  if (add.result)
    return (
      <Link className="small" href={suiteHref(suite)}>
        Added to the suite {suite}
      </Link>
    );
  return (
    <>
      <Button compact look="quiet" icon={FlaskConical} busy={add.busy} onClick={() => add.run()}>
        {label}
      </Button>
      <Failure error={add.error} />
    </>
  );
}
