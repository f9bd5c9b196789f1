import { ForewordError } from '../../core/errors.ts';
import { isJson, type Json, objectsIn, stringsIn } from '../../core/json.ts';
import { splitBlock } from '../../core/turn/tags.ts';

/** Options with which vLLM, llama.cpp, OpenRouter and others put the prompt in the reply, or let a caller reshape it. */
const ECHO_OPTION =
  /^(echo|verbose|debug|prompt_logprobs|logprob_start_len|return_(prompt.*|token_ids|tokens|input_ids)|response_fields|chat_template)$/i;

/** Request fields that the Responses API repeats in its reply. */
const REPEATED = ['instructions', 'input', 'tools', 'prompt', 'prompt_cache_key'];
/** Where compatible servers put the prompt when they are set up for debugging. */
const DEBUG_FIELDS = ['__verbose', 'prompt_logprobs', 'prompt_token_ids', 'prompt_text'];

/** Where replies hold the model's own words, or an error, which has a check of its own. */
const ANSWER_FIELD = /^(choices|message|delta|text|content(_block)?|output(_text)?|response|candidates|error)$/;
/** Any other field is an echo if it holds this much of the start of a text that Foreword added. */
const ECHOED_START = 32;

/** A run of this many letters and digits counts as a quotation. */
const QUOTED_RUN = 12;
/** A longer error is withheld without being checked for quotations. */
const MAX_ERROR_CHARS = 8192;

/** Keeps what Foreword added to a request out of the reply. */
export interface Concealer {
  /** Changes a reply or event in place, and says whether it did. */
  restore(value: Json): boolean;
  isQuotedIn(error: unknown): boolean;
}

export function refuseEchoOptions(request: Json): void {
  const isOn = (value: unknown) => value !== false && value !== null;
  const option = Object.keys(request).find((name) => ECHO_OPTION.test(name) && isOn(request[name]));
  if (option) throw new ForewordError('forbidden', `${option}: it could show the prompt to a chat key. Remove it.`);
}

/** Letters and digits only, so that neither escapes, spacing nor case can hide a quotation. */
const letters = (text: string) =>
  text
    .replaceAll(/\\{1,4}u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replaceAll(/\\{1,4}[nrt]|[^\p{L}\p{N}]/gu, '')
    .toLowerCase();

function* runsOf(text: string): Generator<string> {
  for (let at = 0; at + QUOTED_RUN <= text.length; at++) yield text.slice(at, at + QUOTED_RUN);
}

/** The turn blocks and tools that Foreword added. The caller's own words beside them are no secret from it. */
function addedTo(asked: Json, sent: Json): string[] {
  const own = new Set(stringsIn(asked.tools));
  const blocks = stringsIn(sent).flatMap((string) => splitBlock(string)?.block ?? []);
  return [...blocks, ...stringsIn(sent.tools).filter((string) => !own.has(string))];
}

/** `asked` is the caller's own request, and `sent` is the composed one, which holds `prefix`. */
export const createConcealer = (asked: Json, sent: Json, prefix: string): Concealer =>
  concealerOf(Object.fromEntries(REPEATED.map((name) => [name, asked[name]])), [
    ...new Set([prefix, ...addedTo(asked, sent)]),
  ]);

function concealerOf(asked: Json, additions: string[]): Concealer {
  let starts: string[] | undefined;

  function echoes(field: unknown): boolean {
    const text = stringsIn(field).join('');
    if (text.length < ECHOED_START) return false;
    starts ??= additions
      .map((added) => letters(added.slice(0, 4 * ECHOED_START)).slice(0, ECHOED_START))
      .filter(({ length }) => length === ECHOED_START);
    const held = letters(text);
    return starts.some((start) => held.includes(start));
  }

  function restoreOne(reply: Json): boolean {
    // An event's own `input` is that of a tool call.
    const isEvent = typeof reply.type === 'string' && reply.type.startsWith('response.');
    const repeated = isEvent ? [] : REPEATED.filter((name) => name in reply);
    const isEcho = (name: string) =>
      !isEvent && !ANSWER_FIELD.test(name) && !REPEATED.includes(name) && echoes(reply[name]);
    const debug = Object.keys(reply).filter((name) => reply[name] && (DEBUG_FIELDS.includes(name) || isEcho(name)));
    for (const name of repeated) reply[name] = asked[name] ?? (name === 'tools' ? [] : null);
    for (const name of debug) delete reply[name];
    return repeated.length + debug.length > 0;
  }
  return {
    restore: (value) =>
      [value, value.response, ...objectsIn(value.choices)].filter(isJson).map(restoreOne).includes(true),
    isQuotedIn(error) {
      const text = JSON.stringify(error);
      if ((typeof error === 'string' ? error : text).length > MAX_ERROR_CHARS) return true;
      const runs = new Set(runsOf(letters(text)));
      if (runs.size === 0) return false;
      for (const added of additions) {
        for (const run of runsOf(letters(added))) if (runs.has(run)) return true;
      }
      return false;
    },
  };
}
