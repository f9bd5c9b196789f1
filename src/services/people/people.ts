// The Worker's side of a person: reading, naming, exporting and erasing.

import { ForewordError, hasCode } from '../../core/errors.ts';
import type { HeldSession, Person, PersonFields, PersonPageQuery } from '../../schemas/person.ts';
import { toPage } from '../../storage/database.ts';
import type { HeldSessionRow, SessionPage } from '../../storage/person/store.ts';
import { auditEntry } from '../access/audit.ts';
import type { Principal } from '../access/permissions.ts';
import { exportRecords } from '../record-store/read.ts';
import { sessionName } from '../runtime/call-object.ts';
import { jsonStream } from '../runtime/json-stream.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { findBotChats } from './bot-chats.ts';
import { chatVersions } from './chat-layers.ts';
import { callHeldSession, type Match } from './held-session.ts';
import { allMemories, newestMemories } from './memory/memories.ts';
import { callId, callPerson, identify, type PersonRef } from './ref.ts';

const SESSIONS_PER_READ = 1000;

type FoundSession = HeldSessionRow & { user: string; match?: Match };

const toSession = ({ id, owner, user, surface, shared, createdAt }: FoundSession): HeldSession => ({
  id,
  owner,
  user,
  surface,
  group: shared,
  created_at: new Date(createdAt).toISOString(),
});

/** The person that an id stands for, and a reference for each of their ids, the joined one first. */
async function findPerson(runtime: Runtime, ref: PersonRef) {
  const { user, named, aliases } = await identify(runtime, ref);
  const identity = { user, project: ref.project, tenant: ref.tenant ?? null, named, aliases };
  return { identity, ids: [user, ...aliases].map((id) => ({ ...ref, user: id })) };
}

type Named = { owner: string; id: string };
const isBefore = (a: Named, b: Named) => (a.owner === b.owner ? a.id < b.id : a.owner < b.owner);

/** One page of the sessions of one id, with those that only their name ties to it. */
async function sessionsOf(runtime: Runtime, ref: PersonRef, page: SessionPage): Promise<FoundSession[]> {
  const [listed, { sessions: byName }] = await Promise.all([
    callId(runtime, ref, (person, requestId) => person.sessions(requestId, page)),
    findBotChats(runtime, ref),
  ]);
  const { after, owners, limit } = page;
  const older = byName
    .filter((row) => (!after || isBefore(after, row)) && (owners?.includes(row.owner) ?? true))
    .filter((row) => !listed.some((other) => sessionName(other) === sessionName(row)))
    .map((row) => ({ ...row, match: 'by name' as const }));
  return inOrder([...listed, ...older].map((row) => ({ ...row, user: ref.user }))).slice(0, limit);
}

const inOrder = (rows: FoundSession[]) => rows.sort((a, b) => (isBefore(a, b) ? -1 : 1));

/** A session's name, as `toPage` has it in a cursor. An id has no slash. */
function placeOf(cursor: string): Named {
  const slash = cursor.lastIndexOf('/');
  return { owner: cursor.slice(0, slash), id: cursor.slice(slash + 1) };
}

/** With `owners`, only their sessions are listed. */
export async function readPerson(
  runtime: Runtime,
  ref: PersonRef,
  { limit, cursor }: Omit<PersonPageQuery, 'tenant'>,
  owners?: string[],
): Promise<Person> {
  const { identity, ids } = await findPerson(runtime, ref);
  const page = { limit: limit + 1, after: cursor ? placeOf(cursor) : undefined, owners };
  const rows = (await Promise.all(ids.map((id) => sessionsOf(runtime, id, page)))).flat();
  // Two of the ids may have spoken in one group.
  const once = [...new Map(rows.map((row) => [sessionName(row), row])).values()];
  const { items, next_cursor } = toPage(inOrder(once), limit, sessionName);
  return { ...identity, sessions: items.map(toSession), memories: await newestMemories(runtime, ref), next_cursor };
}

const entryFor = (runtime: Runtime, principal: Principal, verb: string, { project, tenant, user }: PersonRef) =>
  auditEntry(runtime, principal, { action: `person.${verb}`, target: user, project, detail: { tenant } });

export async function putPerson(runtime: Runtime, principal: Principal, ref: PersonRef, { aliases }: PersonFields) {
  if (aliases?.includes(ref.user)) {
    throw new ForewordError('invalid_request', `aliases: "${ref.user}" is the person's own id. Leave it out.`);
  }
  const entry = entryFor(runtime, principal, 'save', ref);
  await callId(runtime, ref, (person, requestId) => person.setAliases(requestId, ref, aliases, entry));
}

async function* exportSessions(runtime: Runtime, ids: PersonRef[]) {
  for (const ref of ids) {
    let after: Named | undefined;
    do {
      const rows = await sessionsOf(runtime, ref, { limit: SESSIONS_PER_READ, after });
      for (const row of rows) {
        const held = await callHeldSession(runtime, row, (session, requestId) =>
          session.exportPerson(requestId, ref, row.match),
        );
        yield { ...toSession(row), held };
      }
      after = rows[SESSIONS_PER_READ - 1];
    } while (after);
  }
}

async function chatsOf(runtime: Runtime, ref: PersonRef): Promise<string[]> {
  const listed = await callId(runtime, ref, (person, requestId) => person.chats(requestId));
  return (await findBotChats(runtime, ref, listed)).chats;
}

/** All that an erasure would erase, as one JSON document. */
export async function exportPerson(runtime: Runtime, ref: PersonRef): Promise<ReadableStream<Uint8Array>> {
  const { identity, ids } = await findPerson(runtime, ref);
  const chats = new Set((await Promise.all(ids.map((id) => chatsOf(runtime, id)))).flat());
  return jsonStream({
    ...identity,
    exported_at: new Date(runtime.now()).toISOString(),
    sessions: exportSessions(runtime, ids),
    memories: allMemories(runtime, ref),
    recorded_turns: exportRecords(
      runtime,
      ref,
      ids.map(({ user }) => user),
    ),
    chat_layers: chatVersions(runtime, ref.project, [...chats]),
  });
}

/** Says whether the erasure is done. A person with very many sessions is finished in the background. */
export async function erasePerson(runtime: Runtime, principal: Principal, ref: PersonRef): Promise<boolean> {
  const entry = entryFor(runtime, principal, 'erase', ref);
  try {
    return await callPerson(runtime, ref, (person, requestId, joined) =>
      person.erase(requestId, joined, { ...entry, target: joined.user }),
    );
  } catch (error) {
    if (!hasCode(error, 'storage_unavailable')) throw error;
    const detail = `The erasure is not finished. Send it again until it answers 204. ${error.message}`;
    throw new ForewordError('storage_unavailable', detail, { retryAfter: 1 });
  }
}
