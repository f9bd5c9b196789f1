import { ForewordError } from '../../../core/errors.ts';
import type { Edit } from '../../../core/turn/types.ts';
import type { Base, Config, Fit, RefreshPolicy, Selection } from '../../../core/types.ts';
import type { Shard } from '../../record-store/shards.ts';

/** Raise it when a stored document changes shape, and go on reading the older ones. */
export const STORED_FORMAT = 1;

/** Names a session for one key. `projects` and `tenant` limit which sessions of the owner it may touch. */
export interface SessionRef {
  owner: string;
  id: string;
  projects?: string[];
  /** Limits it to sessions of this user, or of no one. `null` is for the latter alone. */
  user?: string | null;
  tenant?: string;
}

export const notOpen = ({ id, owner }: SessionRef) =>
  new ForewordError(
    'not_found',
    `Session "${id}" is not open. Open it with PUT /v1/sessions/${id}, or check that its owner is "${owner}".`,
  );

export interface OpenOptions {
  selection: Selection;
  refresh?: RefreshPolicy;
  replay?: boolean;
}

/** One contract that the session has held. A revision that leaves its chain alone makes no new version. */
export interface ContractVersion {
  number: number;
  /** A digest of what the contract is made from. */
  identity: string;
  /** The release whose wording it holds. */
  release: string;
  revision: number;
  urgentThrough: number;
  /** How it differs from the version before. */
  edits: Edit[];
  /** Each model's fit as first worked out, so that a newer catalogue cannot recut the prefix. */
  fits: [model: string, fit: Fit][];
}

export interface SessionState {
  format: typeof STORED_FORMAT;
  owner: string;
  id: string;
  project?: string;
  tenant?: string;
  surface: string;
  refresh: RefreshPolicy;
  replay: boolean;
  openedAt: number;
  /** The last use other than a turn. */
  touchedAt: number;
  /** Since when something in its hosted conversation has waited for a person. */
  waitingSince?: number;
  current: ContractVersion;
  /** Kept for turns that began under them. Oldest first. */
  older: ContractVersion[];
  /** A turn that began under an older version than this one continues under the current version. */
  oldestUsable: number;
  /** How often a caller has rebased it, whether or not that changed anything. */
  rebases?: number;
  /** The deferred tools that `find_tools` has loaded. */
  loaded: string[];
  /** The digests of the prefixes that the session has given out. */
  issued: string[];
  /** Their lengths, by which one is found at the end of a caller's own text. */
  issuedLengths?: number[];
  /** The definition digests of the tools that it has added to requests. */
  issuedTools?: string[];
  /** The shards that hold its recorded turns, which are erased with it. */
  recordedIn?: Shard[];
  /** Each alias that it has called, with the target that last answered. */
  targets?: [alias: string, target: string][];
}

/** What is kept after a session expires, so that reopening its id gives the same surface. */
export interface ExpiredSession {
  surface: string;
  project?: string;
  tenant?: string;
}

export interface SessionInfo extends Pick<SessionState, 'id' | 'owner' | 'project' | 'surface' | 'refresh' | 'replay'> {
  selection: Selection;
  base: Base;
  config: Config;
  revision: number;
  rebases: number;
}
