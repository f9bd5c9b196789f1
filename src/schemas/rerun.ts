import { z } from 'zod';
import { warningSchema } from './common.ts';
import { caseSchema, runRequestSchema } from './eval.ts';
import { feedbackSchema, turnFilterSchema } from './record.ts';

export const MAX_RERUN_TURNS = 200;

/** A case without its assertions, which are for a person to write. */
export const turnCaseSchema = z.object({
  case: z.object(caseSchema.shape).omit({ assert: true }),
  /** What the case lacks of the request, such as an image. */
  warnings: z.array(warningSchema),
});

export const rerunRequestSchema = runRequestSchema
  .pick({ revision: true, store_revision: true, draft: true, judge_model: true, concurrency: true, token_limit: true })
  .extend({
    /** The newest answered turns that pass these filters are run. */
    turns: turnFilterSchema.default({}),
    limit: z.int().min(1).max(MAX_RERUN_TURNS).default(20),
    /** Tests what would be served if this label moved to the revision. Without one, every layer is read at it. */
    label: runRequestSchema.shape.label,
    /** Whether that label is the project's own, and not the store's. */
    own_label: z.boolean().optional(),
    /** The default is the model that answered, unless the layers chose it and now name another. */
    model: runRequestSchema.shape.model,
    /** Has a model say which answer it prefers. */
    judge: z.boolean().optional(),
  });

const totalsSchema = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  /** Dollars. Null if a model has no price. */
  cost: z.number().nullable(),
});

const answerSchema = totalsSchema.extend({
  model: z.string(),
  text: z.string(),
  tool_calls: z.array(z.object({ name: z.string(), arguments: z.unknown() })),
});

export const rerunResultSchema = z.object({
  turn: z.string(),
  said: z.string(),
  /** The revision that the turn had. */
  revision: z.number(),
  feedback: feedbackSchema.nullable(),
  old: answerSchema.nullable(),
  new: answerSchema.nullable(),
  /** Why there is no new answer, or no preference. */
  error: z.string().optional(),
  /** Absent where the two answers are the same. */
  preference: z
    .object({
      prefers: z.enum(['old', 'new', 'neither']),
      reason: z.string(),
      model: z.string(),
      model_labelled: z.literal(true),
    })
    .optional(),
  warnings: z.array(warningSchema),
});

export const rerunSchema = z
  .object({
    id: z.string(),
    project: z.string(),
    revision: z.number(),
    /** Whether unsaved layers stood in for stored ones. */
    draft: z.boolean(),
    status: z.enum(['running', 'done']),
    cancelled: z.boolean(),
    total: z.number(),
    done: z.number(),
    errors: z.number(),
    /** Provider tokens spent, the judge's included. */
    tokens: z.number(),
    token_limit: z.number(),
    created_at: z.string(),
    /** Over the turns that have both answers. */
    totals: z.object({ old: totalsSchema, new: totalsSchema }),
    /** A turn whose record has been erased since is left out. */
    results: z.array(rerunResultSchema),
  })
  .meta({ id: 'Rerun' });

export type TurnCase = z.infer<typeof turnCaseSchema>;
export type RerunRequest = z.output<typeof rerunRequestSchema>;
export type RerunRequestInput = z.input<typeof rerunRequestSchema>;
export type RerunAnswer = z.infer<typeof answerSchema>;
export type RerunResult = z.infer<typeof rerunResultSchema>;
export type Rerun = z.infer<typeof rerunSchema>;
