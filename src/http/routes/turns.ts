import { z } from 'zod';
import { idSchema, nameSchema } from '../../schemas/common.ts';
import {
  feedbackSchema,
  recordedTurnSchema,
  recordingSchema,
  recordingStateSchema,
  stopRecordingQuery,
  turnListQuery,
  turnPageSchema,
  turnParams,
} from '../../schemas/record.ts';
import { rerunRequestSchema, rerunSchema, turnCaseSchema } from '../../schemas/rerun.ts';
import { requireOrigin } from '../../services/access/origins.ts';
import { requireProject } from '../../services/access/permissions.ts';
import { giveFeedback } from '../../services/conversations/feedback.ts';
import { isSessionToken, verifyToken } from '../../services/conversations/tokens.ts';
import { cancelRerun, readRerun, startRerun } from '../../services/evals/rerun/reruns.ts';
import { caseOf } from '../../services/recording/case.ts';
import { readRecording, startRecording, stopRecording } from '../../services/recording/settings.ts';
import { type Asker, listTurns, readTurnRecord, requireRecord } from '../../services/recording/turns.ts';
import { parse } from '../../services/runtime/parse.ts';
import { authenticate, presentedKey } from '../auth.ts';
import { readJson } from '../body.ts';
import { tokenCors } from '../chat-access.ts';
import { type AppContext, type RouteGroup, route } from '../route.ts';

const FEEDBACK = '/v1/turns/:id/feedback';
const FEEDBACK_BYTES = 20_000;
const RECORDING = { path: '/v1/projects/:project/recording', params: z.object({ project: nameSchema }) };
const forReaders = { method: 'get', access: ['caller', 'operator'] } as const;
const oneRerun = { access: 'editor', params: z.object({ id: idSchema }), response: rerunSchema } as const;

async function askerOf(c: AppContext): Promise<Asker> {
  const credential = presentedKey(c);
  const origin = c.req.header('origin');
  if (isSessionToken(credential)) return { session: (await verifyToken(c.env, credential, undefined, origin)).ref };
  const principal = await authenticate(c, ['chat', 'operator']);
  requireOrigin(principal, origin);
  // A page that calls the gateway with its key scores the answer with it too.
  if (origin && principal.origins) c.header('access-control-allow-origin', origin);
  return { principal };
}

export const configure: RouteGroup['configure'] = (app) => app.use(FEEDBACK, tokenCors);

export const routes = [
  route(
    {
      ...RECORDING,
      method: 'get',
      summary: "Says whether a project's turns are recorded",
      access: ['viewer', 'operator'],
      response: recordingStateSchema,
    },
    ({ runtime, principal, params }) => {
      requireProject(principal, params.project);
      return readRecording(runtime, params.project);
    },
  ),
  route(
    {
      ...RECORDING,
      method: 'put',
      summary: "Records a project's turns",
      access: 'editor',
      body: recordingSchema,
      response: recordingStateSchema,
    },
    ({ runtime, principal, params, body }) => {
      requireProject(principal, params.project);
      return startRecording(runtime, principal, params.project, body);
    },
  ),
  route(
    {
      ...RECORDING,
      method: 'delete',
      summary: "Stops recording a project's turns",
      access: 'editor',
      query: stopRecordingQuery,
      statuses: [204],
    },
    ({ runtime, principal, params, query }) => {
      requireProject(principal, params.project);
      return stopRecording(runtime, principal, params.project, query.erase);
    },
  ),
  route(
    {
      ...forReaders,
      path: '/v1/turns',
      summary: 'Finds recorded turns, newest first',
      query: turnListQuery,
      response: turnPageSchema,
    },
    ({ runtime, principal, query }) => listTurns(runtime, principal, query),
  ),
  route(
    {
      ...forReaders,
      path: '/v1/turns/:id',
      summary: 'Reads what the model saw in a turn, and what it answered',
      params: turnParams,
      response: recordedTurnSchema,
    },
    ({ runtime, principal, params }) => readTurnRecord(runtime, principal, params.id),
  ),
  route(
    {
      ...forReaders,
      path: '/v1/turns/:id/case',
      summary: 'Gives a turn as an eval case, and stores nothing',
      params: turnParams,
      response: turnCaseSchema,
    },
    async ({ runtime, principal, params }) => caseOf((await requireRecord(runtime, principal, params.id)).record),
  ),
  route(
    {
      method: 'post',
      path: FEEDBACK,
      summary: 'Scores a turn',
      access: 'public',
      security: "Needs a key of the turn's owner, one that may read the turn, or its session's token.",
      params: turnParams,
      rawBody: { 'application/json': feedbackSchema },
      response: feedbackSchema,
    },
    async ({ c, runtime, params }) => {
      const asker = await askerOf(c);
      return giveFeedback(runtime, asker, params.id, parse(feedbackSchema, await readJson(c, FEEDBACK_BYTES)));
    },
  ),
  route(
    {
      method: 'post',
      path: '/v1/reruns',
      summary: 'Starts running recorded turns against a draft or a revision',
      access: 'editor',
      body: rerunRequestSchema,
      response: rerunSchema,
      statuses: [202],
    },
    ({ runtime, principal, body }) => startRerun(runtime, principal, body),
  ),
  route(
    {
      ...oneRerun,
      method: 'get',
      path: '/v1/reruns/:id',
      summary: 'Reads a rerun, with its progress and answers so far',
    },
    ({ runtime, principal, params }) => readRerun(runtime, principal, params.id),
  ),
  route(
    {
      ...oneRerun,
      method: 'post',
      path: '/v1/reruns/:id/cancel',
      summary: 'Cancels a rerun, which keeps its answers so far',
    },
    ({ runtime, principal, params }) => cancelRerun(runtime, principal, params.id),
  ),
];
