import { ForewordError } from '../../core/errors.ts';
import { type Commit, commit } from '../../storage/commit.ts';
import { UniqueViolation, withDatabase } from '../../storage/database.ts';
import type { Principal } from '../access/permissions.ts';
import { noteSave } from '../resolve/known-head.ts';
import type { Runtime } from '../runtime/runtime.ts';

const ATTEMPTS = 25;

export async function appendRevision(
  runtime: Runtime,
  principal: Principal,
  change: Omit<Commit, 'author' | 'at'>,
): Promise<number> {
  const saved = await withDatabase(runtime.d1, (db) =>
    commit(db, { ...change, author: principal.name, at: runtime.now() }),
  );
  noteSave(saved);
  return saved.revision;
}

/** Runs a save again, checks and all, whenever another save of the same layer came first. */
export async function untilSaved<T>(save: () => Promise<T>): Promise<T> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    try {
      return await save();
    } catch (error) {
      if (!(error instanceof UniqueViolation)) throw error;
      await scheduler.wait(Math.random() * 20 * attempt);
    }
  }
  throw new ForewordError('edit_conflict', 'Others keep saving the same layers. Nothing was saved; try again.');
}
