import type { Selection } from '../../../core/types.ts';
import type { Report } from '../../../schemas/turn.ts';
import type { Match } from '../../people/held-session.ts';
import { type PersonRef, personName, personOf } from '../../people/ref.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Lifecycle } from './lifecycle.ts';
import { eraseSessionRecords } from './records.ts';
import type { SessionRef } from './state.ts';

export type SessionPeople = ReturnType<typeof createSessionPeople>;

/** More than a session keeps. */
const ALL_REPORTS = 10_000;

/** What a session's object knows of the people in it. */
export function createSessionPeople(runtime: Runtime, lifecycle: Lifecycle) {
  const { links } = lifecycle;
  return {
    /** Notes someone whose words a bot's session holds. It need not be open yet, and then has the bot's `selection`. */
    add({ owner, id }: SessionRef, selection: Selection, user: string, shared: boolean): void {
      const { project, tenant, surface = 'unknown' } = lifecycle.current?.state ?? selection;
      const person = personOf({ project, tenant, user });
      const session = { owner, id, surface, shared, createdAt: runtime.now() };
      if (person) links.add({ person, session, chat: shared ? undefined : selection.chat });
    },

    /** The session's name and whether the person shares it with others. Undefined if they are not in it. */
    placeOf(person: PersonRef, match: Match): (SessionRef & { shared: boolean }) | undefined {
      const state = lifecycle.current?.state;
      const link = links.find(person);
      if (link || !match || !state || !links.isEmpty) return link?.session;
      const named = personOf({ ...state, user: person.user });
      return named && personName(named) === personName(person)
        ? { owner: state.owner, id: state.id, shared: false }
        : undefined;
    },

    /**
     * For a person who has been erased from a group. Turn blocks may hold what was recalled for their turns, and any
     * recorded request their words. They are struck off last, so that an erasure that is sent again finds them here.
     */
    async forget(person: PersonRef): Promise<void> {
      const session = lifecycle.current;
      session?.blocks.clear();
      if (session) await eraseSessionRecords(runtime, session, runtime.now());
      links.remove(person);
    },

    exportSession() {
      const session = lifecycle.current;
      return (
        session && {
          selection: session.info.selection,
          turn_blocks: session.blocks.texts(),
          reports: session.requests.page<Report>(ALL_REPORTS).reports,
        }
      );
    },
  };
}
