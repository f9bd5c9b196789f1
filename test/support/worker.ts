// The real Worker, with a clock that tests can move and storage that they can break. Only tests run it.
import { SessionDatabase } from '../../src/storage/session/database.ts';
import { documentNames, readDocument, writeDocument } from '../../src/storage/session/documents.ts';
import worker, * as objects from '../../workers/index.ts';
import { clock } from './clock.ts';
import { seededRandom } from './random.ts';

const state = {
  d1: 'up',
  primary: 'up',
  kv: 'up',
  objects: 'up',
  operations: [],
  random: seededRandom(1),
  answers: new Map(),
};

const HANG_MS = 20_000;

/** A hung store goes on with its work once it is mended, and fails if that takes too long. */
async function hang(store) {
  for (const until = clock.real() + HANG_MS; state[store] === 'hung'; await scheduler.wait(50)) {
    if (clock.real() > until) throw new Error(`${store}: timed out`);
  }
}

async function attempt(store, what, work) {
  state.operations.push(`${store} ${what}`);
  if (state.operations.length > 10_000) state.operations.splice(0, 5000);
  const mode = what.includes(state.only ?? '') ? state[store] : 'up';
  const luck = mode === 'flaky' ? state.random() : 1;
  if (mode === 'hung') await hang(store);
  // Half of a flaky store's failures come after the work is done: only the answer is lost.
  if (luck < 0.15) await work();
  if (mode === 'down' || luck < 0.3) throw new Error(`${store}: connection lost`);
  return work();
}

/** A lagging replica gives each query the answer that it first gave. */
async function lagging(query, read) {
  if (state.d1 !== 'lagging') return read();
  if (!state.answers.has(query)) state.answers.set(query, await read());
  return structuredClone(state.answers.get(query));
}

function breakableD1(d1, isReplica = false) {
  async function query(sql, values, read) {
    if (!isReplica && state.primary === 'down') throw new Error('d1: the primary is unreachable');
    return attempt('d1', sql, isReplica ? () => lagging(JSON.stringify([sql, values]), read) : read);
  }
  const statement = (real, sql, values = []) => {
    const run = (name, args) => query(sql, [name, values], () => real[name](...args));
    return {
      real,
      sql,
      values,
      bind: (...bound) => statement(real.bind(...bound), sql, bound),
      ...Object.fromEntries(['all', 'run', 'raw', 'first'].map((name) => [name, (...args) => run(name, args)])),
    };
  };
  return {
    prepare: (sql) => statement(d1.prepare(sql), sql),
    batch: (list) =>
      query(
        list.map(({ sql }) => sql).join('; '),
        list.map(({ values }) => values),
        () => d1.batch(list.map(({ real }) => real)),
      ),
    withSession: (constraint) => breakableD1(d1.withSession(constraint), constraint === 'first-unconstrained'),
  };
}

// "empty" forgets everything; "stale" keeps what it had and drops new writes.
const breakableKv = (kv) => ({
  get: (key, options) => attempt('kv', `get ${key}`, () => (state.kv === 'empty' ? null : kv.get(key, options))),
  put: (key, ...rest) =>
    attempt('kv', `put ${key}`, () => (['empty', 'stale'].includes(state.kv) ? undefined : kv.put(key, ...rest))),
});

const breakable = (env) => ({ ...env, DB: breakableD1(env.DB), CACHE: breakableKv(env.CACHE) });

const controllable = (Base) =>
  class extends Base {
    constructor(context, env) {
      super(context, breakable(env));
    }
    serve(...args) {
      if (state.objects === 'down') this.reset();
      return super.serve(...args);
    }
    async ring() {
      await this.alarm();
    }
    reset() {
      this.ctx.abort('reset by a test');
    }
    /** Opens the session's tables with these migrations, as a later release would, and gives any error. */
    migrate(session) {
      try {
        new SessionDatabase(this.ctx.storage, { session }).open('session');
        return null;
      } catch (error) {
        return error.message;
      }
    }
    /** Gives every document of a session as text, after replacing a string in them. */
    documents([from, to] = ['', '']) {
      const database = new SessionDatabase(this.ctx.storage, { session: {} });
      return documentNames(database, '').map((name) => {
        const text = JSON.stringify(readDocument(database, name)).replaceAll(from, to);
        writeDocument(database, name, JSON.parse(text));
        return text;
      });
    }
    query(sql) {
      return this.ctx.storage.sql.exec(sql).toArray();
    }
  };

export const Session = controllable(objects.Session);
export const EvalRun = controllable(objects.EvalRun);
export const Indexer = controllable(objects.Indexer);
export const Meter = controllable(objects.Meter);
export const Person = controllable(objects.Person);
export const RecordShard = controllable(objects.RecordShard);
export const RecordIndex = controllable(objects.RecordIndex);

const controls = {
  faults({ seed = 1, only, ...faults }) {
    state.only = only;
    Object.assign(
      state,
      { d1: 'up', primary: 'up', kv: 'up', objects: 'up', random: seededRandom(seed), answers: new Map() },
      faults,
    );
  },
  advance: clock.advance,
  stopClock: clock.stop,
  operations: () => state.operations.splice(0),
  d1: async (sql, env) => (await env.DB.prepare(sql).all()).results,
  kvKeys: async (_, env) => (await env.CACHE.list()).keys.map(({ name }) => name),
  cron: (_, env, context) => worker.scheduled({ scheduledTime: Date.now(), cron: '' }, breakable(env), context),
  async object({ binding, name, action, sql }, env) {
    const outcome = env[binding].getByName(name)[action](sql);
    return action === 'reset' ? outcome.catch(() => null) : outcome;
  },
};

export default {
  async fetch(request, env, context) {
    const control = /\/__test\/(\w+)$/.exec(request.url)?.[1];
    if (!control) return worker.fetch(request, breakable(env), context);
    return Response.json((await controls[control](await request.json(), env, context)) ?? null);
  },
};
