import { z } from 'zod';
import { LIMITS } from '../../core/constants.ts';
import { decisionSchema } from '../../schemas/approval.ts';
import { pageQuery } from '../../schemas/common.ts';
import {
  answerSchema,
  chatRequestSchema,
  conversationSchema,
  messageRequestSchema,
  replyRequestSchema,
  tokenRequestSchema,
  tokenSchema,
  transcriptMessageSchema,
  transcriptSchema,
} from '../../schemas/conversation.ts';
import { ownerQuery, sessionParams } from '../../schemas/session.ts';
import { readerOf, sendDecision, sendMessage, streamChat } from '../../services/conversations/receive.ts';
import { callConversation } from '../../services/conversations/stub.ts';
import { issueToken } from '../../services/conversations/tokens.ts';
import type { AnswerStream } from '../../services/conversations/ui-stream.ts';
import { parse } from '../../services/runtime/parse.ts';
import { sessionRef } from '../../services/sessions/ref.ts';
import { readJson } from '../body.ts';
import { admitVisitor, tokenCors } from '../chat-access.ts';
import { fileResponse } from '../file-response.ts';
import { pageResponse } from '../page-response.ts';
import { type AppContext, type RouteGroup, route } from '../route.ts';
import { wantsConversation } from '../wants.ts';

const SESSION = '/v1/sessions/:id';
const UI_STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-vercel-ai-ui-message-stream': 'v1',
  'x-accel-buffering': 'no',
};

function withTurn<Reply extends { turn?: string }>(c: AppContext, reply: Reply): Reply {
  if (c.env.request) c.env.request.turn = reply.turn;
  return reply;
}

const uiStream = (c: AppContext, stream: AnswerStream) => c.body(withTurn(c, stream).body, 200, UI_STREAM_HEADERS);

const owned = { params: sessionParams, query: ownerQuery };
/** These check the key or token first, and only then read the body. */
const forVisitors = {
  ...owned,
  access: 'public',
  security: "Needs the role admin, editor, caller or chat, or the session's token.",
} as const;
const forOperators = { ...owned, access: ['caller', 'operator'], response: conversationSchema } as const;

const pauseRoute = (method: 'put' | 'delete', summary: string) =>
  route(
    { ...forOperators, method, path: `${SESSION}/pause`, summary },
    async ({ runtime, principal, params, query }) => {
      const ref = await sessionRef(runtime, principal, params.id, query);
      return callConversation(runtime, ref, (conversation, requestId) =>
        conversation.setPaused(requestId, ref, method === 'put'),
      );
    },
  );

export const configure: RouteGroup['configure'] = (app) => {
  for (const path of ['messages', 'chat', 'chat/:chat/stream', 'stop', 'files/:file', 'approvals/*'])
    app.use(`${SESSION}/${path}`, tokenCors);
};

