import { z } from 'zod';
import { nameSchema, pageOf, pageQuery, quote, revisionNumber, warningSchema } from './common.ts';
import { draftSchema } from './layer.ts';
import { queryNumber } from './query-number.ts';
import { oneLine, selectionSchema, toolDefinitionSchema } from './selection.ts';

const text = z.string().min(1).max(10_000);
const withText = <Type extends string>(type: Type) => z.strictObject({ type: z.literal(type), value: text });
/** Without a value, any tool or any card shape. */
const withName = <Type extends string>(type: Type) => z.strictObject({ type: z.literal(type), value: text.optional() });

export const assertionSchema = z.discriminatedUnion('type', [
  withText('prompt-contains'),
  withText('prompt-not-contains'),
  z.strictObject({ type: z.literal('max-tokens'), value: z.int().min(1) }),
  withText('contains'),
  withText('not-contains'),
  /** In RE2's syntax. */
  z.strictObject({ type: z.literal('pattern'), value: z.string().min(1).max(500) }),
  withName('tool-called'),
  withName('tool-not-called'),
  withName('valid-card'),
  withText('rubric'),
]);

/** The assertions that need no model. */
export const STATIC_ASSERTIONS: readonly string[] = ['prompt-contains', 'prompt-not-contains', 'max-tokens'];

export const needsModel = ({ type }: { type: string }) => !STATIC_ASSERTIONS.includes(type);

const toolCall = z.strictObject({
  id: z.string(),
  type: z.literal('function').optional(),
  function: z.strictObject({ name: z.string(), arguments: z.string() }),
});

/** In Chat Completions' shape, whichever model answers. */
const message = z.discriminatedUnion('role', [
  /** An app's own instructions, which rank below the guardrails. */
  z.strictObject({ role: z.literal('system'), content: z.string() }),
  z.strictObject({ role: z.literal('user'), content: z.string() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: z.string().nullish(),
    tool_calls: z.array(toolCall).optional(),
  }),
  z.strictObject({
    role: z.literal('tool'),
    tool_call_id: z.string(),
    name: z.string().optional(),
    content: z.string(),
  }),
]);

export const caseSchema = z
  .strictObject({
    name: oneLine(200).min(1),
    select: selectionSchema.omit({ label: true, revision: true, min_revision: true, user: true }).default({}),
    messages: z.array(message).optional(),
    tools: z.array(toolDefinitionSchema).max(128).optional(),
    /** A turn's `context`. */
    context: z.record(z.string(), z.unknown()).optional(),
    untrusted_tools: z.array(z.string()).optional(),
    assert: z.array(assertionSchema).min(1).max(100),
  })
  .refine((item) => item.messages?.length || item.assert.every(({ type }) => STATIC_ASSERTIONS.includes(type)), {
    path: ['messages'],
    error: 'An assertion about the answer needs messages for the model to answer',
  });

const limits = {
  /** `PROVIDER:MODEL`, for cases whose selection names none. */
  model: oneLine(200).min(1).optional(),
  judge_model: oneLine(200).min(1).optional(),
  /** Model calls at once. The default is 4, and no more than 6 are made. */
  concurrency: z.int().min(1).max(16).optional(),
  /** Provider tokens after which no further model case starts. The default is 1,000,000. */
  token_limit: z.int().min(1).optional(),
};

export const suiteSchema = z.strictObject({
  /** The project whose team manages the suite, and which its cases select. Without one, the suite is the store's. */
  project: nameSchema.optional(),
  description: z.string().max(2000).optional(),
  ...limits,
  cases: z
    .array(caseSchema)
    .min(1)
    .max(10_000)
    .superRefine((cases, context) => {
      const seen = new Set<string>();
      for (const { name } of cases) {
        if (seen.has(name)) context.addIssue(`Two cases are named ${quote(name)}. Rename one`);
        seen.add(name);
      }
    }),
});

/** `digest` names the suite's content. It is also the ETag, for `If-Match`. */
const stored = { name: z.string(), digest: z.string(), updated_at: z.string() };
export const storedSuiteSchema = suiteSchema.extend(stored);
export const suiteSummarySchema = z.object({
  ...stored,
  project: z.string().optional(),
  description: z.string().optional(),
  case_count: z.number(),
});
export const suiteListSchema = pageOf('evals', suiteSummarySchema);

