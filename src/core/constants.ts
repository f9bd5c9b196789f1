/** Blocks where narrower text replaces wider text, unless it starts with `+`. */
export const REPLACEABLE_BLOCKS = ['identity', 'personality', 'operating_rules', 'brief'] as const;
/** Blocks where every layer's text stays, wide first. */
export const ACCUMULATING_BLOCKS = ['guardrails', 'surface_note', 'instructions'] as const;
export const BLOCKS = [...REPLACEABLE_BLOCKS, ...ACCUMULATING_BLOCKS] as const;

export const LOCKABLE = [...REPLACEABLE_BLOCKS, 'base'] as const;

/** Which shipped wording a prefix starts from. */
export const BASES = ['assistant', 'support', 'none'] as const;
export const CONFIG_FIELDS = [
  'model',
  'temperature',
  'max_output_tokens',
  'reasoning_effort',
  'window',
  'budget',
  'clock',
  'handover',
] as const;
export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export const CACHE_FIELDS = ['prompt_cache_key', 'prompt_cache_breakpoint'] as const;
export const CLOCKS = ['minute', 'day', 'off'] as const;

/** Scopes from wide to narrow. `shared` stands before them and has no name. */
export const SCOPES = ['project-type', 'project', 'tenant', 'locale', 'surface', 'bot', 'chat', 'agent'] as const;
/** Scopes whose layers may name an owning project. A tenant's must. */
export const OWNED_SCOPES = ['tenant', 'bot', 'chat', 'agent'] as const;
/** Scopes whose layers ignore labels, so that a save is served at once. */
export const UNPINNED_SCOPES = ['tenant', 'chat'] as const;

/** The fields of a selection that decide which layer versions it gets. */
export const CHAIN_FIELDS = [
  'project',
  'tenant',
  'locale',
  'surface',
  'bot',
  'chat',
  'agent',
  'cards',
  'label',
  'revision',
] as const;

export const SURFACE_KINDS = ['cli', 'desktop', 'web', 'server', 'chat', 'background', 'worker', 'unknown'] as const;
export const PLATFORMS = ['telegram', 'slack', 'discord', 'whatsapp'] as const;
export const FORMATS = ['openai', 'anthropic', 'openai-responses', 'gemini'] as const;
export const ROLES = ['admin', 'editor', 'viewer', 'operator', 'caller', 'chat'] as const;
export const SYSTEM_POLICIES = ['reject', 'append', 'keep'] as const;
export const REFRESH_POLICIES = ['frozen', 'when-idle', 'every-turn'] as const;

/** Credentials, Foreword's own headers and those that describe one connection. No key can have them passed on. */
export const RESERVED_HEADER =
  /^((proxy-)?authorization|(x-(goog-)?)?api-key|(set-)?cookie|host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|location|accept-encoding|content-.*|access-control-.*|x-foreword-.*)$/;

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
/** A `when-idle` session adopts edits after this long. A provider's cache is then cold, so a new prefix costs no more. */
export const IDLE_MS = HOUR_MS;

/** The share of a budget that the prefix may take. The turn block has the rest. */
export const PREFIX_PERCENT = 85;

/** A variable's slot. All of it is captured, so that one that is not filled stays as it was written. */
export const SLOT = /(\{\{[\t ]{0,20}[A-Za-z_][\w.-]{0,63}[\t ]{0,20}\}\})/;

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  layerBytes: 512 * KIB,
  turnBytes: 20 * MIB,
  bodyBytes: 4 * MIB,
  jsonDepth: 100,
  jsonValues: 500_000,
  variableChars: 500,
  longVariableChars: 200_000,
  untrustedGuardrailChars: 2000,
  memoryChars: 10_000,
  memories: 20_000,
  fileBytes: 5 * MIB,
  filesInMessage: 10,
  filesInSession: 200,
  /** Of one message, and of one request to a model. Building that request takes about seven times as much memory. */
  fileBytesAtOnce: 8 * MIB,
} as const;

/** What an image, a sound or a document counts as. Providers charge by pixels or pages, which Foreword does not read. */
export const MEDIA_TOKENS = 1000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a model may read any of these as the end of a line
export const LINE_BREAK = /[\n\v\f\r\u001c-\u001e\u0085\u2028\u2029]/;