export const routes = [
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${SESSION}/messages`,
      summary: 'Sends a message and waits for the answer',
      wants: wantsConversation,
      rawBody: { 'application/json': messageRequestSchema },
      response: answerSchema,
    },
    async ({ c, runtime, params, query }) => {
      const visitor = await admitVisitor(c, params.id, query.owner);
      const message = parse(messageRequestSchema, await readJson(c, LIMITS.turnBytes));
      return withTurn(c, await sendMessage(runtime, visitor, message));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${SESSION}/chat`,
      summary: "Answers the AI SDK's useChat with a UI message stream",
      wants: wantsConversation,
      rawBody: { 'application/json': chatRequestSchema },
    },
    async ({ c, runtime, params, query }) => {
      const visitor = await admitVisitor(c, params.id, query.owner);
      const request = parse(chatRequestSchema, await readJson(c, LIMITS.turnBytes));
      return uiStream(c, await streamChat(runtime, visitor, request));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${SESSION}/chat/:chat/stream`,
      summary: "Streams the answer under way from its start, for useChat's resume",
      params: sessionParams.extend({ chat: z.string().max(200) }),
      statuses: [200, 204],
    },
    async ({ c, runtime, params, query }) => {
      const visitor = await admitVisitor(c, params.id, query.owner);
      const stream = await callConversation(runtime, visitor.ref, (conversation, requestId) =>
        conversation.resume(requestId, visitor.ref, readerOf(visitor)),
      );
      return stream ? uiStream(c, stream) : c.body(null, 204);
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${SESSION}/stop`,
      summary: 'Stops the model, and keeps what it has written as the answer',
      response: z.object({ stopped: z.boolean() }),
    },
    async ({ c, runtime, params, query }) => {
      const { ref, token } = await admitVisitor(c, params.id, query.owner);
      return callConversation(runtime, ref, (conversation, requestId) => conversation.stop(requestId, ref, token));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${SESSION}/files/:file`,
      summary: 'Gives a file that a person sent',
      params: sessionParams.extend({ file: z.string().max(64) }),
    },
    async ({ c, runtime, params, query }) => {
      const { ref, token } = await admitVisitor(c, params.id, query.owner);
      return fileResponse(
        await callConversation(runtime, ref, (conversation, requestId) =>
          conversation.file(requestId, ref, params.file, token),
        ),
      );
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${SESSION}/approvals/:approval`,
      summary: 'Approves or declines a tool call, and waits for what the model says next',
      security: "Needs the session's token, a key that may chat in it, or an operator's key.",
      params: sessionParams.extend({ approval: z.string().max(200) }),
      rawBody: { 'application/json': decisionSchema },
      response: answerSchema,
    },
    async ({ c, runtime, params, query }) => {
      const visitor = await admitVisitor(c, params.id, query.owner, { deciding: true });
      const { approve } = parse(decisionSchema, await readJson(c, LIMITS.bodyBytes));
      return withTurn(c, await sendDecision(runtime, visitor, params.approval, approve));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${SESSION}/messages`,
      summary: 'Reads the transcript, oldest first',
      security: "Needs the role admin, editor, operator, caller or chat, or the session's token.",
      query: pageQuery.extend(ownerQuery.shape),
      response: transcriptSchema,
    },
    async ({ c, runtime, params, query }) => {
      const visitor = await admitVisitor(c, params.id, query.owner);
      const page = await callConversation(runtime, visitor.ref, (conversation, requestId) =>
        conversation.transcript(requestId, visitor.ref, query, readerOf(visitor)),
      );
      return pageResponse(c, page, 'messages');
    },
  ),
  route(
    {
      ...owned,
      method: 'post',
      path: `${SESSION}/tokens`,
      summary: 'Makes a token with which a browser can chat in this session and read its transcript',
      access: 'chat',
      body: tokenRequestSchema,
      response: tokenSchema,
    },
    async ({ runtime, principal, params, query, body }) =>
      issueToken(runtime, { principal, ref: await sessionRef(runtime, principal, params.id, query) }, body),
  ),
  route(
    {
      ...forOperators,
      method: 'get',
      path: `${SESSION}/conversation`,
      summary: 'Shows what is waiting and what failed',
    },
    async ({ runtime, principal, params, query }) => {
      const ref = await sessionRef(runtime, principal, params.id, { ...query, reading: true });
      return callConversation(runtime, ref, (conversation, requestId) => conversation.describe(requestId, ref));
    },
  ),
  pauseRoute('put', 'Stops the model from answering'),
  pauseRoute('delete', 'Lets the model answer again'),
  route(
    {
      ...forOperators,
      method: 'post',
      path: `${SESSION}/replies`,
      summary: "Replies in the bot's place",
      body: replyRequestSchema,
      response: transcriptMessageSchema,
      statuses: [201],
    },
    async ({ runtime, principal, params, query, body }) => {
      const ref = await sessionRef(runtime, principal, params.id, query);
      const { id = crypto.randomUUID(), text } = body;
      return callConversation(runtime, ref, (conversation, requestId) => conversation.reply(requestId, ref, id, text));
    },
  ),
];
