import { DAY_MS } from '../../../core/constants.ts';
import { ForewordError } from '../../../core/errors.ts';
import { sessionFiles } from '../../../storage/files.ts';
import type { SessionDatabase } from '../../../storage/session/database.ts';
import { readDocument, writeDocument } from '../../../storage/session/documents.ts';
import { within } from '../../../storage/timeout.ts';
import { personOf } from '../../people/ref.ts';
import type { Shard } from '../../record-store/shards.ts';
import { contractForSession } from '../../resolve/contract.ts';
import { sessionName } from '../../runtime/call-object.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { versionOf } from './adopt.ts';
import type { SharedAlarm } from './alarm.ts';
import { PersonLinks } from './person-links.ts';
import { eraseSessionRecords, noteShard } from './records.ts';
import { SessionIndex } from './session-index.ts';
import { type ExpiredSession, notOpen, type OpenOptions, type SessionRef, STORED_FORMAT } from './state.ts';
import { loadRenderDeps, renderForSession, StoredSession } from './stored-session.ts';

const DEFAULT_IDLE_DAYS = 30;
/** Uses other than turns also keep a session alive. To save writes, one is stored only after this share of the idle time. */
const TOUCH_SHARE = 0.001;
/** How long opening a session waits for its person to list it. After that it is listed in the background. */
const LINK_TIMEOUT_MS = 1000;

function idleMs({ settings }: Runtime): number {
  const days = Number(settings.FOREWORD_SESSION_IDLE_DAYS || DEFAULT_IDLE_DAYS);
  if (days > 0 && days <= 36_500) return days * DAY_MS;
  throw new ForewordError('internal_error', 'FOREWORD_SESSION_IDLE_DAYS must be a number above 0, up to 36500.');
}

function requireScope({ projects, tenant, id }: SessionRef, session: ExpiredSession): void {
  if (tenant && session.tenant !== tenant) {
    throw new ForewordError('forbidden', `Session "${id}" is outside this key's tenant, ${tenant}.`);
  }
  const { project } = session;
  if (!projects || (project !== undefined && projects.includes(project))) return;
  throw new ForewordError('forbidden', `Session "${id}" is outside this key's projects: ${projects.join(', ')}.`);
}

/** Opens, finds, expires and erases the session of one object, and keeps the session index and its people in step. */
export class Lifecycle {
  readonly #runtime: Runtime;
  readonly #database: SessionDatabase;
  readonly #alarm: SharedAlarm;
  readonly #beforeErase: () => void;
  #session: StoredSession | undefined;
  /** How many erasures are waiting for records or files to go. */
  #erasing = 0;
  readonly #index: SessionIndex;
  readonly links: PersonLinks;

  constructor(runtime: Runtime, database: SessionDatabase, alarm: SharedAlarm, beforeErase: () => void) {
    this.#runtime = runtime;
    this.#database = database;
    this.#alarm = alarm;
    this.#beforeErase = beforeErase;
    this.#session = StoredSession.load(database);
    this.#index = new SessionIndex(runtime, database, alarm, () => this.#session?.state);
    this.links = new PersonLinks(runtime, database.storage, alarm);
  }

  /** For work that no key asks for. */
  get current(): StoredSession | undefined {
    return this.#session;
  }

  /** Whose session it is, for life. A bot's private chat has a user but does not select one. */
  get user(): string | undefined {
    return this.#session?.contract().selection.user ?? this.links.ownUser;
  }