export const runRequestSchema = z.strictObject({
  /** The default is the newest. */
  revision: revisionNumber.optional(),
  /** Tests what this project would serve. The default is the suite's project, or the key's if it has only one. */
  project: nameSchema.optional(),
  /** Tests what would be served if this label moved to the revision. In a project's run, the default is `live`. */
  label: nameSchema.optional(),
  /** In a project's run, where to read the wider layers. The default is where the store's label holds them. */
  store_revision: revisionNumber.optional(),
  ...limits,
  /** Checks only the assertions that need no model. Such a run opens no gate. */
  static_only: z.boolean().optional(),
  /** Unsaved layers, read as files are, which stand in for the stored ones. Such a run opens no gate and is not listed. */
  draft: draftSchema.optional(),
  /** An unsaved suite to run in place of the stored one, which also makes the run a draft. */
  suite: suiteSchema.optional(),
});

/** `dry_run` makes every check, and changes nothing. */
export const suiteEditQuery = z.strictObject({ dry_run: z.stringbool().optional() });
export const runQuery = z.strictObject({ async: z.stringbool().optional() });
export const runListQuery = pageQuery.extend({ revision: queryNumber.optional(), project: nameSchema.optional() });

export const caseResultSchema = z.object({
  name: z.string(),
  status: z.enum(['passed', 'failed', 'error', 'skipped']),
  passed: z.boolean(),
  /** Why the case could not run. */
  error: z.string().optional(),
  assertions: z.array(
    z.object({
      type: z.string(),
      value: z.union([z.string(), z.number()]).optional(),
      passed: z.boolean(),
      detail: z.string().optional(),
      score: z.number().optional(),
      model_labelled: z.boolean().optional(),
    }),
  ),
  prompt_tokens: z.number().optional(),
  model: z.string().optional(),
  output: z.string().optional(),
  tool_calls: z.array(z.string()).optional(),
  /** The settings of the config that the model does not take. */
  warnings: z.array(warningSchema).optional(),
});

export const runSummarySchema = z.object({
  id: z.string(),
  suite: z.string(),
  digest: z.string(),
  revision: z.number(),
  /** In a project's run, the project's layers were read at `revision`, and the wider ones at `store_revision`. */
  project: z.string().optional(),
  store_revision: z.number().optional(),
  /** Names the stored layer versions that the cases read. */
  layers_digest: z.string().optional(),
  /** The models that the request named, in place of the suite's. */
  model: z.string().optional(),
  judge_model: z.string().optional(),
  draft: z.boolean().optional(),
  status: z.enum(['running', 'done']),
  /** The run is done because it was cancelled. It has results only for the cases that had ended by then. */
  cancelled: z.boolean().optional(),
  /** True once the run is done, if it checked something and no case failed or could not run. */
  passed: z.boolean(),
  static_only: z.boolean(),
  total: z.number(),
  done: z.number(),
  failed: z.number(),
  errors: z.number(),
  /** Provider tokens spent. */
  tokens: z.number(),
  author: z.string(),
  created_at: z.string(),
});

export const runSchema = runSummarySchema.extend({ results: z.array(caseResultSchema) });
export const runListSchema = pageOf('runs', runSummarySchema);

export type Assertion = z.infer<typeof assertionSchema>;
export type EvalCase = z.infer<typeof caseSchema>;
export type EvalCaseInput = z.input<typeof caseSchema>;
export type Suite = z.infer<typeof suiteSchema>;
export type SuiteInput = z.input<typeof suiteSchema>;
export type StoredSuite = z.infer<typeof storedSuiteSchema>;
export type SuiteSummary = z.infer<typeof suiteSummarySchema>;
export type SuiteList = z.infer<typeof suiteListSchema>;
export type RunRequest = z.infer<typeof runRequestSchema>;
export type RunListQuery = z.infer<typeof runListQuery>;
export type CaseResult = z.infer<typeof caseResultSchema>;
export type RunSummary = z.infer<typeof runSummarySchema>;
export type Run = z.infer<typeof runSchema>;
export type RunList = z.infer<typeof runListSchema>;
