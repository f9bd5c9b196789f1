// A session's side of a person's export and erasure.
import type { Match } from '../people/held-session.ts';
import type { PersonRef } from '../people/ref.ts';
import { jsonStream } from '../runtime/json-stream.ts';
import type { SessionHost } from '../sessions/object/host.ts';
import { type Conversation, loadWords } from './conversation.ts';
import { exportConversation } from './export.ts';
import { filesOf, forgetWords } from './forget.ts';

export async function erasePerson(host: SessionHost, conversation: Conversation, person: PersonRef, match: Match) {
  const words = await loadWords(host.runtime);
  const { store } = conversation;
  const place = host.people.placeOf(person, match);
  if (!place) return;
  if (!place.shared) return host.session.erase(place);
  await conversation.files().remove(filesOf(conversation, person.user));
  const { running } = store.get();
  const isOthersCall = running?.state.name === 'calling_mcp' && running.message.user !== person.user;
  forgetWords(conversation, words, person.user);
  // A step under way has read the words and might store them again, so it starts over. An MCP call cannot.
  await Promise.all([host.people.forget(person), isOthersCall || host.restartConversation()]);
}

export function exportPerson(host: SessionHost, conversation: Conversation, person: PersonRef, match: Match) {
  const place = host.people.placeOf(person, match);
  if (!place) return jsonStream(null);
  if (place.shared) return jsonStream(exportConversation(conversation, person.user));
  return jsonStream({ ...host.people.exportSession(), ...exportConversation(conversation) });
}
