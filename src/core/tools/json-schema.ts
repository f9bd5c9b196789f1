import { asText, isJson, type Json } from '../json.ts';

/** Keywords that hold a schema or a list of schemas. */
const NESTING = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
]);
/** Keywords that hold schemas by name. */
const NAMING = new Set(['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions']);
const TYPES = new Set(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const MAX_DEPTH = 64;

const mapValues = (object: Json, edit: (value: unknown, key: string) => unknown): Json =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, edit(value, key)]));

/** A copy of a schema with `edit` applied to it and every schema inside it. Data, such as `default`, is left alone. */
export function mapSchemas(schema: Json, edit: (node: Json, depth: number) => Json, depth = 0): Json {
  const inner = (value: unknown) => (isJson(value) ? mapSchemas(value, edit, depth + 1) : value);
  return mapValues(edit(schema, depth), (value, key) => {
    if (NAMING.has(key) && isJson(value)) return mapValues(value, inner);
    if (!NESTING.has(key)) return value;
    return Array.isArray(value) ? value.map(inner) : inner(value);
  });
}

/** The keys that a reference such as `#/$defs/Order` leads through. Undefined for any other kind of reference. */
export function pathOf(ref: string): string[] | undefined {
  if (ref !== '#' && !ref.startsWith('#/')) return undefined;
  try {
    const keys = decodeURIComponent(ref).split('/').slice(1);
    return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  } catch {
    return undefined;
  }
}

/** What a reference names within `root`. Nothing is ever fetched. */
export function resolveRef(root: Json, ref: string): Json | undefined {
  const path = pathOf(ref);
  let found: unknown = path && root;
  for (const key of path ?? []) found = Object.hasOwn(Object(found), key) ? Object(found)[key] : undefined;
  if (!path) {
    mapSchemas(root, (node) => {
      if (node.$id === ref || (node.$anchor && `#${node.$anchor}` === ref)) found = node;
      return node;
    });
  }
  if (typeof found === 'boolean') return found ? {} : { not: {} };
  return isJson(found) ? found : undefined;
}

export const typesOf = ({ type }: Json): unknown[] => (type === undefined ? [] : [type].flat());

/** One schema in the spelling of draft 2020-12. Generators also write older drafts, and `null` for what is unset. */
export function modernise(node: Json): Json {
  const isSet = ([key, value]: [string, unknown]) => value !== null || key === 'default' || key === 'const';
  const next = Object.fromEntries(Object.entries(node).filter(isSet));
  if (!typesOf(next).every((type) => TYPES.has(asText(type)))) delete next.type;
  if (!Array.isArray(next.required)) delete next.required;
  const flagged = Object.entries(isJson(next.properties) ? next.properties : {})
    .filter(([, property]) => isJson(property) && property.required === true)
    .map(([name]) => name);
  if (next.required || flagged.length) next.required = [...new Set([...[next.required ?? []].flat(), ...flagged])];
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof next[exclusive] !== 'boolean') continue;
    if (next[exclusive] && bound in next) {
      next[exclusive] = next[bound];
      delete next[bound];
    } else delete next[exclusive];
  }
  if (!Array.isArray(next.items)) return next;
  const { items, additionalItems = {}, ...rest } = next;
  return { ...rest, ...(items.length > 0 && { prefixItems: items }), items: additionalItems };
}

/** Why a schema cannot describe a tool's arguments to any provider, or undefined if it can. */
export function schemaFault(schema: Json): string | undefined {
  const types = typesOf(modernise(schema));
  if (types.length && !types.includes('object')) return 'its arguments are not an object';
  let fault: string | undefined;
  mapSchemas(schema, (node, depth) => {
    if (depth > MAX_DEPTH) fault ??= `its schema is more than ${MAX_DEPTH} levels deep`;
    if (typeof node.$ref === 'string' && !fault && !resolveRef(schema, node.$ref)) {
      fault = `its schema refers to ${JSON.stringify(node.$ref.slice(0, 200))}, which is not in it`;
    }
    const properties = node.properties ?? {};
    const isSchema = (value: unknown) => isJson(value) || typeof value === 'boolean';
    if (!isJson(properties) || !Object.values(properties).every(isSchema)) {
      fault ??= 'its schema has "properties" that are not schemas';
    }
    return fault ? {} : node;
  });
  return fault;
}
