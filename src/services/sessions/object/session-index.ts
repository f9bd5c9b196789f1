import type { SessionDatabase } from '../../../storage/session/database.ts';
import { readDocument, writeDocument } from '../../../storage/session/documents.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { changeIndex } from '../indexer.ts';
import type { SharedAlarm } from './alarm.ts';
import type { SessionRef, SessionState } from './state.ts';

const RETRY_MS = 10_000;

/** Updates the session's row in D1's list of sessions, after the reply. If the write fails, the alarm tries again. */
export class SessionIndex {
  readonly #runtime: Runtime;
  readonly #database: SessionDatabase;
  readonly #alarm: SharedAlarm;
  readonly #state: () => SessionState | undefined;
  /** Writes are queued, so that a slow write for an open cannot land after the write for a later erase. */
  #writing: Promise<void> = Promise.resolve();

  constructor(runtime: Runtime, database: SessionDatabase, alarm: SharedAlarm, state: () => SessionState | undefined) {
    this.#runtime = runtime;
    this.#database = database;
    this.#alarm = alarm;
    this.#state = state;
  }

  write(ref: SessionRef): void {
    // The retry is scheduled first, in case of a crash before the write. An erased session must stay empty, so it has none.
    if (this.#state()) this.#runtime.defer('session_index', this.#wakeLater());
    const writing: Promise<void> = this.#writing
      .then(() => this.#put(ref))
      .then(
        () => (this.#writing === writing ? this.#alarm.wakeAt('index', null) : undefined),
        () => this.#postpone(ref),
      );
    this.#writing = writing;
    this.#runtime.defer('session_index', writing);
  }

  retry(): Promise<void> {
    const ref = this.#state() ?? readDocument<SessionRef>(this.#database, 'unindexed');
    if (ref) this.write({ owner: ref.owner, id: ref.id });
    return this.#writing;
  }

  #put({ owner, id }: SessionRef): Promise<void> {
    const state = this.#state();
    if (!state) return changeIndex(this.#runtime, { owner, id });
    const { project = null, tenant = null, surface, refresh, openedAt: createdAt, waitingSince = null } = state;
    return changeIndex(this.#runtime, { owner, id, project, tenant, surface, refresh, createdAt, waitingSince });
  }

  #postpone(ref: SessionRef): Promise<void> {
    this.#runtime.log('session_index', { failed: true });
    writeDocument(this.#database, 'unindexed', ref);
    return this.#wakeLater();
  }

  #wakeLater(): Promise<void> {
    return this.#alarm.wakeAt('index', this.#runtime.now() + RETRY_MS);
  }
}
