// The model, layers and session that a request asks for, checked against what its key allows.
import { ForewordError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { isJson, type Json, objectsIn } from '../../core/json.ts';
import type { Target } from '../../core/models/registry.ts';
import type { Format, Selection } from '../../core/types.ts';
import type { Endpoint } from '../../providers/upstream/endpoints.ts';
import { withoutFolder } from '../../providers/upstream/providers.ts';
import { idSchema } from '../../schemas/common.ts';
import { selectionSchema } from '../../schemas/selection.ts';
import { type Principal, selectFor } from '../access/permissions.ts';
import { forbiddenModel, mayCallTarget } from '../models/targets.ts';
import { knownRegistry } from '../resolve/known-head.ts';
import { parse } from '../runtime/parse.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { selectForSession } from '../sessions/open.ts';
import { type SessionRef, sessionRef } from '../sessions/ref.ts';
import type { GatewayRequest } from './read.ts';

const PREFIX = 'x-foreword-';
const FIELDS = ['project', 'tenant', 'surface', 'locale', 'bot', 'chat', 'agent', 'user', 'timezone'] as const;
const KNOWN = new Set([...FIELDS, 'select', 'session'].map((name) => PREFIX + name));

export interface Selected {
  selection: Selection;
  session?: SessionRef;
  /** Whether the headers asked for any selection, even one that the key may not choose. */
  wasAsked: boolean;
}

export async function select(runtime: Runtime, { principal, endpoint, headers }: GatewayRequest): Promise<Selected> {
  const asked = askedSelection(headers);
  const id = endpoint.job === 'embed' ? undefined : askedSession(headers, principal);
  const session = id ? await sessionRef(runtime, principal, id) : undefined;
  const selection = session ? await selectForSession(runtime, principal, session, asked) : selectFor(principal, asked);
  return { selection, session, wasAsked: Object.keys(asked).length > 0 };
}

function parseSelect(value: string): Selection {
  let json: unknown;
  try {
    json = JSON.parse(decodeURIComponent(value));
  } catch {
    const detail = `${PREFIX}select is not percent-encoded JSON. Send encodeURIComponent(JSON.stringify(selection)).`;
    throw new ForewordError('invalid_request', detail);
  }
  return parse(selectionSchema, json, `${PREFIX}select`);
}

/** What the headers ask for: `x-foreword-select`, then the single fields over it. */
function askedSelection(headers: Headers): Selection {
  const ours = new Map<string, string>();
  for (const [name, value] of headers) {
    if (!name.startsWith(PREFIX)) continue;
    if (!KNOWN.has(name)) {
      throw new ForewordError('invalid_request', `Unknown header ${name}. Use any of ${[...KNOWN].join(', ')}.`);
    }
    if (value) ours.set(name, value);
  }
  const select = ours.get(`${PREFIX}select`);
  const selection = select ? parseSelect(select) : {};
  for (const field of FIELDS) {
    const value = ours.get(PREFIX + field);
    if (value) selection[field] = parse(selectionSchema.shape[field], value, PREFIX + field);
  }
  return selection;
}

/** The session that the headers name. A client's own header was not made for Foreword, so any value of it will do. */
function askedSession(headers: Headers, { session_header }: Principal): string | undefined {
  const ours = headers.get(`${PREFIX}session`);
  if (ours) return parse(idSchema, ours, `${PREFIX}session`);
  const theirs = session_header && headers.get(session_header);
  if (!theirs) return undefined;
  return idSchema.safeParse(theirs).success ? theirs : sha256(theirs);
}

/** Routers and Anthropic take other models to fall back on, and some servers read names in any letter case. */
const NAMES_MODELS = /^(models?|fallbacks|requests)$/i;

export const askedModel = (endpoint: Endpoint, body: Json) =>
  endpoint.model ?? (typeof body.model === 'string' ? body.model : 'unknown');

/** The formats of the providers that can serve a route. Embeddings and lists are alike in both of OpenAI's. */
export const formatsOf = ({ format, job }: Endpoint): Format[] =>
  format === 'openai' && job !== 'generate' ? [format, 'openai-responses'] : [format];

/** Gemini's bodies need not name the model, but may, also in each request of a batch. */
function withGeminiModel(body: Json, id: string): Json {
  const renamed = (request: Json) => ('model' in request ? { ...request, model: `models/${id}` } : request);
  return renamed(Array.isArray(body.requests) ? { ...body, requests: objectsIn(body.requests).map(renamed) } : body);
}

/** The route and the request for a target. Every other model that the request names must be one that the key may call. */
export function routeTo({ principal, endpoint: asked }: GatewayRequest, { provider, id }: Target, fields: Json) {
  const isRenamed = id !== askedModel(asked, fields);
  const endpoint = (isRenamed && asked.withModel?.(id)) || asked;
  const isGemini = endpoint.provider === 'gemini';
  const given = endpoint.unwrap?.(fields) ?? fields;
  const body = !isRenamed ? given : isGemini ? withGeminiModel(given, id) : { ...given, model: id };
  const others = Object.entries(body).flatMap(([field, value]) => (NAMES_MODELS.test(field) ? value : []));
  for (const other of others) {
    const name = isJson(other) ? other.model : other;
    const model = typeof name !== 'string' ? id : isGemini ? withoutFolder(name) : name;
    if (model !== id && !mayCallTarget(knownRegistry(), principal, { provider, id: model }))
      throw forbiddenModel(principal);
  }
  return { endpoint, body };
}
