import { LIMITS } from '../core/constants.ts';
import { ForewordError } from '../core/errors.ts';
import { parseKeepingDigits } from '../services/runtime/round-numbers.ts';

const codeOf = (sign: string) => sign.charCodeAt(0);
const [QUOTE, BACKSLASH, COMMA, LIST, OBJECT, LIST_END, OBJECT_END] = [...'"\\,[{]}'].map(codeOf);

/** Most of a request is inside strings, and `indexOf` crosses one far faster than a loop does. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/**
 * How many values a JSON text holds, an empty list or object counting twice, and how deeply they nest. Nothing is built,
 * so the limits can be checked before a hostile text has taken any memory.
 */
export function measureJson(text: string): { values: number; depth: number } {
  let [values, depth, open] = [1, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COMMA) values++;
    else if (code === LIST_END || code === OBJECT_END) open--;
    else if (code === LIST || code === OBJECT) {
      values++;
      depth = Math.max(depth, ++open);
    }
  }
  return { values, depth };
}

/** Throws for a text past the limits on values or nesting. Gives the number of its values. */
function checkLimits(text: string): number {
  const { values, depth } = measureJson(text);
  if (values > LIMITS.jsonValues) {
    throw new ForewordError('too_large', `The JSON holds more than ${LIMITS.jsonValues} values. Send less.`);
  }
  if (depth > LIMITS.jsonDepth) {
    throw new ForewordError('invalid_request', `The JSON is nested more than ${LIMITS.jsonDepth} deep. Flatten it.`);
  }
  return values;
}

/** `admit` is called with the number of values in the text before any is built, and may throw. */
export function parseJson(text: string, admit?: (values: number) => void): unknown {
  const values = checkLimits(text);
  admit?.(values);
  try {
    return parseKeepingDigits(text);
  } catch (error) {
    // The engine's own message quotes the text, which may hold a credential.
    const place = /at position \d+( \(line \d+ column \d+\))?/.exec(String(error))?.[0];
    throw new ForewordError('invalid_request', `The body is not valid JSON${place ? ` ${place}` : ''}.`);
  }
}
