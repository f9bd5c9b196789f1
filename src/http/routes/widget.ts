import type { MiddlewareHandler } from 'hono';
import { z } from 'zod';
import packed from '../../../dist/widget/files.bin';
import { LIMITS } from '../../core/constants.ts';
import { ForewordError } from '../../core/errors.ts';
import { decisionSchema } from '../../schemas/approval.ts';
import { botNameSchema } from '../../schemas/bot.ts';
import { pageQuery } from '../../schemas/common.ts';
import { messageRequestSchema, tokenSchema } from '../../schemas/conversation.ts';
import { feedbackSchema, turnParams } from '../../schemas/record.ts';
import { visitSchema, widgetSettingsSchema, widgetStateSchema } from '../../schemas/widget.ts';
import { giveFeedback } from '../../services/conversations/feedback.ts';
import { callConversation } from '../../services/conversations/stub.ts';
import { parse } from '../../services/runtime/parse.ts';
import { decideInWidget, openSocket, sendFromWidget } from '../../services/widget/chat.ts';
import { requireWebBot } from '../../services/widget/guards.ts';
import { beginVisit, visitorOf } from '../../services/widget/visitors.ts';
import { presentedKey } from '../auth.ts';
import { readJson } from '../body.ts';
import { fileResponse } from '../file-response.ts';
import { pageResponse } from '../page-response.ts';
import { preflight } from '../preflight.ts';
import { type AppContext, type AppEnv, type RouteGroup, route } from '../route.ts';

const files: Record<'widget.js' | 'widget-cards.js' | 'try.html', string> = JSON.parse(
  new TextDecoder().decode(packed),
);

const BOT = '/widget/:bot';
/** A browser can send a socket no header but its protocols, so the token is the second of them. */
const PROTOCOL = 'foreword';
const VISIT_BYTES = 10_000;
const TRY_POLICY =
  "default-src 'self'; script-src 'self' https://challenges.cloudflare.com; frame-src https://challenges.cloudflare.com; img-src blob:; base-uri 'none'; frame-ancestors 'none'";

const params = z.object({ bot: botNameSchema });
const forVisitors = { access: 'public', security: "Needs a visitor's token.", params } as const;

const addressOf = (c: AppContext) => c.req.header('cf-connecting-ip');
const admit = async (c: AppContext, name: string, token = presentedKey(c)) =>
  visitorOf(c.env, await requireWebBot(c.env, name), token);

/** A request with no `Origin` passes: only browsers send one, and any other program could forge it. */
const onlyFromOrigins: MiddlewareHandler<AppEnv> = async (c, next) => {
  const origin = c.req.header('origin');
  if (c.req.method === 'OPTIONS') return preflight(c);
  if (!origin || origin === new URL(c.req.url).origin) return next();
  const { web } = await requireWebBot(c.env, parse(botNameSchema, c.req.param('bot')));
  if (!web.origins.includes(origin)) throw new ForewordError('forbidden', `Add ${origin} to this bot's origins.`);
  return next();
};

/** A page that is not listed reads only its refusal, so that whoever installs the widget sees the cause. */
const readableAnywhere: MiddlewareHandler<AppEnv> = async (c, next) => {
  await next();
  c.res.headers.set('access-control-allow-origin', '*');
};

export const configure: RouteGroup['configure'] = (app) => app.use(`${BOT}/*`, readableAnywhere, onlyFromOrigins);

const scriptRoute = (name: 'widget.js' | 'widget-cards.js', summary: string) =>
  route({ method: 'get', path: `/${name}`, summary, access: 'public' }, () => {
    const headers = {
      'content-type': 'text/javascript; charset=utf-8',
      'cache-control': 'public, max-age=600',
      'access-control-allow-origin': '*',
      'x-content-type-options': 'nosniff',
    };
    return new Response(files[name], { headers });
  });

