import type { Format, ModelSettings, Section, StatedFacts, SystemPolicy, ToolDefinition, Warning } from '../types.ts';

/** The size of some text, with a digest that tells it from other text. */
export interface Measured {
  digest: string;
  tokens: number;
  chars: number;
}

export interface ToolOutline extends Measured {
  name: string;
  /** Its `definitionDigest`, which is the same in every format. It tells one of our tools that is sent back. */
  definition: string;
}

export interface MessageOutline extends Measured {
  /** Its place in the caller's list, which may also hold system messages. */
  index: number;
  /** On a message that opens a turn: the hash of the history through it. */
  turn?: string;
  /** The digest of the turn block that it arrived with. */
  carried?: string;
  /** The history may start here without separating a tool call from its result. */
  startable?: true;
  /** It holds thinking that the provider has bound to everything before it. */
  signed?: true;
}

/** A piece of the request's system text. It may be a prefix that the caller is sending back. */
export interface SystemOutline extends Measured {
  /** Where it stands, such as `messages.0`. */
  field: string;
  /** `content` is a part such as an image. A `setting`, such as a change of tools, holds no system text. */
  kind: 'text' | 'content' | 'setting';
  /** Its digest before any tag was escaped, since a prefix may name our tags. */
  received: string;
  /** For one that stays among the messages: the position that it stands before, and its index in the caller's list. */
  stays?: { before: number; index: number };
  /** It followed the first user message, and the model does not take it there. */
  moved?: boolean;
  escaped?: boolean;
}

/** What the caller's request says of the settings that a config can hold, and of those that bear on them. */
export interface GivenSettings {
  /** The settings that the caller has decided, in whatever way its format has. */
  names: (keyof ModelSettings)[];
  effort?: string;
  thinks?: boolean;
  hasTopP?: boolean;
  /** The `anthropic-version` that the request will be sent with, if Foreword knows it. */
  apiVersion?: string;
}

/** All that core knows of a provider request: no text, and nothing of any one format. */
export interface Outline {
  format: Format;
  model?: string;
  /** What an admin has stated of that model. */
  stated?: StatedFacts;
  /** `PROVIDER:MODEL`, where Foreword sends the request itself. */
  target?: string;
  policy: SystemPolicy;
  system: SystemOutline[];
  tools: ToolOutline[];
  /** The tools that items among the messages declare. They stay there. A `late` one follows the first user message. */
  declaredTools: (ToolOutline & { late?: boolean })[];
  /** Why the provider would refuse function tools in this request, and whether it has tools of another kind. */
  refusesTools?: { reason: string; hasOthers: boolean; liftedByEffort?: 'none'; always?: boolean };
  given: GivenSettings;
  messages: MessageOutline[];
  /** The messages and tools in which a tag was escaped. */
  escaped: string[];
  /** The model is known to take `prompt_cache_key`. */
  takesCacheKey: boolean;
  /** The field through which the provider supplies history that the request does not show. */
  hiddenBy?: string;
  /** A digest of the names of the tools whose results are fenced. */
  fenced?: string;
  /** The most tokens that the request allows its reply. */
  replyTokens: number;
  /** The shortest prompt that the provider caches. */
  cacheMinimum: number;
}

/** A section of the turn block, or one recall item. A `null` text withdraws the section. */
export type Fact = [key: string, text: string | null];

export interface TurnBlock extends Measured {
  text: string;
  clock: string;
  /** What it says: only what the blocks before it did not. */
  facts: Fact[];
  /** The keys of all the facts that hold for its turn, whichever block states them. */
  applies: string[];
  /** A digest of the context that it was made from. */
  context: string;
  /** What was cut to make it fit. */
  warnings: Warning[];
  createdAt: number;
  /** The version of the session's contract under which its turn runs. */
  version: number;
}

/** What Foreword adds to every request, before the history. */
export interface PromptAdditions {
  /** Changes whenever any other field does. */
  key: string;
  text: string;
  fingerprint: string;
  sections: Section[];
  /** Foreword's own tools, or `null` when the model can call none. */
  tools: ToolDefinition[] | null;
  /** The line that ranks a caller's system text below the guardrails. */
  rank: string;
  /** The line that holds a cache mark after the prefix, in a format whose system prompt can hold none. */
  end: string;
}

/** How to turn the caller's request into the one to send. Positions count the outline's messages. */
export interface Patch {
  /** The position of the first message that is kept. */
  start: number;
  blocks: [position: number, text: string][];
  /** Which pieces of the outline's system text are the caller's own. */
  appended: number[];
  /** Which of the outline's tools are Foreword's own, sent back. The current ones take their place. */
  returnedTools: number[];
  /** Where a cache entry should end, besides the request's end, for a later request to find it. */
  anchor?: { position: number; rewrite: boolean };
  /** Foreword has changed something that signed thinking in the history was bound to. */
  unbound: boolean;
  cacheKey?: string;
  settings: ModelSettings;
}

export interface CacheVerdict {
  extends_previous: boolean;
  reason: string | null;
  at: number | null;
  detail: string | null;
}

/** A layer that a session adopted in a new state, with the note of that edit. */
export interface Edit {
  layer: string;
  revision?: number;
  note?: string;
}
