import { ForewordError } from '../../../core/errors.ts';
import { baseOf, configOf } from '../../../core/layers/settings.ts';
import type { Answering } from '../../../core/models/registry.ts';
import { renderPrefix } from '../../../core/prefix/render.ts';
import { type CountedPrefix, countPrefix } from '../../../core/turn/counted-prefix.ts';
import { digestOf } from '../../../core/turn/measure.ts';
import type { Contract, Fit, Prefix, Seed, Tokenizer } from '../../../core/types.ts';
import { BlockStore } from '../../../storage/session/blocks.ts';
import type { SessionDatabase } from '../../../storage/session/database.ts';
import { deleteDocuments, documentNames, readDocument, writeDocument } from '../../../storage/session/documents.ts';
import { RequestStore } from '../../../storage/session/requests.ts';
import { fitOf } from '../../resolve/fit.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { loadSeed } from '../../runtime/wording.ts';
import { type ContractVersion, type SessionInfo, type SessionState, STORED_FORMAT } from './state.ts';

const MAX_OLDER_VERSIONS = 4;
const MAX_FITS = 32;
const MAX_ISSUED = 500;

/** What rendering needs. It is loaded up front, so that changing a session needs no `await` and cannot interleave. */
export interface RenderDeps {
  runtime: Runtime;
  tokenizer: Tokenizer;
  shipped: Seed;
}

export const loadRenderDeps = async (runtime: Runtime): Promise<RenderDeps> => ({
  runtime,
  tokenizer: await runtime.tokenizer(),
  shipped: await loadSeed(runtime),
});

/**
 * A contract keeps the wording that it froze. It gets from this release only what a feature needs and it lacks: the turn
 * block's newer lines, and the wording of a base or a tool that an urgent save may bring in.
 */
export function withShipped(contract: Contract, { shipped }: RenderDeps): Contract {
  const needed = Object.entries(shipped).filter(([name]) => /^(turn|support|handover)\./.test(name));
  return { ...contract, seed: { ...Object.fromEntries(needed), ...contract.seed } };
}

export function renderForSession(contract: Contract, deps: RenderDeps, fit = fitOf(deps.runtime, contract)) {
  return { fit, prefix: renderPrefix(withShipped(contract, deps), fit, deps.tokenizer) };
}

export type Rendering = ReturnType<typeof renderForSession>;

const contractName = (version: number) => `version/${version}/contract`;
const prefixName = (version: number, fit: Fit) =>
  `version/${version}/${fit.window}-${fit.budget}-${fit.withoutOwnTools ?? fit.supportsTools}`;

/** An open session inside its object: what is stored, with the parts that every turn needs kept in memory. */
export class StoredSession {
  readonly #database: SessionDatabase;
  readonly blocks: BlockStore;
  readonly requests: RequestStore;
  state: SessionState;
  #contract: { version: number; value: Contract } | undefined;
  #counted: { key: string; value: CountedPrefix } | undefined;

  constructor(database: SessionDatabase, state: SessionState) {
    this.#database = database;
    this.state = state;
    this.blocks = new BlockStore(database.sql);
    this.requests = new RequestStore(database);
  }

  static load(database: SessionDatabase): StoredSession | undefined {
    const state = readDocument<SessionState>(database, 'state');
    if (!state || state.format <= STORED_FORMAT) return state && new StoredSession(database, state);
    throw new ForewordError('storage_unavailable', 'A newer release of Foreword wrote this session. Deploy it again.');
  }

  get lastTurnAt(): number {
    return this.requests.latest?.at ?? this.state.openedAt;
  }

  get info(): SessionInfo {
    const { id, owner, project, surface, refresh, replay, current, rebases = 0 } = this.state;
    const contract = this.contract();
    const settings = { selection: contract.selection, base: baseOf(contract), config: configOf(contract) };
    return { id, owner, project, surface, refresh, replay, ...settings, revision: current.revision, rebases };
  }