export const routes = [
  scriptRoute('widget.js', 'The web chat'),
  scriptRoute('widget-cards.js', "The widget's views of cards, which it loads for the first card"),
  route(
    { method: 'get', path: `${BOT}/try`, summary: 'A page on which to try the widget', access: 'public', params },
    async ({ c, runtime, params }) => {
      const { name } = await requireWebBot(runtime, params.bot);
      return c.html(files['try.html'].replaceAll('__BOT__', name), 200, { 'content-security-policy': TRY_POLICY });
    },
  ),
  route(
    {
      method: 'get',
      path: `${BOT}/settings`,
      summary: 'What a new visitor must know',
      access: 'public',
      params,
      response: widgetSettingsSchema,
    },
    async ({ runtime, params }) => ({
      turnstile_site_key: (await requireWebBot(runtime, params.bot)).web.turnstile_site_key,
    }),
  ),
  route(
    {
      method: 'post',
      path: `${BOT}/visits`,
      summary: "Gives a visitor's token",
      access: 'public',
      params,
      rawBody: { 'application/json': visitSchema },
      response: tokenSchema,
    },
    async ({ c, runtime, params }) => {
      const bot = await requireWebBot(runtime, params.bot);
      return beginVisit(runtime, bot, parse(visitSchema, await readJson(c, VISIT_BYTES)), addressOf(c));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${BOT}/messages`,
      summary: "Reads the visitor's conversation",
      query: pageQuery,
      response: widgetStateSchema,
    },
    async ({ c, runtime, params, query }) => {
      const { ref } = await admit(c, params.bot);
      c.header('cache-control', 'no-store');
      const state = await callConversation(runtime, ref, (conversation, requestId) =>
        conversation.widgetState(requestId, query),
      );
      return pageResponse(c, state, 'messages');
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${BOT}/messages`,
      summary: 'Stores a message, whose answer comes over the socket',
      rawBody: { 'application/json': messageRequestSchema },
      statuses: [204],
    },
    async ({ c, runtime, params }) => {
      const visitor = await admit(c, params.bot);
      const message = parse(messageRequestSchema, await readJson(c, LIMITS.turnBytes));
      const [language] = c.req.header('accept-language')?.split(/[,;]/, 1) ?? [];
      return sendFromWidget(runtime, visitor, message, { address: addressOf(c), language });
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${BOT}/stop`,
      summary: 'Stops the model',
      response: z.object({ stopped: z.boolean() }),
    },
    async ({ c, runtime, params }) => {
      const { ref } = await admit(c, params.bot);
      return callConversation(runtime, ref, (conversation, requestId) => conversation.stop(requestId, ref));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${BOT}/approvals/:approval`,
      summary: 'Approves or declines a tool call',
      params: params.extend({ approval: z.string().max(200) }),
      rawBody: { 'application/json': decisionSchema },
      statuses: [204],
    },
    async ({ c, runtime, params }) => {
      const visitor = await admit(c, params.bot);
      return decideInWidget(
        runtime,
        visitor,
        params.approval,
        parse(decisionSchema, await readJson(c, VISIT_BYTES)).approve,
      );
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'post',
      path: `${BOT}/turns/:id/feedback`,
      summary: 'Scores an answer',
      params: params.extend(turnParams.shape),
      rawBody: { 'application/json': feedbackSchema },
      response: feedbackSchema,
    },
    async ({ c, runtime, params }) => {
      const { ref } = await admit(c, params.bot);
      return giveFeedback(runtime, { session: ref }, params.id, parse(feedbackSchema, await readJson(c, VISIT_BYTES)));
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${BOT}/files/:file`,
      summary: 'Gives a file that the visitor sent',
      params: params.extend({ file: z.string().max(64) }),
    },
    async ({ c, runtime, params }) => {
      const { ref } = await admit(c, params.bot);
      return fileResponse(
        await callConversation(runtime, ref, (conversation, requestId) =>
          conversation.file(requestId, ref, params.file),
        ),
      );
    },
  ),
  route(
    {
      ...forVisitors,
      method: 'get',
      path: `${BOT}/socket`,
      summary: 'A WebSocket that brings answers as they are written',
    },
    async ({ c, runtime, params }) => {
      const [, token = ''] = c.req.header('sec-websocket-protocol')?.split(/,\s*/) ?? [];
      const visitor = await admit(c, params.bot, token);
      if (c.req.header('upgrade')?.toLowerCase() !== 'websocket')
        throw new ForewordError('invalid_request', 'Open this address as a WebSocket.');
      const webSocket = await openSocket(runtime, visitor);
      return new Response(null, { status: 101, webSocket, headers: { 'sec-websocket-protocol': PROTOCOL } });
    },
  ),
];