  find(ref: SessionRef): StoredSession | undefined {
    if (!this.#session) return undefined;
    requireScope(ref, this.#session.state);
    if (ref.user !== undefined && this.user !== undefined && this.user !== ref.user) {
      throw new ForewordError(
        'forbidden',
        `Session "${ref.id}" is a person's, which a chat key cannot choose. Use a token.`,
      );
    }
    return this.#session;
  }

  require(ref: SessionRef): StoredSession {
    const session = this.find(ref);
    if (session) return session;
    throw notOpen(ref);
  }

  /** Whether this call opened the session. When calls race, the first to load its contract wins. */
  async open(ref: SessionRef, opening: OpenOptions): Promise<boolean> {
    if (!this.#session && (await this.#create(ref, opening))) return true;
    for (const field of ['project', 'tenant', 'user'] as const) {
      const asked = opening.selection[field];
      if (asked === undefined || asked === (field === 'user' ? this.user : this.#session?.state[field])) continue;
      const detail = `${field}: session "${ref.id}" is open, and not for "${asked}". Use another id, or delete it.`;
      throw new ForewordError('session_conflict', detail);
    }
    this.require(ref);
    return false;
  }

  async #create({ owner, id }: SessionRef, opening: OpenOptions): Promise<boolean> {
    const runtime = this.#runtime;
    const idle = idleMs(runtime);
    const surface =
      readDocument<ExpiredSession>(this.#database, 'remains')?.surface ?? opening.selection.surface ?? 'unknown';
    const contract = await contractForSession(runtime, { ...opening.selection, surface }, id);
    const deps = await loadRenderDeps(runtime);
    if (this.#session) return false;
    const rendering = renderForSession(contract, deps);
    const current = versionOf({ contract, release: runtime.seeds.version }, 1);
    const { refresh = owner.startsWith('bot:') ? 'when-idle' : 'frozen', replay = true } = opening;
    const { project, tenant } = contract.selection;
    const now = runtime.now();
    const session = new StoredSession(this.#database, {
      format: STORED_FORMAT,
      ...{ owner, id, project, tenant, surface, refresh, replay },
      ...{ openedAt: now, touchedAt: now, current, older: [], oldestUsable: 1, loaded: [], issued: [] },
    });
    session.freeze(current, contract, rendering);
    this.#session = session;
    this.#index.write({ owner, id });
    const person = personOf(contract.selection);
    const held = { owner, id, surface, shared: false, createdAt: now };
    const linked = person && this.links.add({ person, session: held, chat: contract.selection.chat });
    await this.#alarm.wakeAt('session', now + idle);
    if (linked) await within(LINK_TIMEOUT_MS, linked, undefined);
    return true;
  }

  touch(session: StoredSession): void {
    const now = this.#runtime.now();
    if (now - session.state.touchedAt > idleMs(this.#runtime) * TOUCH_SHARE) session.update({ touchedAt: now });
  }

  setWaitingSince(session: StoredSession, waitingSince: number | undefined): void {
    const { owner, id, waitingSince: before } = session.state;
    if (waitingSince === before) return;
    session.update({ waitingSince });
    this.#index.write({ owner, id });
  }

  /** Gives nothing if the session in which the turn was taken is gone, or going. */
  noteRecord(shard: Shard, takenAt: number) {
    const session = this.#session;
    if (!session || this.#erasing > 0 || session.state.openedAt > takenAt) return undefined;
    return { ...noteShard(this.#runtime, session, shard), user: this.user };
  }

  #expiresAt({ state, lastTurnAt }: StoredSession): number {
    return Math.max(state.touchedAt, lastTurnAt) + idleMs(this.#runtime);
  }

  /** Runs before every call, since an alarm may be late. */
  expireIfIdle(): Promise<void> | undefined {
    const session = this.#session;
    if (!session || this.#runtime.now() < this.#expiresAt(session)) return undefined;
    const { surface, project, tenant } = session.state;
    return this.#wipe(session.state, { surface, project, tenant });
  }

  /** Turns do not move the expiry alarm, as that would cost a write each. When it rings early, it is set again. */
  async ring(): Promise<void> {
    await this.#alarm.ring('index', () => this.#index.retry());
    await this.#alarm.ring('people', () => this.links.send());
    const session = this.#session;
    if (session && this.#alarm.isDue('session')) await this.#alarm.wakeAt('session', this.#expiresAt(session));
  }

  async erase(ref: SessionRef): Promise<void> {
    if (!this.#database.has('session')) return this.#index.write({ owner: ref.owner, id: ref.id });
    const known = this.#session?.state ?? readDocument<ExpiredSession>(this.#database, 'remains');
    if (known) requireScope(ref, known);
    await this.#wipe(ref);
  }

  async #wipe({ owner, id }: SessionRef, remains?: ExpiredSession): Promise<void> {
    const files = sessionFiles(this.#runtime.files, this.#database.storage, sessionName({ owner, id }));
    const hasFiles = this.#runtime.files && files.count() > 0;
    const session = this.#session;
    if (hasFiles || session?.state.recordedIn) {
      // What is stored elsewhere goes first, so that after a failure the session is still there to be erased again.
      this.#beforeErase();
      this.#erasing++;
      const records = session && eraseSessionRecords(this.#runtime, session, Number.MAX_SAFE_INTEGER);
      await Promise.all([records, hasFiles && files.removeAll()]).finally(() => this.#erasing--);
      if (this.#session !== session) return;
    }
    this.#beforeErase();
    this.links.removeFromPeople();
    this.#session = undefined;
    await Promise.all([this.#alarm.forget(), this.#database.wipe()]);
    if (remains) writeDocument(this.#database, 'remains', remains);
    this.#index.write({ owner, id });
  }
}
