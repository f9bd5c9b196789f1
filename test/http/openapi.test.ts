import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';

const fw = await startForeword();
afterAll(() => fw.stop());

test('the OpenAPI document needs no key and describes the routes', async () => {
  const { paths } = await fw.ok('GET', '/openapi.json', undefined, { key: null });
  expect(Object.keys(paths)).toContain('/health');
});

test('an unknown route is a problem document', async () => {
  const reply = await fw.call('GET', '/v1/nothing');
  expect(reply.headers.get('content-type')).toBe('application/problem+json');
  expect(reply.body).toMatchObject({ status: 404, code: 'not_found' });
});

const MANY = 200_000;
const WRONG = { list: `[${'0,'.repeat(MANY)}0]`, map: `{${Array.from({ length: MANY }, (_, at) => `"${at}!":0`)}}` };

/** For each list and map that a schema holds, a body with a mark in its place. A named schema is followed once. */
function* bodiesFor(schema, schemas, followed) {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (!followed.has(name)) yield* bodiesFor(schemas[name], schemas, followed.add(name));
    return;
  }
  const within = (inner) => [...bodiesFor(inner, schemas, followed)];
  yield* [schema.anyOf, schema.oneOf, schema.allOf].flat().filter(Boolean).flatMap(within);
  if (schema.items) yield* ['<list>', ...within(schema.items).map((item) => [item])];
  if (Object.keys(schema.additionalProperties || {}).length > 0)
    yield* ['<map>', ...within(schema.additionalProperties).map((shared) => ({ shared }))];
  const fields = Object.entries(schema.properties ?? {});
  const tags = Object.fromEntries(fields.flatMap(([name, field]) => (field.enum ? [[name, field.enum[0]]] : [])));
  for (const [name, field] of fields) yield* within(field).map((value) => ({ ...tags, [name]: value }));
}

test('any list or map of any request, when full of wrong items, is refused in a few words', async () => {
  const { paths, components } = await fw.ok('GET', '/openapi.json');
  const followed = new Set();
  const requests = new Map();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { requestBody }] of Object.entries(methods)) {
      const schema = requestBody?.content['application/json']?.schema ?? {};
      const address = path.replace('{revision}', '1').replaceAll(/\{\w+\}/g, 'shared');
      for (const body of bodiesFor(schema, components.schemas, followed))
        requests.set(JSON.stringify(body), [method.toUpperCase(), address]);
    }
  }
  expect([...requests.keys()]).toEqual(expect.arrayContaining([expect.stringContaining('"locks":"<list>"')]));
  const faults = [];
  for (const [body, [method, address]] of requests) {
    const { status, text } = await fw.call(
      method,
      address,
      body.replace(/"<(list|map)>"/, (_, kind) => WRONG[kind]),
    );
    if (status < 400 || status >= 500 || text.length > 2000) faults.push([method, address, body, status, text.length]);
  }
  expect(faults).toEqual([]);
});

test("so is a list in a layer file's front matter", async () => {
  const file = `---\nlocks: [${'x,'.repeat(MANY)}]\n---\n`;
  const reply = await fw.call('PUT', '/v1/layers/shared?note=n', file, {
    headers: { 'content-type': 'text/markdown' },
  });
  expect([reply.status, reply.text.length < 2000]).toEqual([400, true]);
});
