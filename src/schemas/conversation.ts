import { z } from 'zod';
import { approvalSchema } from './approval.ts';
import { cardSchema } from './card.ts';
import { originSchema, pageOf, warningSchema } from './common.ts';

const MAX_MESSAGE_CHARS = 100_000;

export const messageText = z
  .string({ error: 'Give the text of the message' })
  .max(MAX_MESSAGE_CHARS, `Keep it to ${MAX_MESSAGE_CHARS} characters`)
  .refine((text) => text.trim() !== '', 'Give the text of the message');

const messageId = z.string().min(1).max(200);

const fileName = z.string().max(255);

export const replyRequestSchema = z.strictObject({ text: messageText, id: messageId.optional() });

export const messageRequestSchema = z
  .strictObject({
    text: z
      .string({ error: 'Give the text of the message' })
      .max(MAX_MESSAGE_CHARS, `Keep it to ${MAX_MESSAGE_CHARS} characters`)
      .optional(),
    id: messageId.optional(),
    files: z
      .array(z.strictObject({ url: z.string().meta({ description: 'data:TYPE;base64,…' }), name: fileName.optional() }))
      .max(100)
      .optional(),
  })
  .refine(({ text, files }) => text?.trim() || files?.length, {
    path: ['text'],
    error: 'Give the text of the message',
  });

/** What the AI SDK's `useChat` posts. It is the SDK's object, so fields that Foreword does not read are let through. */
export const chatRequestSchema = z.looseObject({
  messages: z.array(
    z.looseObject({
      id: messageId.optional(),
      role: z.string(),
      parts: z.array(
        z.looseObject({
          type: z.string(),
          text: z.string().optional(),
          url: z.string().optional(),
          filename: fileName.optional(),
          state: z.string().optional(),
          /** What `addToolApprovalResponse` adds to a tool's part. */
          approval: z.looseObject({ id: z.string().max(200), approved: z.boolean().optional() }).optional(),
        }),
      ),
    }),
  ),
  trigger: z.string().optional(),
  messageId: z.string().nullish(),
});

export const answerSchema = z.object({
  /** The id of the answer in the transcript. */
  id: z.string(),
  text: z.string(),
  /** The ids of the sources that the model cited, whether or not `text` still holds their marks. */
  citations: z.array(z.string()),
  cards: z.array(cardSchema),
  /** The target that answered, as `PROVIDER:MODEL`. A token is not told. */
  model: z.string().optional(),
  /** The id of the turn's record, where the project is recorded. */
  turn: z.string().optional(),
  /** True while an operator answers in the model's place. The text is then empty, or the notice of a handover. */
  paused: z.boolean().optional(),
  /** A tool call that waits for a decision. After a decision while the model is paused, the decided one. */
  approval: approvalSchema.optional(),
  warnings: z.array(warningSchema).optional(),
});

export const transcriptMessageSchema = z
  .object({
    id: z.string(),
    role: z.enum(['user', 'assistant']),
    text: z.string(),
    citations: z.array(z.string()),
    cards: z.array(cardSchema),
    /** Who spoke in a group. */
    author: z.string().optional(),
    /** Who wrote an assistant message. `foreword` wrote the notices and apologies. */
    by: z.enum(['model', 'operator', 'foreword']).optional(),
    /** The target that answered. */
    model: z.string().optional(),
    /** The id of a reply's recorded turn, and the score that it was last given. */
    turn: z.string().optional(),
    score: z.number().optional(),
    /** A person's files. `GET …/files/ID` gives each. */
    files: z
      .array(z.object({ id: z.string(), type: z.string(), name: z.string().optional(), bytes: z.number() }))
      .optional(),
    /** Set on a bot's reply that its platform has not taken yet, or never took in full. */
    delivery: z.enum(['sending', 'failed']).optional(),
    /** The approval that this message asks for, as it stands now. */
    approval: approvalSchema.optional(),
    created_at: z.string(),
  })
  .meta({ id: 'TranscriptMessage' });

export const transcriptSchema = pageOf('messages', transcriptMessageSchema);

export const tokenRequestSchema = z.strictObject({
  origins: z.array(originSchema).min(1, 'List an origin, or leave the field out to allow any').max(20).optional(),
  /** Seconds. */
  expires_in: z
    .int()
    .min(1)
    .max(30 * 86_400)
    .default(3600),
  max_messages: z.int().min(1).max(100_000).default(100),
});

export const tokenSchema = z.object({ token: z.string(), expires_at: z.string() });

/** What an operator sees of a hosted conversation. */
export const conversationSchema = z
  .object({
    paused: z.boolean(),
    /** Messages that have no answer yet. */
    waiting: z.number(),
    /** Parts of stored replies that the platform has not taken yet. */
    unsent: z.number(),
    /** The tool calls that wait for a decision, oldest first. */
    approvals: z.array(approvalSchema),
    goal: z.string().nullable(),
    /** What stands in for the compacted turns. */
    summary: z.string().nullable(),
    /** The latest things that went wrong, newest first. */
    failures: z.array(warningSchema.extend({ created_at: z.string() })),
  })
  .meta({ id: 'Conversation' });

export type MessageRequest = z.infer<typeof messageRequestSchema>;
export type ChatRequest = z.infer<typeof chatRequestSchema>;
export type Answer = z.infer<typeof answerSchema>;
export type TranscriptMessage = z.infer<typeof transcriptMessageSchema>;
export type Transcript = z.infer<typeof transcriptSchema>;
export type TokenFields = z.output<typeof tokenRequestSchema>;
export type SessionToken = z.infer<typeof tokenSchema>;
export type ConversationStatus = z.infer<typeof conversationSchema>;
