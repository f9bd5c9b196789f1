// Erasing a person. The request is stored first, and each thing is struck from its list only once it is gone, so the
// alarm can take up an erasure wherever a crash left it.
import { ForewordError } from '../../../core/errors.ts';
import type { AuditRow } from '../../../storage/audit.ts';
import type { PersonRow } from '../../../storage/person/store.ts';
import { eraseUserRecords } from '../../record-store/erase.ts';
import { findBotChats } from '../bot-chats.ts';
import { eraseChats } from '../chat-layers.ts';
import { callHeldSession } from '../held-session.ts';
import { callId, type Followed, type PersonRef } from '../ref.ts';
import { settleAliases, writeAliasAudit } from './aliases.ts';
import { enqueue, joinedTo, type Person, refOf, schedule } from './person.ts';

/** Cloudflare limits the calls that one request may make. The alarm does the rest. */
const MAX_SESSIONS_PER_RUN = 500;
const SESSIONS_AT_ONCE = 10;

/** Whether no session is left. */
async function eraseSessions({ runtime, store }: Person, ref: PersonRef): Promise<boolean> {
  for (let erased = 0; erased < MAX_SESSIONS_PER_RUN; erased += SESSIONS_AT_ONCE) {
    const rows = store.sessions.page({ limit: SESSIONS_AT_ONCE });
    if (rows.length === 0) return true;
    await Promise.all(
      rows.map(async (row) => {
        await callHeldSession(runtime, row, (session, requestId) => session.erasePerson(requestId, ref));
        store.sessions.remove(row);
      }),
    );
  }
  return false;
}

async function eraseAliases({ runtime, store }: Person, ref: PersonRef): Promise<boolean> {
  for (const { user } of store.aliases.all()) {
    const alias = { ...ref, user };
    if (!(await callId(runtime, alias, (object, requestId) => object.eraseAlias(requestId, ref.user)))) return false;
    store.aliases.remove(user);
  }
  return true;
}

/** What needs no D1 comes first, so that an outage holds back as little as it can. */
async function eraseAll(person: Person, row: PersonRow): Promise<boolean> {
  const { runtime, store } = person;
  const ref = refOf(row);
  await settleAliases(person);
  if (!(await eraseSessions(person, ref)) || !(await eraseAliases(person, ref))) return false;
  await eraseUserRecords(runtime, ref);
  const { sessions, chats } = await findBotChats(runtime, ref, store.chats.all());
  for (const older of sessions) {
    await callHeldSession(runtime, older, (session, requestId) => session.erasePerson(requestId, ref, 'by name'));
  }
  await writeAliasAudit(person);
  await eraseChats(runtime, ref.project, chats, row.erasure?.audit);
  await store.wipe();
  return true;
}

/** Goes on with the erasure, if there is one, and says whether it is done. */
export const resumeErasure = (person: Person) =>
  enqueue(person, async () => {
    const row = person.store.find();
    return row?.erasure ? eraseAll(person, row) : true;
  });

async function startErasure(person: Person, audit?: AuditRow): Promise<boolean> {
  if (!person.store.find()?.erasure) person.store.update({ erasure: { audit } });
  await schedule(person);
  return resumeErasure(person);
}

/** Says whether the erasure is done. If it is not, or if this throws `storage_unavailable`, it goes on by itself. */
export async function erase(person: Person, ref: PersonRef, audit: AuditRow): Promise<Followed<boolean>> {
  const user = joinedTo(person);
  if (user) return { joinedTo: user };
  if (person.store.find()?.claimedBy) {
    throw new ForewordError('in_use', `"${ref.user}" is being joined to another person. Try again.`, { retryAfter: 1 });
  }
  person.store.begin(ref);
  return { answer: await startErasure(person, audit) };
}

/** On the alias's object: erases what was held under its id. */
export const eraseAlias = async (person: Person, by: string) => joinedTo(person) !== by || startErasure(person);
