import { ForewordError } from '../../core/errors.ts';
import type { Config, Payer } from '../../core/types.ts';
import { knownRegistry } from '../resolve/known-head.ts';
import type { Settings } from '../runtime/runtime.ts';
import { permittedTargets } from './targets.ts';

export const defaultModel = (settings: Settings) => settings.FOREWORD_DEFAULT_MODEL || undefined;

/** The model that answers in a hosted conversation. */
export function conversationModel(settings: Settings, config: Config): string {
  const model = config.model ?? defaultModel(settings);
  if (model) return model;
  const detail =
    "No model is configured. Set FOREWORD_DEFAULT_MODEL, or name one in a layer's config or the selection, such as anthropic:claude-sonnet-4-5.";
  throw new ForewordError('provider_not_configured', detail);
}

/** The model for a side prompt that names none. */
export const sideModel = (settings: Settings) => settings.FOREWORD_SIDE_MODEL || defaultModel(settings);

/** The model for a hosted turn's summary or handoff note: the side model if the key may call it, or else its own. */
export function conversationSideModel(settings: Settings, payer: Payer, ownModel: string): string {
  const side = settings.FOREWORD_SIDE_MODEL;
  return side && (!payer.models || permittedTargets(knownRegistry(), payer, side).length > 0) ? side : ownModel;
}
