import { asJson, isJson, type Json, without } from '../../core/json.ts';
import type { Format } from '../../core/types.ts';
import { ADAPTERS } from '../../providers/formats/adapters.ts';

/** The fields that may hold system text, or lead to it. */
const WAYS_TO_TEXT = ['content', 'parts', 'text'];

/**
 * An assembled request with other text in place of its prefix, or undefined if the prefix is not in its system text.
 * Whatever is left empty is taken out, since providers refuse an empty prompt.
 */
export function replacePrefix(format: Format, request: Json, prefix: string, text: string): Json | undefined {
  if (!prefix) return undefined;
  let isFound = false;
  function edit(value: unknown): unknown {
    if (isFound) return value;
    if (typeof value === 'string') {
      isFound = value.includes(prefix);
      return isFound ? value.replace(prefix, () => text) || undefined : value;
    }
    if (Array.isArray(value)) {
      const kept = value.map(edit).filter((item) => item !== undefined);
      return isFound && kept.length === 0 ? undefined : kept;
    }
    const way = isJson(value) && WAYS_TO_TEXT.find((field) => value[field]);
    if (!way) return value;
    const edited = edit(value[way]);
    return edited === undefined ? undefined : { ...value, [way]: edited };
  }

  const adapter = ADAPTERS[format];
  const { system, field: list } = adapter.read(request, '');
  for (const { field } of system) {
    const edited = edit(request[field]);
    if (isFound) return edited === undefined ? without(request, field) : { ...request, [field]: edited };
  }
  const messages = request[list];
  if (!Array.isArray(messages)) return undefined;
  const edited = messages.flatMap((each) =>
    adapter.describe(asJson(each)).role === 'system' ? (edit(each) ?? []) : [each],
  );
  return isFound ? { ...request, [list]: edited } : undefined;
}
