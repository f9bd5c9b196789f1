// What a chain says besides text: its base and its config.
import { CONFIG_FIELDS } from '../constants.ts';
import type { Base, ChainLayer, Config, Contract, Seed, Selection, Warning } from '../types.ts';
import { effectiveChain } from './chain.ts';

/** The narrowest base wins, as far down as the first lock. A selection's is narrower than any layer's. */
export function chooseBase(links: readonly ChainLayer[], selection: Selection): { base: Base; warnings: Warning[] } {
  const lockAt = links.findIndex(({ layer }) => layer.locks.includes('base'));
  const lock = links[lockAt];
  const asked = [
    ...links.map(({ id, layer }) => ({ id, base: layer.base })),
    { id: 'the selection', base: selection.base },
  ];
  const counted = lock ? asked.slice(0, lockAt + 1) : asked;
  const base = counted.findLast((each) => each.base)?.base ?? 'assistant';
  const warnings = asked
    .slice(counted.length)
    .filter((each) => each.base && each.base !== base)
    .map(({ id }) => ({ code: 'block_locked', detail: `${lock?.id} locks base, so the base of ${id} is ignored.` }));
  return { base, warnings };
}

export const baseOf = ({ links, selection }: Contract) => chooseBase(effectiveChain(links).links, selection).base;

/** The wording under a base. `support.NAME` stands in for `NAME`, and takes the place of its variants too. */
export function seedFor(base: Base, seed: Seed): Seed {
  const start = `${base}.`;
  const own = Object.entries(seed).flatMap(([name, text]) =>
    name.startsWith(start) ? [[name.slice(start.length), text] as const] : [],
  );
  if (own.length === 0) return seed;
  const isReplaced = (name: string) => own.some(([replaced]) => name.startsWith(`${replaced}.`));
  return Object.fromEntries([...Object.entries(seed).filter(([name]) => !isReplaced(name)), ...own]);
}

/** Merges field by field, the later over the earlier. */
export function mergeConfigs(...configs: (Config | undefined)[]): Config {
  const fields = CONFIG_FIELDS.map((field) => [
    field,
    configs.findLast((config) => config?.[field] !== undefined)?.[field],
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

export const layersConfig = (stored: readonly ChainLayer[]) =>
  mergeConfigs(...effectiveChain(stored).links.map(({ layer }) => layer.config));

/** A selection overrides the layers, by a field of its own or in its `config`. */
export const withSelection = (config: Config | undefined, selection: Selection) =>
  mergeConfigs(config, selection.config, selection);

export const configOf = ({ links, selection }: Contract) => withSelection(layersConfig(links), selection);
