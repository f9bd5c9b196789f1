import { z } from 'zod';
import { pageQuery } from '../../schemas/common.ts';
import { changeResultSchema } from '../../schemas/layer.ts';
import { queryNumber } from '../../schemas/query-number.ts';
import {
  exportPageSchema,
  importSchema,
  restoreSchema,
  revisionListQuery,
  revisionListSchema,
  revisionSchema,
} from '../../schemas/revision.ts';
import { restoreRevision } from '../../services/history/restore.ts';
import { listRevisions, readRevision } from '../../services/history/revisions.ts';
import { exportHistory, importHistory } from '../../services/history/transfer.ts';
import { pageResponse } from '../page-response.ts';
import { route } from '../route.ts';

const params = z.object({ revision: queryNumber });

export const routes = [
  route(
    {
      method: 'get',
      path: '/v1/revisions',
      summary: 'Lists revisions, newest first',
      access: 'viewer',
      tenantEditors: true,
      query: revisionListQuery,
      response: revisionListSchema,
    },
    ({ runtime, principal, query }) => listRevisions(runtime, principal, query),
  ),
  route(
    {
      method: 'get',
      path: '/v1/revisions/:revision',
      summary: 'Reads a revision with its diff',
      access: 'viewer',
      tenantEditors: true,
      params,
      query: pageQuery,
      response: revisionSchema,
    },
    async ({ c, runtime, principal, params, query }) =>
      pageResponse(c, await readRevision(runtime, principal, params.revision, query), 'changes'),
  ),
  route(
    {
      method: 'post',
      path: '/v1/revisions/:revision/restore',
      summary: 'Brings layers back as they were, in a new revision',
      access: 'editor',
      tenantEditors: true,
      params,
      body: restoreSchema,
      response: changeResultSchema,
    },
    ({ runtime, principal, params, body }) => restoreRevision(runtime, principal, params.revision, body),
  ),
  route(
    {
      method: 'get',
      path: '/v1/export',
      summary: 'Reads every version of every layer, oldest first',
      access: 'viewer',
      query: pageQuery,
      response: exportPageSchema,
    },
    ({ runtime, principal, query }) => exportHistory(runtime, principal, query),
  ),
  route(
    {
      method: 'post',
      path: '/v1/import',
      summary: 'Stores one page of an export in an empty store',
      access: 'admin',
      body: importSchema,
      response: z.object({ revision: z.number() }),
    },
    ({ runtime, body }) => importHistory(runtime, body.entries),
  ),
];
