import { createCache } from '../../core/cache.ts';
import { MEDIA_TOKENS } from '../../core/constants.ts';
import { startSha256 } from '../../core/hash.ts';
import { isJson, type Json } from '../../core/json.ts';
import { slicesOf } from '../../core/slices.ts';
import { DIGEST_CHARS, sum } from '../../core/turn/measure.ts';
import type { Measured } from '../../core/turn/types.ts';
import type { Tokenizer } from '../../core/types.ts';
import type { ContentShape } from './content.ts';

/** What providers add round each message. */
const MESSAGE_TOKENS = 4;
/** Long text is hashed in slices, so that no whole copy of it is made. */
const SLICE = 65_536;

export const CACHE_MARKS = ['cache_control', 'prompt_cache_breakpoint'];
/** Fields that hold a tool's own data, where a key is text and means nothing to the provider. */
const PAYLOADS = new Set(['input', 'args', 'response']);
/** Fields that the model does not read as text. */
const UNREAD =
  /^(role|type|id|status|detail|signature|encrypted_content|thought_?signature)$|_id$|(media|mime)_?type$/i;
const MEDIA_FIELD = /^(data|file_data|result)$/;
const BASE64 = /^[\w+/=\r\n-]{64,}$/;
const DATA_URL = /^data:[^,]{0,200};base64,/;
const MEDIA_URL_FIELD = /url$|^(data|file_data)$/i;

/** By digest. Most of a request was in the one before, and hashing a text is far quicker than counting it. */
const sizes = createCache<Measured>({ mib: 4 });

/** Feeds a value to a hash in a form that no order of keys and no cache mark changes. */
class Digest {
  readonly #hash = startSha256();
  #pending = '';

  add(value: unknown, inPayload: boolean): void {
    if (typeof value === 'string') this.#addText(value);
    else if (Array.isArray(value)) {
      this.#pending += '[';
      for (const item of value) this.add(item, inPayload);
      this.#pending += ']';
    } else if (isJson(value)) {
      this.#pending += '{';
      for (const key of Object.keys(value).sort()) {
        if (value[key] === undefined || (!inPayload && CACHE_MARKS.includes(key))) continue;
        this.#addText(key);
        this.add(value[key], inPayload || PAYLOADS.has(key));
      }
      this.#pending += '}';
    } else this.#pending += `${value},`;
    if (this.#pending.length > SLICE) this.#flush();
  }

  #addText(text: string): void {
    this.#pending += `${text.length}"`;
    if (text.length <= SLICE) {
      this.#pending += text;
      return;
    }
    const hash = this.#flush();
    for (const slice of slicesOf(text, SLICE)) hash.update(slice);
  }

  #flush() {
    this.#hash.update(this.#pending);
    this.#pending = '';
    return this.#hash;
  }

  end(): string {
    return this.#flush().digest('hex').slice(0, DIGEST_CHARS);
  }
}

const isMedia = (text: string, field: string) =>
  (MEDIA_URL_FIELD.test(field) && DATA_URL.test(text)) || (MEDIA_FIELD.test(field) && BASE64.test(text.slice(0, 256)));

/** Each image, sound or file is a `null`. */
function collectText(value: unknown, field: string, inPayload: boolean, texts: (string | null)[]): void {
  if (Array.isArray(value)) for (const item of value) collectText(item, field, inPayload, texts);
  else if (isJson(value)) {
    if (value.type === 'redacted_thinking') return;
    for (const [key, child] of Object.entries(value)) {
      if (inPayload) texts.push(`"${key}":`);
      else if (UNREAD.test(key) || CACHE_MARKS.includes(key)) continue;
      collectText(child, key, inPayload || PAYLOADS.has(key), texts);
    }
  } else if (typeof value === 'string') texts.push(isMedia(value, field) ? null : value);
  else if (inPayload) texts.push(String(value));
}

/** A message's digest and size. It is counted the first time that this isolate meets it. */
export function measureMessage(message: Json, shape: ContentShape, tokenizer: Tokenizer): Measured {
  const content = message[shape.field];
  // Clients turn a string into a text part to put a cache mark on it, and that is still the same message.
  const parts = typeof content === 'string' ? (content.trim() ? [shape.textPart(content)] : []) : content;
  const hash = new Digest();
  hash.add(parts === content ? message : { ...message, [shape.field]: parts }, false);
  const digest = hash.end();
  const known = sizes.get(digest);
  if (known) return known;
  const texts: (string | null)[] = [];
  collectText(message, '', false, texts);
  const tokens = MESSAGE_TOKENS + sum(texts, (text) => (text === null ? MEDIA_TOKENS : tokenizer.count(text)));
  const measured = { digest, tokens, chars: sum(texts, (text) => text?.length ?? 0) };
  sizes.set(digest, measured);
  return measured;
}

/** The same for a text that is not a message. */
export function measureText(text: string, digest: string, tokenizer: Tokenizer): Measured {
  const known = sizes.get(digest);
  if (known) return known;
  const measured = { digest, tokens: tokenizer.count(text), chars: text.length };
  sizes.set(digest, measured);
  return measured;
}

/** The most tokens that a message can have, since no token is shorter than a byte. It neither hashes nor counts. */
export function boundOf(message: Json): Measured {
  const texts: (string | null)[] = [];
  collectText(message, '', false, texts);
  const tokens = MESSAGE_TOKENS + sum(texts, (text) => (text === null ? MEDIA_TOKENS : 0));
  const text = texts.join('');
  return { digest: '', tokens: tokens + Buffer.byteLength(text), chars: text.length };
}
