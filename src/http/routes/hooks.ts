import { z } from 'zod';
import { LIMITS } from '../../core/constants.ts';
import { receiveWebhook } from '../../services/conversations/receive.ts';
import { readBytes } from '../body.ts';
import { parseJson } from '../parse-json.ts';
import { route } from '../route.ts';

const params = z.object({ name: z.string().toLowerCase().max(64) });

/** Slack sends the press of a button as a form. */
const BODIES = {
  'application/json': z.looseObject({}),
  'application/x-www-form-urlencoded': z.object({ payload: z.string() }),
};

const hook = (method: 'GET' | 'POST', summary: string) =>
  route(
    {
      method: method === 'GET' ? 'get' : 'post',
      path: '/hooks/:name',
      summary,
      access: 'public',
      params,
      rawBody: method === 'GET' ? undefined : BODIES,
    },
    async ({ c, runtime, params }) => {
      const { headers, url } = c.req.raw;
      const body = await readBytes(c, LIMITS.bodyBytes);
      const request = { method, headers, query: new URL(url).searchParams, body, now: runtime.now() };
      return receiveWebhook(runtime, params.name, request, parseJson);
    },
  );

export const routes = [
  hook('POST', "A bot's webhook, signed by its platform"),
  hook('GET', "WhatsApp's check of a bot's webhook"),
];
