import { z } from 'zod';
import { FORMATS } from '../core/constants.ts';
import { pageOf, warningSchema } from './common.ts';
import { steeringSchema } from './intent.ts';
import { sectionSchema } from './resolution.ts';
import { oneLine, selectionSchema, surfaceSchema } from './selection.ts';
import { tokenCountsSchema } from './token-counts.ts';

const recallItemSchema = z.strictObject({ id: oneLine(200).min(1), text: z.string() });

export const contextSchema = z
  .strictObject({
    recall: z.array(recallItemSchema).max(1000).optional(),
    state: z.string().optional(),
    automation: z.string().optional(),
    /** What the user wants. It ranks below the rules. */
    goal: z.string().optional(),
    thread: z.string().optional(),
    ...steeringSchema.shape,
  })
  .meta({ id: 'TurnContext' });

/** The format's adapter checks what it reads. A schema that walked the request would copy all of it. */
const providerRequest = z
  .unknown()
  .refine((value) => typeof value === 'object' && value !== null && !Array.isArray(value), {
    error: "Give the provider's request, as an object",
  })
  .meta({ type: 'object', additionalProperties: true }) as z.ZodType<Record<string, unknown>, Record<string, unknown>>;

export const turnSchema = z
  .strictObject({
    format: z.enum(FORMATS),
    request: providerRequest,
    surface: surfaceSchema.optional(),
    overflow: z.enum(['warn', 'trim']).optional(),
    untrusted_tools: z.array(z.string()).max(5000).optional(),
    context: contextSchema.optional(),
  })
  .meta({ id: 'Turn' });

export const assembleSchema = turnSchema.extend({ select: selectionSchema.optional() });

export const reportSchema = z
  .object({
    /** Counts a session's requests from 1. It is 0 where no report is kept. */
    id: z.number(),
    created_at: z.string(),
    project: z.string().optional(),
    tenant: z.string().optional(),
    format: z.enum(FORMATS),
    model: z.string().nullable(),
    /** `PROVIDER:MODEL`, where Foreword sent the request itself. */
    target: z.string().optional(),
    revision: z.number(),
    fingerprint: z.string(),
    tokens: z.number(),
    window: z.number(),
    budget: z.number(),
    /** Whether the model's own tokenizer may count differently from `o200k_base`. */
    estimated: z.boolean(),
    stale: z.boolean(),
    warnings: z.array(warningSchema),
    sections: z.array(sectionSchema),
    largest_tools: z.array(z.object({ name: z.string(), tokens: z.number() })),
    cache: z.object({
      extends_previous: z.boolean(),
      reason: z.string().nullable(),
      at: z.number().nullable(),
      detail: z.string().nullable(),
    }),
    /** The `prompt_cache_key` that Foreword offers, for a model that is known to take one. */
    cache_key: z.string().optional(),
    /** The provider's own counts, once the gateway or a hosted conversation has seen them. */
    usage: tokenCountsSchema.optional(),
  })
  .meta({ id: 'Report' });

export const reportPageSchema = pageOf('reports', reportSchema).extend({
  /** How many of the oldest reports have made way for newer ones. */
  discarded: z.number(),
});

export const turnAnswerSchema = z.object({
  request: providerRequest,
  headers: z.record(z.string(), z.string()),
  report: reportSchema,
  /** The id of the request's record, where the project is recorded. */
  turn: z.string().optional(),
});

export type TurnContext = z.infer<typeof contextSchema>;
export type Turn = z.infer<typeof turnSchema>;
export type Report = z.infer<typeof reportSchema>;
export type ReportPage = z.infer<typeof reportPageSchema>;
export type TurnAnswer = z.infer<typeof turnAnswerSchema>;
