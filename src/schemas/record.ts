import { z } from 'zod';
import { FORMATS } from '../core/constants.ts';
import { idSchema, nameSchema, pageOf, pageQuery } from './common.ts';
import { momentSchema } from './moment.ts';
import { queryNumber } from './query-number.ts';
import { sectionSchema } from './resolution.ts';
import { selectionSchema, userSchema } from './selection.ts';
import { tokenCountsSchema } from './token-counts.ts';
import { reportSchema } from './turn.ts';

export const MAX_SHARDS = 16;
export const MAX_RECORD_DAYS = 365;

export const recordingSchema = z.strictObject({
  days: z
    .int({ error: `Give the days to keep a record, from 1 to ${MAX_RECORD_DAYS}` })
    .min(1, 'Give at least 1. To stop recording, send DELETE')
    .max(MAX_RECORD_DAYS),
  sample: z.number().min(0).max(1).default(1).meta({ description: 'The share of turns to record.' }),
  shards: z.int().min(1).max(MAX_SHARDS).optional().meta({ description: 'Objects a day. The default is 4.' }),
});

export const recordingStateSchema = z.object({
  days: z.number().nullable().meta({ description: 'Null while recording is off.' }),
  sample: z.number(),
  shards: z.number().optional(),
});

export const stopRecordingQuery = z.strictObject({
  erase: z.stringbool().optional().meta({ description: 'Also erases the records that are kept.' }),
});

export const turnParams = z.object({ id: z.string().max(200) });

export const turnFilterSchema = z.strictObject({
  project: nameSchema.optional().meta({ description: "The default is the key's own, if it has only one." }),
  search: z.string().trim().max(500).optional().meta({ description: 'Words that were all said in the turn.' }),
  feedback: z.enum(['negative', 'positive']).optional(),
  session: idSchema.optional(),
  owner: z.string().max(400).optional(),
  tenant: nameSchema.optional(),
  user: userSchema.optional(),
  revision: z.int().min(0).optional(),
  model: z.string().max(600).optional(),
  warning: z.string().max(100).optional().meta({ description: "A warning's code." }),
  since: momentSchema.optional().meta({ description: 'Turns at or after this time or UTC day.' }),
  until: momentSchema.optional().meta({ description: 'Turns before this time or UTC day.' }),
});

export const turnListQuery = turnFilterSchema.extend({ ...pageQuery.shape, revision: queryNumber.optional() });

export const feedbackSchema = z.strictObject({
  score: z.literal([-1, 1], 'Give -1 or 1'),
  comment: z.string().max(2000, 'Keep it to 2000 characters').optional(),
});

export const turnSummarySchema = z
  .object({
    id: z.string(),
    created_at: z.string(),
    expires_at: z.string(),
    /** `assembled` is a request that was handed back for the caller to send. It has no reply. */
    source: z.enum(['gateway', 'hosted', 'assembled']),
    project: z.string(),
    tenant: z.string().optional(),
    owner: z.string(),
    session: z.string().optional(),
    user: z.string().optional(),
    revision: z.number(),
    format: z.enum(FORMATS),
    model: z.string().nullable(),
    provider: z.string().nullable(),
    /** The provider's HTTP status. */
    status: z.number().nullable(),
    /** Why there is no whole answer. */
    error: z.string().optional(),
    /** What the person and the model said. A list has only the first 200 characters of each. */
    said: z.string(),
    answer: z.string(),
    /** The codes of the report's warnings. */
    warnings: z.array(z.string()),
    /** Which of a hosted turn's model calls this is, from 1. The usage and the times are this call's alone. */
    step: z.number(),
    usage: tokenCountsSchema.extend({ estimated: z.boolean(), cost: z.number().nullable() }).nullable(),
    first_token_ms: z.number().nullable(),
    duration_ms: z.number().nullable(),
    feedback: feedbackSchema.nullable(),
  })
  .meta({ id: 'TurnSummary' });

export const turnPageSchema = pageOf('turns', turnSummarySchema);

const partSchema = z.union([
  z.object({ type: z.enum(['text', 'reasoning']), content: z.string() }),
  z.object({ type: z.literal('tool_call'), id: z.string(), name: z.string(), arguments: z.unknown() }),
  z.object({ type: z.literal('tool_call_response'), id: z.string(), response: z.string() }),
  z.object({ type: z.literal('other'), kind: z.string() }),
]);

const messageSchema = z
  .object({ role: z.enum(['system', 'user', 'assistant', 'tool']), parts: z.array(partSchema) })
  .meta({ id: 'RecordedMessage' });

export const recordedTurnSchema = turnSummarySchema
  .extend({
    /** The very body that the provider got. */
    request: z.record(z.string(), z.unknown()),
    /** The provider's reply, as if it had come in one piece. */
    reply: z.unknown(),
    report: reportSchema,
    selection: selectionSchema,
    /** The prefix, and which layer wrote each stretch of it. */
    prompt: z.object({ text: z.string(), sections: z.array(sectionSchema) }),
    /** The request's messages and the reply's, in one shape for every format. */
    messages: z.array(messageSchema),
    reply_messages: z.array(messageSchema),
    /** The calls of this turn. A result is null until a recorded request has carried it. */
    tool_calls: z.array(
      z.object({ id: z.string(), name: z.string(), arguments: z.unknown(), result: z.string().nullable() }),
    ),
    /** The id of the conversation's request before this one. */
    previous: z.string().nullable(),
  })
  .meta({ id: 'RecordedTurn' });

export type Recording = z.output<typeof recordingSchema>;
export type RecordingState = z.infer<typeof recordingStateSchema>;
export type TurnFilter = z.infer<typeof turnFilterSchema>;
export type TurnListQuery = z.infer<typeof turnListQuery>;
export type Feedback = z.infer<typeof feedbackSchema>;
export type TurnSummary = z.infer<typeof turnSummarySchema>;
export type TurnPage = z.infer<typeof turnPageSchema>;
export type RecordedMessage = z.infer<typeof messageSchema>;
export type RecordedTurn = z.infer<typeof recordedTurnSchema>;
