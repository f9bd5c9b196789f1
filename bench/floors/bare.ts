// The floor: a Hono Worker that does the least that each measured route must.
import { DurableObject } from 'cloudflare:workers';
import { Hono } from 'hono';

export class Session extends DurableObject {
  write(value) {
    this.ctx.storage.kv.put('last', value);
  }
}
export class EvalRun extends DurableObject {}
export class Indexer extends DurableObject {}
export class Meter extends DurableObject {}
export class Person extends DurableObject {}
export class RecordShard extends DurableObject {}
export class RecordIndex extends DurableObject {}

let bytes = '';

export default new Hono()
  .put('/bytes', async (c) => {
    bytes = await c.req.text();
    await c.env.CACHE.put('bytes', bytes);
    return c.body(null, 204);
  })
  .all('/bytes', (c) => c.body(bytes, 200, { 'content-type': 'application/json' }))
  .post('/read', async (c) => {
    await c.req.json();
    return c.body(bytes, 200, { 'content-type': 'application/json' });
  })
  .get('/stored/:queries', async (c) => {
    for (let left = Number(c.req.param('queries')); left > 0; left--) await c.env.DB.prepare('select 1').all();
    return c.json(await c.env.CACHE.get('bytes', 'json'));
  })
  .post('/forward/:session/v1/chat/completions', async (c) => {
    const body = await c.req.arrayBuffer();
    if (c.req.param('session') !== 'none') await c.env.SESSIONS.getByName(c.req.param('session')).write(Date.now());
    const headers = { 'content-type': 'application/json' };
    return fetch(`${c.env.FOREWORD_OPENAI_BASE_URL}/chat/completions`, { method: 'POST', headers, body });
  })
  .post('/echo/:session', async (c) => {
    const body = await c.req.json();
    await c.env.SESSIONS.getByName(c.req.param('session')).write(Date.now());
    return c.json(body);
  });
