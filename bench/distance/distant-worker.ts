// Foreword with its storage far away. `/trips` gives the calls to D1, KV and objects since it was last asked.
import worker from '../../workers/index.ts';

export * from '../../workers/index.ts';

const DELAYS_MS = { D1: 150, KV: 30, object: 30 };

/** The benchmark loads this module twice, and both copies note their calls in one list. */
globalThis.distance ??= { trips: [], slowed: new WeakSet() };
const { trips, slowed } = globalThis.distance;

async function afterDelay(store, isWrite, work) {
  const start = Date.now();
  await scheduler.wait(DELAYS_MS[store]);
  return work().finally(() => trips.push({ store, isWrite, start, end: Date.now() }));
}

function slow(object, method, store, isWrite = (..._) => false) {
  const shared = Object.getPrototypeOf(object);
  if (slowed.has(shared)) return;
  slowed.add(shared);
  const original = shared[method];
  shared[method] = function (...args) {
    return afterDelay(store, isWrite(...args), () => original.apply(this, args));
  };
}

const distant = (namespace) => ({
  getByName(name) {
    const stub = namespace.getByName(name);
    return new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...args) =>
            afterDelay('object', false, async () => stub[method](...args)),
      },
    );
  },
});

export default {
  fetch(request, env, context) {
    if (request.url.endsWith('/trips')) return Response.json(trips.splice(0));
    // Every query of D1's binding goes through this method, in objects too.
    slow(env.DB.withSession(), '_sendOrThrow', 'D1', (_, sql) => /^\s*(insert|update|delete)/.test([sql].flat()[0]));
    slow(env.CACHE, 'get', 'KV');
    const objects = ['SESSIONS', 'METERS', 'PEOPLE'].map((name) => [name, distant(env[name])]);
    return worker.fetch(request, { ...env, ...Object.fromEntries(objects) }, context);
  },
};
