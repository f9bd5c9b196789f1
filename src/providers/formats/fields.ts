// Reading and setting the fields that every request format has.
import { ForewordError } from '../../core/errors.ts';
import { isJson, type Json, objectsIn, without } from '../../core/json.ts';

export function refuse(field: string, remedy: string): never {
  throw new ForewordError('invalid_request', `request.${field}: ${remedy}.`);
}

/** A list of objects. A missing one is empty. */
export function listAt(value: unknown, field: string): Json[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) refuse(field, 'Give a list');
  const at = value.findIndex((item) => !isJson(item));
  return at < 0 ? value : refuse(`${field}.${at}`, 'Give an object');
}

/** Sets `tools`, or where none may be sent or none is left, removes them with the fields that depend on them. */
export function withTools(request: Json, tools: Json[] | null, ...dependents: string[]): Json {
  if (tools?.length) return { ...request, tools };
  return tools && objectsIn(request.tools).length === 0 ? request : without(request, 'tools', ...dependents);
}

/** Why a model that never takes function tools gets none of Foreword's. */
export const takesNoFunctions = (model: string, hasOthers: boolean) => ({
  reason: `${model} takes no function tools`,
  hasOthers,
  always: true,
});

/** Whether calls of a tool come back to the caller. Others, such as a web search, may be run by the provider. */
export const isCallersTool = ({ type = 'function' }: Json) => type === 'function' || type === 'custom';
