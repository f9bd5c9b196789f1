import { isJson } from '../../core/json.ts';

const { isRawJSON } = JSON as unknown as { isRawJSON(value: unknown): boolean };

function rounded(value: unknown): unknown {
  if (isRawJSON(value)) return Number(JSON.stringify(value));
  if (Array.isArray(value)) return value.map(rounded);
  if (!isJson(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, rounded(field)]));
}

/**
 * A request's numbers past 2^53 keep their digits as raw JSON, which cannot be sent to an object. This stub sends each
 * as the nearest ordinary number, as `JSON.parse` would have read it.
 */
export const withRoundedNumbers = (stub: object): unknown =>
  new Proxy(stub as Record<PropertyKey, (...args: unknown[]) => unknown>, {
    get:
      (target, method) =>
      (...args: unknown[]) =>
        target[method]?.(...args.map(rounded)),
  });

const { rawJSON } = JSON as unknown as { rawJSON(source?: string): unknown };

/** Keeps the digits of a 64-bit seed or id, so that it reaches the provider as it was written. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? rawJSON(context?.source) : value;
}

/** A reviver makes parsing several times slower, so only a text that may hold such a number gets one. */
const LARGE_NUMBER = /[:,[]\s*-?(\d{16}|[\d.]{1,40}[eE])/;

export const parseKeepingDigits = (text: string): unknown =>
  JSON.parse(text, LARGE_NUMBER.test(text) ? keepDigits : undefined);
