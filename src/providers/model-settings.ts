import type { Outline } from '../core/turn/types.ts';
import type { Config, ModelSettings, Warning } from '../core/types.ts';
import { refusesEffort, refusesTemperature } from './quirks.ts';

/** The settings of a config that go into a request: those that the caller left out, and that the model takes. */
export function chooseSettings(
  config: Config,
  outline: Pick<Outline, 'format' | 'model' | 'given'> & { tools: unknown[] },
): { settings: ModelSettings; warnings: Warning[] } {
  const { format, model = '', given } = outline;
  const settings: ModelSettings = {};
  const warnings: Warning[] = [];
  function offer<Name extends keyof ModelSettings>(name: Name, refusal: string | false = false) {
    if (config[name] === undefined || given.names.includes(name)) return;
    if (refusal) warnings.push({ code: 'setting_omitted', detail: `config.${name} was left out: ${refusal}.` });
    else settings[name] = config[name];
  }
  const hasTools = outline.tools.length > 0;
  offer('max_output_tokens');
  offer('reasoning_effort', refusesEffort(format, model, config.reasoning_effort ?? '', hasTools));
  const effort = settings.reasoning_effort ?? given.effort;
  offer('temperature', refusesTemperature(format, model, config.temperature ?? 0, { ...given, effort }));
  return { settings, warnings };
}
