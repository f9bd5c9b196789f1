import type { Client } from '../client/index.ts';
import type { Suite } from '../schemas/eval.ts';
import type { Draft } from '../schemas/layer.ts';
import { planFolder } from './commands/mirror.ts';
import { Failure } from './failure.ts';
import { push } from './mirror/push.ts';
import { isSuite, suiteNameOf } from './mirror/suite-file.ts';
import { count, warn, warnAll } from './terminal.ts';

/** The layers that a push of the folder would save, and its suites by name. It is refused where a push would be. */
export async function readDraft(client: Client, root: string, prune?: boolean) {
  const { files, record, changes } = await planFolder(client, root, prune);
  if (!files.size) throw new Failure('invalid', `${root} holds no layer and no suite. "foreword pull" fills a folder.`);
  warnAll((await push(client, changes, record, { note: 'Draft', dryRun: true })).warnings);
  const changed = changes.filter(({ id }) => !isSuite(id));
  warn(`The draft changes ${count(changed.length, 'layer')}. Nothing is saved.`);
  const layers: Draft = Object.fromEntries(changed.map(({ id, file }) => [id, file?.fields ?? null]));
  const suites = new Map<string, Suite>();
  for (const [id, { suite }] of files) if (suite) suites.set(suiteNameOf(id), suite);
  return { layers, suites };
}
