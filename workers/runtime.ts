import { files, version } from 'foreword:seeds';
import type { Tokenizer } from '../src/core/types.ts';
import type { RequestNotes, Runtime, Seeds, Settings } from '../src/services/runtime/runtime.ts';
import { type ObjectPlace, placeObjects } from './place-objects.ts';

export interface Bindings {
  DB: D1Database;
  CACHE: KVNamespace;
  FILES?: R2Bucket;
  SESSIONS: DurableObjectNamespace;
  INDEXERS: DurableObjectNamespace;
  EVAL_RUNS: DurableObjectNamespace;
  METERS: DurableObjectNamespace;
  PEOPLE: DurableObjectNamespace;
  RECORD_SHARDS: DurableObjectNamespace;
  RECORD_INDEXES: DurableObjectNamespace;
}

export type Env = Bindings & ObjectPlace & Settings;

const seeds: Seeds = {
  version,
  async read(path) {
    const load = files[path];
    if (!load) throw new Error(`seeds/${path} is not part of this build.`);
    return (await load()).default;
  },
  list: (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)),
};

let counter: Tokenizer | undefined;

async function tokenizer(): Promise<Tokenizer> {
  counter ??= (await import('../src/tokenizer/index.ts')).loadTokenizer();
  return counter;
}

const now = () => Date.now();

export function createRuntime(
  env: Env,
  context: { waitUntil(work: Promise<unknown>): void },
  request?: RequestNotes,
  requestId = () => (request?.traceparent ? `${request.id} ${request.traceparent}` : request?.id),
): Runtime {
  const log: Runtime['log'] = (event, fields) =>
    console.log(JSON.stringify({ time: new Date(now()), event, ...fields, request_id: requestId()?.split(' ')[0] }));
  return {
    request,
    requestId,
    d1: env.DB,
    kv: env.CACHE,
    files: env.FILES,
    sessions: placeObjects(env.SESSIONS, env),
    indexers: placeObjects(env.INDEXERS, env),
    evalRuns: placeObjects(env.EVAL_RUNS, env),
    meters: placeObjects(env.METERS, env),
    people: placeObjects(env.PEOPLE, env),
    recordShards: placeObjects(env.RECORD_SHARDS, env),
    recordIndexes: placeObjects(env.RECORD_INDEXES, env),
    settings: env,
    seeds,
    tokenizer,
    now,
    fetch(input, init) {
      const began = now();
      return fetch(input, init).finally(() => {
        if (request) request.upstreamMs += now() - began;
      });
    },
    defer: (event, work) =>
      context.waitUntil(work.catch((error) => log(event, { failed: error instanceof Error ? error.name : true }))),
    log,
  };
}
