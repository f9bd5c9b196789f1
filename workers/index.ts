import { app } from '../src/http/app.ts';
import { createRuntime, type Env } from './runtime.ts';

export { EvalRun } from './eval-run.ts';
export { Indexer } from './indexer.ts';
export { Meter } from './meter.ts';
export { Person } from './person.ts';
export { RecordIndex, RecordShard } from './records.ts';
export { Session } from './session.ts';

export default {
  fetch: (request, env, context) => app.fetch(request, (notes) => createRuntime(env, context, notes), context),
  async scheduled(_controller, env, context) {
    const { runNightly } = await import('../src/services/evals/nightly.ts');
    const { discardAbandoned } = await import('../src/services/backup/backup.ts');
    const runtime = createRuntime(env, context);
    await Promise.all([runNightly(runtime), discardAbandoned(runtime)]);
  },
} satisfies ExportedHandler<Env>;
