import { useEffect, useRef } from 'react';
import { rerunPath } from '../../client/routes.ts';
import type { Rerun, RerunRequestInput } from '../../schemas/rerun.ts';
import { client, useApi, usePolling } from '../api/queries.ts';
import { useAction } from '../ui/use-action.ts';

const cancelRerun = (id: string) => client.request<Rerun>('POST', `${rerunPath(id)}/cancel`);

/** One rerun at a time. No list of reruns leads back to it, so it is cancelled when it leaves the screen. */
export function useRerun() {
  const starting = useRef<Promise<Rerun>>(undefined);
  const start = useAction((body: RerunRequestInput) => {
    starting.current = client.request<Rerun>('POST', '/v1/reruns', { body });
    return starting.current;
  });
  const read = useApi<Rerun>(start.result && rerunPath(start.result.id));
  const rerun = read.data ?? start.result;
  const isRunning = rerun?.status === 'running';
  usePolling(read, isRunning);
  const cancel = useAction(async () => rerun && read.mutate(await cancelRerun(rerun.id)));
  useEffect(() => {
    if (rerun?.status === 'done') starting.current = undefined;
  }, [rerun?.status]);
  useEffect(() => () => void starting.current?.then(({ id }) => cancelRerun(id)).catch(() => {}), []);
  return {
    rerun,
    isRunning,
    start,
    cancel,
    error: start.error ?? (isRunning ? (cancel.error ?? read.error) : undefined),
  };
}
