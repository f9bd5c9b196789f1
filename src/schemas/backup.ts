import { z } from 'zod';
import { pageOf, warningSchema } from './common.ts';

export const BACKUP_FORMAT = 'foreword-backup-1';
export const MAX_RESTORE_ROWS = 1000;

const sqlName = z.string().regex(/^[A-Za-z]\w{0,63}$/, 'This is not the name of a table or a column');
const areDistinct = (names: string[]) => new Set(names).size === names.length;

/** A row's values, in the order of its table's columns. */
export const rowSchema = z.array(z.union([z.string(), z.number(), z.null()]));

/** What a backup holds. */
export const manifestSchema = z
  .strictObject({
    format: z.literal(BACKUP_FORMAT),
    created_at: z.iso.datetime(),
    secret_check: z.string().max(200).nullable().describe('Shows whether a deployment can decrypt the credentials.'),
    tables: z
      .array(
        z.strictObject({
          name: sqlName,
          columns: z.array(sqlName).min(1).max(99).refine(areDistinct, 'A column stands twice'),
          rows: z.int().min(0),
        }),
      )
      .min(1)
      .max(200)
      .refine((tables) => areDistinct(tables.map(({ name }) => name)), 'A table stands twice'),
  })
  .meta({ id: 'BackupManifest' });

export const backupSchema = z.object({ id: z.string(), manifest: manifestSchema });
export const rowPageSchema = pageOf('rows', rowSchema);

const idOf = (kind: string) =>
  z.string().regex(new RegExp(`^${kind}_[a-z0-9]{19}$`), `This is not the id of a ${kind}`);
export const backupParams = z.object({ id: idOf('backup') });
export const restoreParams = z.object({ id: idOf('restore') });
export const tableParam = { table: sqlName };

export const restoreRequestSchema = z.strictObject({
  manifest: manifestSchema,
  replace: z.boolean().default(false).describe('Needed unless the deployment is empty.'),
});
export const startedRestoreSchema = z.object({ id: z.string(), warnings: z.array(warningSchema) });

export const restoreRowsSchema = z.strictObject({
  offset: z.int().min(0).describe("How many of the table's rows come before these."),
  rows: z.array(rowSchema).min(1).max(MAX_RESTORE_ROWS),
});

export type Row = z.infer<typeof rowSchema>;
export type Manifest = z.infer<typeof manifestSchema>;
export type Backup = z.infer<typeof backupSchema>;
export type RestoreRequest = z.infer<typeof restoreRequestSchema>;
export type StartedRestore = z.infer<typeof startedRestoreSchema>;
export type RestoreRows = z.infer<typeof restoreRowsSchema>;
