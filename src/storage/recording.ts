import { eq } from 'drizzle-orm';
import type { Database } from './database.ts';
import { recording } from './schema/recording.ts';

export type RecordingRow = typeof recording.$inferSelect;

export const writeRecording = (db: Database, row: RecordingRow) =>
  db.insert(recording).values(row).onConflictDoUpdate({ target: recording.project, set: row });

export const deleteRecording = (db: Database, project: string) =>
  db.delete(recording).where(eq(recording.project, project));
