import type { z } from 'zod';
import { ForewordError } from '../../core/errors.ts';
import { limitFaults } from '../../schemas/limit-faults.ts';

const MAX_ISSUES = 5;

function describe(issue: z.core.$ZodIssue, within: PropertyKey[]): string {
  const path = [...within, ...issue.path];
  const field = (...more: string[]) => [...path, ...more].map(String).join('.').slice(0, 200);
  if (issue.code === 'unrecognized_keys') {
    const names = issue.keys.slice(0, MAX_ISSUES).map((key) => `"${field(key)}"`);
    return `Unknown field ${names.join(', ')}. Remove it or correct its spelling; /openapi.json lists the fields.`;
  }
  const message = issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return `${path.length ? `${field()}: ` : ''}${message}${/[.?]$/.test(message) ? '' : '.'}`;
}

/** Checks outside input against a schema. `within` names where the value came from, for the error. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, ...within: string[]): T {
  const result = limitFaults(schema).safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  const details = issues.slice(0, MAX_ISSUES).map((issue) => describe(issue, within));
  if (issues.length > MAX_ISSUES) details.push(`There are at least ${issues.length - MAX_ISSUES} more faults.`);
  throw new ForewordError('invalid_request', details.join(' '));
}
