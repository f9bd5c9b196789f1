import { asJson, asText, type Json, without } from '../../core/json.ts';
import { mapSchemas, modernise, pathOf, resolveRef, typesOf } from '../../core/tools/json-schema.ts';
import type { Format, ToolDefinition } from '../../core/types.ts';
import { isClaudeModel, isOpenAiModel } from '../quirks.ts';
import { flattenSchema } from './flatten-schema.ts';

/** Providers want one plain object at the root, and answer 400 to keywords that make it anything else. */
const NOT_AT_ROOT = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'enum', 'const', 'if', 'then', 'else'];

interface SchemaRules {
  /** Whether the root must have `properties`, and an array `items`. */
  needsContents: boolean;
  takesName(name: string): boolean;
  takesPattern(pattern: string): boolean;
}

function rulesFor(format: Format, model: string): SchemaRules {
  // Claude keeps its rules behind a router that speaks another format.
  const isClaude = format === 'anthropic' || isClaudeModel(model);
  const mayUseGrammar = format !== 'gemini' && !isClaudeModel(model) && !isOpenAiModel(model);
  return {
    needsContents: format !== 'anthropic',
    takesName: (name) => !isClaude || /^[\w.-]{1,64}$/.test(name),
    takesPattern(pattern) {
      // Servers such as llama.cpp turn a pattern into a grammar, which matches whole strings and lacks most escapes.
      if (mayUseGrammar) return /^\^.*\$$/s.test(pattern) && !/\\|\(\?/.test(pattern);
      // OpenAI checks that a pattern compiles, in a dialect without Unicode classes or look-around.
      return !isOpenAiModel(model) || !/\\p\{|\(\?<?[=!]/i.test(pattern);
    },
  };
}

/** What a provider would refuse as keywords still reaches the model, as JSON at the end of a description. */
const withRules = (description: unknown, rules: Json) => `${description ?? ''}\n\n${JSON.stringify(rules)}`.trim();

function describeInstead(node: Json, keyword: string): Json {
  return { ...without(node, keyword), description: withRules(node.description, { [keyword]: node[keyword] }) };
}

/** Fits every schema inside `root`. A reference into a part that is about to move gets a copy of it under `$defs`. */
function fitNested(root: Json, rules: SchemaRules): Json {
  const copies = new Map<string, string>();
  const defs: Json = {};
  function willMove([first = '', second = '', ...rest]: string[]) {
    const isInTuple = /(^|\/)(items\/\d|additionalItems)/.test([first, second, ...rest].join('/'));
    return isInTuple || NOT_AT_ROOT.includes(first) || (first === 'properties' && !rules.takesName(second));
  }
  function fitRef(node: Json, ref: string): Json {
    const target = resolveRef(root, ref);
    if (!target) return describeInstead(node, '$ref');
    if (!willMove(pathOf(ref) ?? [])) return node;
    if (!copies.has(ref)) {
      const name = `moved_${copies.size + 1}`;
      copies.set(ref, name);
      defs[name] = mapSchemas(target, fitNode);
    }
    return { ...node, $ref: `#/$defs/${copies.get(ref)}` };
  }
  function fitNode(given: Json): Json {
    let node = modernise(given);
    if (typeof node.pattern === 'string' && !rules.takesPattern(node.pattern)) node = describeInstead(node, 'pattern');
    if (rules.needsContents && typesOf(node).includes('array') && !node.items) {
      const length = node.items === false && { maxItems: [node.prefixItems ?? []].flat().length };
      node = { ...node, ...length, items: {} };
    }
    return typeof node.$ref === 'string' ? fitRef(node, node.$ref) : node;
  }
  const fitted = mapSchemas(root, fitNode);
  return copies.size ? { ...fitted, $defs: { ...asJson(fitted.$defs), ...defs } } : fitted;
}

/**
 * A tool as this provider takes it. One refused schema would fail every later request of its conversation.
 * The result accepts all that the original does, and a schema that needs no change keeps its exact JSON.
 */
export function fitTool(tool: ToolDefinition, format: Format, model = ''): ToolDefinition {
  const rules = rulesFor(format, model);
  const schema = fitNested(tool.parameters, rules);
  const { properties, required } = flattenSchema(schema);
  const refused = Object.keys(properties).filter((name) => !rules.takesName(name));
  const moved = Object.fromEntries(Object.entries(schema).filter(([keyword]) => NOT_AT_ROOT.includes(keyword)));
  if (refused.length === 0 && Object.keys(moved).length === 0) {
    return { ...tool, parameters: { ...schema, type: 'object', ...(rules.needsContents && { properties }) } };
  }
  const isKept = (name: unknown) => !refused.includes(asText(name));
  if (refused.length) moved.properties = Object.fromEntries(refused.map((name) => [name, properties[name]]));
  if (!required.every(isKept)) moved.required = required.filter((name) => !isKept(name));
  const closing = refused.length ? ['additionalProperties', 'unevaluatedProperties'] : [];
  const parameters = {
    ...without(schema, ...NOT_AT_ROOT, ...closing, 'required'),
    type: 'object',
    properties: without(properties, ...refused),
    ...(required.some(isKept) && { required: required.filter(isKept) }),
  };
  return { ...tool, description: withRules(tool.description, moved), parameters };
}
