import type { Fit, Prefix, Section, Seed, Tokenizer } from '../types.ts';
import { say } from '../wording.ts';
import { digestOf, measure } from './measure.ts';
import type { PromptAdditions, ToolOutline } from './types.ts';

/** A prefix with Foreword's tools and wording counted. It is kept in memory, so that a turn counts none of this again. */
export interface CountedPrefix {
  prefix: Prefix;
  fit: Fit;
  seed: Seed;
  additions: PromptAdditions;
  ownTools: ToolOutline[];
  /** The prefix's, as a report shows them. */
  sections: Section[];
  /** The digests of `additions.rank` and `additions.end`, by which those lines are known when a caller sends them back. */
  ownLines: string[];
  /** What the frame round a caller's system text adds. */
  rankTokens: number;
}

const APPENDED_TAGS = 12;

export const definitionDigest = (tool: { name?: unknown; description?: unknown; parameters?: unknown }) =>
  digestOf(JSON.stringify([tool.name, tool.description, tool.parameters]));

/** `loaded` names the deferred tools that `find_tools` has loaded. */
export function countPrefix(
  prefix: Prefix,
  fit: Fit,
  seed: Seed,
  loaded: readonly string[],
  tokenizer: Tokenizer,
): CountedPrefix {
  const names = new Set(loaded);
  const tools = fit.supportsTools ? [...prefix.tools, ...prefix.deferred.filter(({ name }) => names.has(name))] : null;
  const ownTools = (tools ?? []).map((tool) => ({
    name: tool.name,
    definition: definitionDigest(tool),
    ...measure(JSON.stringify(tool), tokenizer),
  }));
  const rank = say(seed, 'turn.appended');
  const end = prefix.base === 'none' ? '' : say(seed, 'turn.prefix_end');
  const key = digestOf([prefix.fingerprint, rank, fit.supportsTools, ...ownTools.map(({ digest }) => digest)].join());
  const additions = {
    key,
    text: prefix.text,
    fingerprint: prefix.fingerprint,
    sections: prefix.sections,
    tools,
    rank,
    end,
  };
  const sections = prefix.sections.map(({ spans: _, ...section }) => section);
  return {
    prefix,
    fit,
    seed,
    additions,
    ownTools,
    sections,
    ownLines: [rank.replaceAll('\n', ' '), end].map((line) => digestOf(line)),
    rankTokens: tokenizer.count(rank) + APPENDED_TAGS,
  };
}
