import { type AuditRow, insertAudit } from '../../storage/audit.ts';
import { commit } from '../../storage/commit.ts';
import { withDatabase } from '../../storage/database.ts';
import { blankVersions, deleteChatNotes, selectChatHistory } from '../../storage/person/chats.ts';
import { allAt, NEWEST, selectRefs } from '../../storage/versions.ts';
import { noteSave } from '../resolve/known-head.ts';
import type { Runtime } from '../runtime/runtime.ts';

const NOTE = "Erased with a person's data.";
const VERSIONS_PER_READ = 20;

const layerIds = (chats: string[]) => chats.map((chat) => `chat/${chat}`);

/**
 * Deletes these chats' layers, then empties their history and writes the audit entry in one batch. The deletion is a
 * revision like any other, so every isolate stops serving its copy of the text within five seconds.
 */
export function eraseChats(runtime: Runtime, project: string, chats: string[], audit?: AuditRow): Promise<void> {
  const ids = layerIds(chats);
  return withDatabase(runtime.d1, async (db) => {
    const refs = await selectRefs(db, allAt(ids, NEWEST));
    const living = refs.filter((ref) => ref.digest && (ref.project ?? project) === project);
    if (living.length > 0) {
      const versions = living.map(({ id }) => ({ id, urgent: false, body: null }));
      noteSave(await commit(db, { note: NOTE, author: 'foreword', at: runtime.now(), versions, checked: [] }));
    }
    const entries = audit ? [insertAudit(db, audit)] : [];
    await db.batch([...blankVersions(db, ids, project, NOTE), ...deleteChatNotes(db, chats), ...entries]);
  });
}

/** Every version of these chats' layers that `eraseChats` would empty. */
export async function* chatVersions({ d1 }: Runtime, project: string, chats: string[]) {
  const saved = await withDatabase(d1, (db) => selectRefs(db, allAt(layerIds(chats), NEWEST)));
  for (const { id } of saved) {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const from: number = after;
      const rows = await withDatabase(d1, (db) => selectChatHistory(db, id, project, from, VERSIONS_PER_READ));
      for (const { createdAt, ...row } of rows) yield { id, ...row, created_at: new Date(createdAt).toISOString() };
      after = rows[VERSIONS_PER_READ - 1]?.revision;
    }
  }
}
