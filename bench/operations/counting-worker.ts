// Foreword, counting the storage operations that Cloudflare bills. `/counts` gives those since it was last asked.
import worker, * as objects from '../../workers/index.ts';

let counts = {};
const cursors = [];
const watched = new WeakSet();

function add(name, more = 1) {
  if (more) counts[name] = (counts[name] ?? 0) + more;
}

/** Calls `note` with the result of each call of these methods, on the object and all of its class. */
function watch(object, methods, note) {
  const shared = Object.getPrototypeOf(object);
  if (watched.has(shared)) return;
  watched.add(shared);
  for (const method of methods) {
    const original = shared[method];
    shared[method] = function (...args) {
      const result = original.apply(this, args);
      note(result, method);
      return result;
    };
  }
}

const noteD1 = (answer) =>
  answer.then((results) => {
    for (const { meta } of [results].flat()) {
      add('D1 queries');
      add('D1 rows read', meta?.rows_read ?? 0);
      add('D1 rows written', meta?.rows_written ?? 0);
    }
  });

const counted = (Base) =>
  class extends Base {
    constructor(context, env) {
      super(context, env);
      const { storage } = context;
      const noteRow = (_, method) => add(/^(get|list)/.test(method) ? 'object rows read' : 'object rows written');
      watch(storage.sql, ['exec'], (cursor) => cursors.push(cursor));
      watch(storage.kv, ['get', 'list', 'put', 'delete'], noteRow);
      watch(storage, ['getAlarm', 'setAlarm', 'deleteAlarm'], noteRow);
    }
    serve(...args) {
      add('object requests');
      return super.serve(...args);
    }
    alarm() {
      add('object requests');
      return super.alarm();
    }
  };

export const Session = counted(objects.Session);
export const EvalRun = counted(objects.EvalRun);
export const Indexer = counted(objects.Indexer);
export const Meter = counted(objects.Meter);
export const RecordShard = counted(objects.RecordShard);
export const RecordIndex = counted(objects.RecordIndex);
export const Person = counted(objects.Person);

export default {
  fetch(request, env, context) {
    // Every query of D1's binding goes through this method, and only here does each one's reply have its counts.
    watch(env.DB.withSession(), ['_sendOrThrow'], noteD1);
    watch(env.CACHE, ['get', 'put'], (_, method) => add(`KV ${method}s`));
    if (!request.url.endsWith('/counts')) return worker.fetch(request, env, context);
    for (const { rowsRead, rowsWritten } of cursors.splice(0)) {
      add('object rows read', rowsRead);
      add('object rows written', rowsWritten);
    }
    const reply = Response.json(counts);
    counts = {};
    return reply;
  },
};
