import { z } from 'zod';
import type { Selection } from '../../core/types.ts';
import { resolutionSchema } from '../../schemas/resolution.ts';
import { selectionQuery, selectionSchema } from '../../schemas/selection.ts';
import { selectFor } from '../../services/access/permissions.ts';
import { clockBlock, type Resolved, resolvePrefix } from '../../services/resolve/resolve.ts';
import type { Runtime } from '../../services/runtime/runtime.ts';
import { etagOf, matchesTag } from '../etag.ts';
import { route } from '../route.ts';
import { wantsBody, wantsQuery } from '../wants.ts';

const resolveSchema = selectionSchema.extend({
  draft: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('For editors: layers by id, to stand in for the stored ones'),
});

function reply(
  { revision, storeRevision, prefix, fit, base, config, stale, source }: Omit<Resolved, 'name'>,
  tail?: string,
  etag?: string,
): Response {
  const { fingerprint, text, tokens, warnings, sections } = prefix;
  const response = Response.json({
    revision,
    store_revision: storeRevision,
    budget: fit.budget,
    base,
    config,
    stale,
    tail,
    fingerprint,
    text,
    tokens,
    warnings,
    sections,
  });
  response.headers.set('x-foreword-source', source);
  if (etag) response.headers.set('etag', etag);
  return response;
}

function noted({ request }: Runtime, { project, tenant }: Selection, resolved: Resolved): Resolved {
  if (request)
    request.prompt = { project, tenant, revision: resolved.revision, fingerprint: resolved.prefix.fingerprint };
  return resolved;
}

export const routes = [
  route(
    {
      method: 'get',
      path: '/v1/resolve',
      summary: 'Resolves a selection, with an ETag and no tail',
      access: ['caller', 'viewer'],
      wants: wantsQuery,
      query: selectionQuery,
      response: resolutionSchema,
      statuses: [200, 304],
    },
    async ({ c, runtime, principal, query }) => {
      const selection = selectFor(principal, query);
      const resolved = noted(runtime, selection, await resolvePrefix(runtime, selection));
      // The name covers the text and its sources. An edit to another chain leaves the tag valid.
      const version = `${resolved.name.slice(0, 32)}${resolved.stale ? '-stale' : ''}`;
      const known = c.req.header('if-none-match');
      if (!known || !matchesTag(known, version)) return reply(resolved, undefined, etagOf(version));
      return c.body(null, 304, { etag: etagOf(version), 'x-foreword-source': resolved.source });
    },
  ),
  route(
    {
      method: 'post',
      path: '/v1/resolve',
      summary: 'Resolves a selection',
      access: ['caller', 'viewer'],
      wants: wantsBody,
      body: resolveSchema,
      response: resolutionSchema,
    },
    async ({ runtime, principal, body: { draft, ...asked } }) => {
      const selection = selectFor(principal, asked);
      const resolved = draft
        ? await (await import('../../services/layers/preview.ts')).resolveDraft(runtime, principal, selection, draft)
        : noted(runtime, selection, await resolvePrefix(runtime, selection));
      return reply(resolved, await clockBlock(runtime, selection, resolved));
    },
  ),
];
