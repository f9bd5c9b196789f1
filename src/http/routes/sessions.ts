import type { z } from 'zod';
import {
  openedSessionSchema,
  openSessionSchema,
  ownerQuery,
  previewRebaseSchema,
  rebasePreviewSchema,
  rebaseSchema,
  reportListQuery,
  reportParams,
  sessionListQuery,
  sessionPageSchema,
  sessionParams,
  sessionSchema,
  turnBlockSchema,
} from '../../schemas/session.ts';
import { assembleSchema, reportPageSchema, turnAnswerSchema, turnSchema } from '../../schemas/turn.ts';
import { selectFor } from '../../services/access/permissions.ts';
import { type Origin, recordAssembled } from '../../services/recording/record.ts';
import { parse } from '../../services/runtime/parse.ts';
import type { Runtime } from '../../services/runtime/runtime.ts';
import { listSessions } from '../../services/sessions/list.ts';
import { openSession } from '../../services/sessions/open.ts';
import { callSession, ownerOf, sessionRef } from '../../services/sessions/ref.ts';
import { sessionTurn } from '../../services/turns/in-session.ts';
import type { Assembled } from '../../services/turns/steps.ts';
import { assembleTurn } from '../../services/turns/without-session.ts';
import { readRequestJson, rewriteJson } from '../body.ts';
import { type AppContext, route } from '../route.ts';
import { wantsNewSession, wantsSelect, wantsSession } from '../wants.ts';

const SESSION = '/v1/sessions/:id';
const one = { access: 'caller', params: sessionParams, query: ownerQuery } as const;
const forReaders = { ...one, access: ['caller', 'operator'] } as const;
const assembling = (schema: z.ZodType) =>
  ({ method: 'post', rawBody: { 'application/json': schema }, response: turnAnswerSchema }) as const;

type Answered = { assembled: Assembled; turn?: string };

/** A chain and no `await`, so that nothing holds the caller's request while the assembled one is written. */
const answerTurn = <Body>(c: AppContext, schema: z.ZodType<Body>, assemble: (body: Body) => Promise<Answered>) =>
  readRequestJson(c)
    .then((json) => assemble(parse(schema, json)))
    .then(({ assembled: { request, headers, report }, turn }) => {
      Object.assign(c.env.request ?? {}, { prompt: report, turn });
      return c.body(rewriteJson(c, { request, headers, report, turn }), 200, { 'content-type': 'application/json' });
    });

const recorded = (runtime: Runtime, origin: Omit<Origin, 'source'>) => (assembled: Assembled) => ({
  assembled,
  turn: recordAssembled(runtime, origin, assembled),
});

export const routes = [
  route(
    {
      ...one,
      ...assembling(turnSchema),
      path: `${SESSION}/turns`,
      wants: wantsSession,
      summary: 'Assembles a request in a session',
    },
    async ({ c, runtime, principal, params, query }) => {
      const ref = await sessionRef(runtime, principal, params.id, query);
      return answerTurn(c, turnSchema, (body) =>
        sessionTurn(runtime, ref, body, { systemMessages: principal.system_messages, principal }).then(
          recorded(runtime, { payer: principal.id, owner: ref.owner, session: ref }),
        ),
      );
    },
  ),
  route(
    {
      ...assembling(assembleSchema),
      path: '/v1/assemble',
      wants: wantsSelect,
      summary: 'Assembles a request with no session',
      access: 'caller',
    },
    ({ c, runtime, principal }) =>
      answerTurn(c, assembleSchema, (body) => {
        const selection = selectFor(principal, body.select ?? {});
        return assembleTurn(runtime, selection, body, { systemMessages: principal.system_messages, principal }).then(
          recorded(runtime, { payer: principal.id, owner: ownerOf(principal), selection }),
        );
      }),
  ),
  route(
    {
      ...one,
      method: 'put',
      path: SESSION,
      summary: 'Opens a session, or resumes it',
      access: 'chat',
      wants: wantsNewSession,
      body: openSessionSchema,
      response: openedSessionSchema,
      statuses: [201, 200],
    },
    async ({ c, runtime, principal, params, query, body }) => {
      const { created, session } = await openSession(runtime, principal, params.id, body, query.owner);
      return c.json(session as object, created ? 201 : 200);
    },
  ),
  route(
    {
      ...forReaders,
      method: 'get',
      path: SESSION,
      summary: 'Reads a session and checks it for drift',
      response: sessionSchema,
    },
    async ({ runtime, principal, params, query }) => {
      const ref = await sessionRef(runtime, principal, params.id, { ...query, reading: true });
      return callSession(runtime, ref, (session, requestId) => session.view(requestId, ref));
    },
  ),
  route(
    {
      ...one,
      method: 'post',
      path: `${SESSION}/rebase`,
      summary: 'Adopts the current layers',
      body: rebaseSchema,
      response: sessionSchema,
    },
    async ({ runtime, principal, params, query, body }) => {
      const ref = await sessionRef(runtime, principal, params.id, query);
      return callSession(runtime, ref, (session, requestId) => session.rebaseWith(requestId, ref, body));
    },
  ),
  route(
    {
      ...one,
      method: 'post',
      path: `${SESSION}/rebase/preview`,
      summary: 'Shows what a rebase would adopt',
      body: previewRebaseSchema,
      response: rebasePreviewSchema,
    },
    async ({ runtime, principal, params, query, body }) => {
      const ref = await sessionRef(runtime, principal, params.id, { ...query, reading: true });
      return callSession(runtime, ref, (session, requestId) => session.previewRebase(requestId, ref, body.variables));
    },
  ),
  route(
    {
      ...forReaders,
      method: 'get',
      path: `${SESSION}/reports/:report/turn-block`,
      summary: "Reads the text of a request's turn block",
      params: reportParams,
      response: turnBlockSchema,
    },
    async ({ runtime, principal, params, query }) => {
      // A block may hold a person's memories, so an editor cannot read those of another owner.
      const ref = await sessionRef(runtime, principal, params.id, query);
      return callSession(runtime, ref, (session, requestId) => session.turnBlock(requestId, ref, params.report));
    },
  ),
  route(
    {
      ...forReaders,
      method: 'get',
      path: `${SESSION}/reports`,
      summary: 'Lists context reports, newest first',
      query: reportListQuery,
      response: reportPageSchema,
    },
    async ({ runtime, principal, params, query: { owner, limit, cursor } }) => {
      const ref = await sessionRef(runtime, principal, params.id, { owner, reading: true });
      return callSession(runtime, ref, (session, requestId) =>
        session.reports(requestId, ref, limit, cursor ? Number(cursor) : undefined),
      );
    },
  ),
  route(
    { ...one, method: 'delete', path: SESSION, summary: 'Erases a session', statuses: [204] },
    async ({ runtime, principal, params, query }) => {
      const ref = await sessionRef(runtime, principal, params.id, query);
      return callSession(runtime, ref, (session, requestId) => session.erase(requestId, ref));
    },
  ),
  route(
    {
      method: 'get',
      path: '/v1/sessions',
      summary: 'Lists sessions',
      access: forReaders.access,
      query: sessionListQuery,
      response: sessionPageSchema,
    },
    ({ runtime, principal, query }) => listSessions(runtime, principal, query),
  ),
];
