import type { Tokenizer } from '../../core/types.ts';
import type { Wanted } from '../../storage/snapshot.ts';

export type Settings = Readonly<Record<`FOREWORD_${string}`, string | undefined>>;

/** The files under `seeds/`, loaded on first use. */
export interface Seeds {
  /** Changes whenever any of the shipped wording, the code or the libraries do. */
  version: string;
  /** `read('prefix/blocks.md')` */
  read(path: string): Promise<string>;
  /** The paths of the files in a folder, sorted. */
  list(folder: string): string[];
}

/**
 * Undefined for work that no request asked for, such as a cron run. While spans are exported, a space and the
 * `traceparent` follow the id, so that a trace goes wherever the id does.
 */
export type RequestId = string | undefined;

export interface PromptFacts {
  project?: string;
  tenant?: string;
  revision: number;
  fingerprint: string;
  cache?: { extends_previous: boolean; reason: string | null };
}

/** What is known so far about the request being served, for its log line and the reply's headers. */
export interface RequestNotes {
  id: string;
  /** What the request's further spans belong under. */
  traceparent?: string;
  /** The prompt that it was given, for its span. */
  prompt?: PromptFacts;
  /** The route's pattern. The path itself may hold a phone number, or a key pasted in the wrong place. */
  route?: string;
  /** Whether the route changes something as an editor or admin. */
  edits?: boolean;
  /** The id of the key. */
  key?: string;
  /** What its route will need from D1, for a read that the caller has to wait for anyway. */
  wants?(): Promise<Wanted> | Wanted;
  /** The id of its record. */
  turn?: string;
  /** The error's code. */
  code?: string;
  /** The time spent waiting for outside services to begin their answers. */
  upstreamMs: number;
}

/** Objects are reached only by name, so that none can be made outside the deployment's jurisdiction. */
export type ObjectNamespace = Pick<DurableObjectNamespace, 'getByName'>;

/** All that a service may touch outside itself. `workers/` builds one for each request, cron run and object. */
export interface Runtime {
  /** Absent in objects and cron runs. */
  request?: RequestNotes;
  /** The id of the request being served, in an object too. */
  requestId(): RequestId;
  d1: D1Database;
  kv: KVNamespace;
  /** Absent where the account has no R2. */
  files?: R2Bucket;
  sessions: ObjectNamespace;
  /** The objects that write the list of sessions. */
  indexers: ObjectNamespace;
  /** The objects that run eval suites. */
  evalRuns: ObjectNamespace;
  /** The objects that count a key's requests. */
  meters: ObjectNamespace;
  /** The objects that hold a person's aliases, sessions and memory. */
  people: ObjectNamespace;
  /** The objects that hold recorded turns, and those that list them for each project. */
  recordShards: ObjectNamespace;
  recordIndexes: ObjectNamespace;
  settings: Settings;
  seeds: Seeds;
  /** Builds the counter on first use, so call it only when there is text to count. */
  tokenizer(): Promise<Tokenizer>;
  now(): number;
  fetch: typeof fetch;
  /** Finishes work after the reply. A failure is logged under `event`. */
  defer(event: string, work: Promise<unknown>): void;
  /** Writes one structured line. Never pass it prompt text, messages or credentials. */
  log(event: string, fields?: Record<string, string | number | boolean | undefined>): void;
}
