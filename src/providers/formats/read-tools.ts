import { ForewordError } from '../../core/errors.ts';
import { BLOCK_TAGS } from '../../core/escape.ts';
import { asJson, type Json, mapStrings, without } from '../../core/json.ts';
import { definitionDigest } from '../../core/turn/counted-prefix.ts';
import { digestOf } from '../../core/turn/measure.ts';
import type { ToolOutline } from '../../core/turn/types.ts';
import type { Tokenizer } from '../../core/types.ts';
import type { FormatAdapter } from './adapter.ts';
import { refuse } from './fields.ts';
import { CACHE_MARKS, measureText } from './measure-message.ts';

const MAX_TOOLS = 4000;
const MAX_NAME_CHARS = 128;

/** A description may be a stranger's text. The rest of a schema must reach the model exactly. */
export const escapeDescriptions = (value: Json) =>
  asJson(mapStrings(value, (text, field) => (field === 'description' ? BLOCK_TAGS.escape(text) : text)));

/** A tool of a kind that the adapter does not know, such as `{"google_search": {}}`, goes by its first field. */
function nameOf(tool: Json, adapter: FormatAdapter): string {
  const name = adapter.toolName(tool) ?? Object.keys(tool)[0];
  if (typeof name === 'string' && name.length <= MAX_NAME_CHARS) return name;
  return refuse('tools', `Give every tool a name of at most ${MAX_NAME_CHARS} characters`);
}

/** The caller's tools as they are to be sent, and their outlines, in the same order. */
export function readTools(given: Json[], adapter: FormatAdapter, tokenizer: Tokenizer, boundsOnly = false) {
  if (given.length > MAX_TOOLS) {
    throw new ForewordError('too_large', `request.tools: Send at most ${MAX_TOOLS} tools.`);
  }
  const textOf = (tool: Json) => JSON.stringify(without(tool, ...CACHE_MARKS));
  const tools: Json[] = [];
  const outlines = given.map((sent): ToolOutline => {
    const sentText = textOf(sent);
    // Most tools hold no bracket, and then need not be walked.
    const tool = /[<＜]/.test(sentText) ? escapeDescriptions(sent) : sent;
    const text = tool === sent ? sentText : textOf(tool);
    tools.push(tool);
    const name = nameOf(tool, adapter);
    if (boundsOnly) return { name, definition: '', digest: '', tokens: Buffer.byteLength(text), chars: 0 };
    return {
      name,
      definition: definitionDigest(adapter.definitionOf(sent)),
      ...measureText(text, digestOf(text), tokenizer),
    };
  });
  const escaped = outlines.filter((_, at) => tools[at] !== given[at]).map(({ name }) => `the tool "${name}"`);
  return { tools, outlines, escaped };
}
