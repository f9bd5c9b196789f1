import { z } from 'zod';
import { nameSchema, pageOf, pageQuery, quote } from './common.ts';
import { queryNumber } from './query-number.ts';
import { tokenCountsSchema } from './token-counts.ts';

const USAGE_DIMENSIONS = ['day', 'project', 'tenant', 'key', 'model', 'revision'] as const;

const day = z.iso.date({ error: ({ input }) => `${quote(input)} is not a day. Write it as YYYY-MM-DD` });

const dimension = z.enum(USAGE_DIMENSIONS, {
  error: ({ input }) => `Cannot group by ${quote(input)}. Use any of ${USAGE_DIMENSIONS.join(', ')}`,
});

export const usageQuery = pageQuery.extend({
  from: day.optional().meta({ description: 'The first UTC day. By default, 29 days before `to`.' }),
  to: day.optional().meta({ description: 'The last UTC day. By default, today.' }),
  project: nameSchema.optional(),
  tenant: nameSchema.optional(),
  key: z.string().max(200).optional().meta({ description: "A key's id." }),
  model: z.string().max(200).optional(),
  revision: queryNumber.optional(),
  group_by: z
    .string()
    .default(USAGE_DIMENSIONS.filter((name) => name !== 'tenant').join())
    .transform((list) => list.split(',').map((name) => name.trim()))
    .pipe(z.array(dimension))
    .meta({ description: 'Dimensions, separated by commas.' }),
});

const usageTotalsSchema = z.object({
  requests: z.number(),
  ...tokenCountsSchema.shape,
  cache_share: z.number().meta({ description: 'cached_tokens / input_tokens, from 0 to 1.' }),
  cost: z
    .number()
    .meta({ description: "Dollars at the stated prices or the catalogue's, without the unpriced requests." }),
  unpriced_requests: z.number().meta({ description: 'Requests to models with no known price.' }),
  estimated_requests: z.number().meta({ description: 'Requests whose tokens the provider did not report in full.' }),
  positive_feedback: z.number().meta({ description: 'Recorded turns that were scored 1.' }),
  negative_feedback: z.number().meta({ description: 'Recorded turns that were scored -1.' }),
  unrecorded_requests: z.number().meta({ description: 'Requests whose record could not be written.' }),
});

/** A row has the dimensions that were grouped by. */
const usageRowSchema = usageTotalsSchema
  .extend({
    day: z.string().optional(),
    project: z.string().nullable().optional(),
    tenant: z.string().nullable().optional(),
    key: z.string().optional(),
    model: z.string().optional(),
    revision: z.number().nullable().optional(),
  })
  .meta({ id: 'UsageRow' });

/** `totals` covers every page. */
export const usagePageSchema = pageOf('usage', usageRowSchema).extend({
  from: z.string(),
  to: z.string(),
  totals: usageTotalsSchema,
});

export type UsageQuery = z.output<typeof usageQuery>;
export type UsageTotals = z.infer<typeof usageTotalsSchema>;
export type UsageRow = z.infer<typeof usageRowSchema>;
export type UsagePage = z.infer<typeof usagePageSchema>;
