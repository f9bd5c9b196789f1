import { configOf, layersConfig, withSelection } from '../../core/layers/settings.ts';
import { findModel } from '../../core/models/catalogue.ts';
import { type Answering, describeModel } from '../../core/models/registry.ts';
import { budgetFor, maxInputTokens, STANDARD_WINDOW } from '../../core/prefix/budget.ts';
import type { Config, Contract, Fit, Selection } from '../../core/types.ts';
import { isSearchModel } from '../../providers/quirks.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { knownRegistry } from './known-head.ts';

/**
 * The selection's own figures come first, then the layers', then an admin's and the catalogue's for the model that answers, is
 * configured or is the default.
 */
export function fitFor(runtime: Runtime, selection: Selection, layers: Config = {}, answering: Answering = {}): Fit {
  const { stated } = answering;
  const config = withSelection(layers, selection);
  const name = answering.model ?? config.model ?? runtime.settings.FOREWORD_DEFAULT_MODEL;
  const model = name ? findModel(name) : undefined;
  const window = config.window ?? stated?.window ?? model?.window ?? STANDARD_WINDOW;
  // A window larger than the model's own describes another deployment of it, whose limit is not known.
  const inputLimit = stated?.input_limit ?? (model && window <= model.window ? model.inputLimit : undefined);
  // The catalogue speaks of function tools, and a search model needs its provider's own.
  const supportsTools =
    selection.supports_tools ?? stated?.supports_tools ?? (isSearchModel(name ?? '') || (model?.supportsTools ?? true));
  const budget = config.budget ?? budgetFor(maxInputTokens({ window, inputLimit }));
  return { window, inputLimit, budget, supportsTools };
}

/** What the registry says of a config's model, or else of the default one. */
export const savedModelOf = (runtime: Runtime, config: Config) =>
  describeModel(knownRegistry(), config.model ?? runtime.settings.FOREWORD_DEFAULT_MODEL);

export function fitOf(runtime: Runtime, contract: Contract, answering?: Answering): Fit {
  const model = answering?.model ? answering : savedModelOf(runtime, configOf(contract));
  return fitFor(runtime, contract.selection, layersConfig(contract.links), model);
}
