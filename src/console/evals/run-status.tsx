import { Play, Square } from 'lucide-react';
import type { ComponentProps } from 'react';
import type { RunSummary } from '../../schemas/eval.ts';
import { useMay } from '../api/may.ts';
import { Badge } from '../ui/badge.tsx';
import { Bar } from '../ui/bar.tsx';
import { Button } from '../ui/button.tsx';
import { count, plural } from '../ui/format.ts';
import { Failure } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { cancelRun, isRunning } from './runs.ts';

export function RunVerdict({ run: { status, passed, cancelled, static_only } }: { run: RunSummary }) {
  if (status === 'running') return <Badge tone="accent">Running</Badge>;
  if (cancelled) return <Badge>Cancelled</Badge>;
  if (!passed) return <Badge tone="bad">Failed</Badge>;
  return <Badge tone="good">{static_only ? 'Static checks passed' : 'Passed'}</Badge>;
}

interface ProgressProps {
  /** A rerun checks nothing, so it has no `failed`. */
  run: Pick<RunSummary, 'total' | 'done' | 'errors' | 'tokens'> & { failed?: number };
  noun?: string;
}

export function RunProgress({ run, noun = 'case' }: ProgressProps) {
  const { total, done, failed = 0, errors, tokens } = run;
  const failures = run.failed === undefined ? '' : `${count(failed)} failed, `;
  const label = `${count(done)} of ${plural(total, noun)} done, ${failures}${count(errors)} could not run`;
  const slices = [
    { tone: 'good', label: 'No failure', value: done - failed - errors },
    { tone: 'bad', label: 'Failed', value: failed },
    { tone: 'warn', label: 'Could not run', value: errors },
  ];
  return (
    <>
      <Bar label={label} slices={slices} whole={total} />
      <p className="small muted">
        {label}
        {tokens > 0 && `, ${plural(tokens, 'token')} spent`}
      </p>
    </>
  );
}

/** Starts a run, or cancels the one that is under way. */
export function RunButton({
  run,
  onRun,
  children,
  ...button
}: { run?: RunSummary; onRun(): Promise<unknown> } & Pick<
  ComponentProps<typeof Button>,
  'compact' | 'aria-label' | 'children'
>) {
  const action = useAction(() => (run && isRunning(run) ? cancelRun(run) : onRun()));
  if (!useMay().edit) return null;
  const control = isRunning(run) ? (
    <Button compact={button.compact} icon={Square} busy={action.busy} onClick={() => action.run()}>
      Cancel the run
    </Button>
  ) : (
    <Button {...button} icon={Play} busy={action.busy} onClick={() => action.run()}>
      {children}
    </Button>
  );
  return (
    <>
      {control}
      <Failure error={action.error} />
    </>
  );
}