  update(changes: Partial<SessionState>): void {
    const state = { ...this.state, ...changes };
    writeDocument(this.#database, 'state', state);
    this.state = state;
    this.#counted = undefined;
  }

  /** The older version with this number, if a turn may still finish under it. Otherwise the current one. */
  version(number: number | undefined): ContractVersion {
    const { older, current, oldestUsable } = this.state;
    return older.find((version) => version.number === number && number >= oldestUsable) ?? current;
  }

  contract({ number, revision, urgentThrough } = this.state.current): Contract {
    const value =
      this.#contract?.version === number
        ? this.#contract.value
        : readDocument<Contract>(this.#database, contractName(number));
    if (!value) throw new Error(`The session has lost version ${number} of its contract.`);
    this.#contract = { version: number, value };
    return { ...value, revision, urgentThrough };
  }

  /** Makes a contract the current one. `rendering` is its prefix for the selection's own model. */
  freeze(version: ContractVersion, contract: Contract, { fit, prefix }: Rendering): void {
    const { older, current } = this.state;
    const kept = current.number === version.number ? older : [...older, current];
    this.#database.storage.transactionSync(() => {
      for (const { number } of kept.slice(0, -MAX_OLDER_VERSIONS))
        deleteDocuments(this.#database, documentNames(this.#database, `version/${number}/`));
      writeDocument(this.#database, contractName(version.number), contract, { compress: true });
      writeDocument(this.#database, prefixName(version.number, fit), prefix, { compress: true });
      this.update({
        current: { ...version, fits: [['', fit]] },
        older: kept.slice(-MAX_OLDER_VERSIONS),
        ...this.#issuing(prefix),
      });
    });
    this.#contract = { version: version.number, value: contract };
  }

  #issuing({ text }: Prefix): Pick<SessionState, 'issued' | 'issuedLengths'> {
    const { issued, issuedLengths = [] } = this.state;
    return {
      issued: [...new Set([...issued, digestOf(text)])].slice(-MAX_ISSUED),
      issuedLengths: [...new Set([...issuedLengths, text.length])].slice(-MAX_ISSUED),
    };
  }

  #issuingTools(digests: string[]): Pick<SessionState, 'issuedTools'> | undefined {
    const { issuedTools = [] } = this.state;
    const fresh = digests.filter((digest) => !issuedTools.includes(digest));
    return fresh.length > 0 ? { issuedTools: [...issuedTools, ...fresh].slice(-MAX_ISSUED) } : undefined;
  }

  /** Keeps these definition digests, by which the tools are known when a caller sends them back. */
  issueTools(digests: string[]): void {
    const changes = this.#issuingTools(digests);
    if (changes) this.update(changes);
  }

  /** The version's prefix for a model. It is rendered once and stored, so that no later renderer can change it. */
  counted(
    version: ContractVersion,
    deps: RenderDeps,
    { model = '', stated }: Answering = {},
    withoutOwnTools?: Fit['withoutOwnTools'],
  ): CountedPrefix {
    // An admin who corrects a model's facts means open sessions too, so those are part of its name here.
    const named = stated ? `${model} ${JSON.stringify(stated)}` : model;
    const key = `${version.number} ${withoutOwnTools} ${named}`;
    if (this.#counted?.key === key) return this.#counted.value;
    const contract = withShipped(this.contract(version), deps);
    const known = version.fits.find(([name]) => name === named)?.[1];
    const current = fitOf(deps.runtime, contract, { model, stated });
    // The input limit is not frozen with the rest: the provider enforces it, and it does not change the prefix.
    const modelFit = known ? { ...known, inputLimit: current.inputLimit } : current;
    const fit = withoutOwnTools ? { ...modelFit, withoutOwnTools } : modelFit;
    const stored = readDocument<Prefix>(this.#database, prefixName(version.number, fit));
    const prefix = stored ?? renderForSession(contract, deps, fit).prefix;
    if (!stored) writeDocument(this.#database, prefixName(version.number, fit), prefix, { compress: true });
    const remember = !known && version.fits.length < MAX_FITS;
    if (remember) version.fits.push([named, modelFit]);
    const value = countPrefix(prefix, fit, contract.seed, this.state.loaded, deps.tokenizer);
    const tools = this.#issuingTools(value.ownTools.map(({ definition }) => definition));
    if (remember || !stored || !this.state.issuedLengths || tools) this.update({ ...this.#issuing(prefix), ...tools });
    this.#counted = { key, value };
    return value;
  }
}
