import type { z } from 'zod';

const MAX_FAULTS = 100;
/** The kinds of schema that can find a fault in each of any number of items. */
const REPEATING = new Set(['array', 'record', 'pipe']);
const ENOUGH = new Error('Enough faults have been found.');

type Faults = z.core.$ZodRawIssue[];

function addOrStop(this: Faults, ...faults: Faults): number {
  if (this.length >= MAX_FAULTS) throw ENOUGH;
  return Array.prototype.push.apply(this, faults);
}

function stopEarly({ _zod: internals }: z.core.$ZodType): void {
  const run = internals.run.bind(internals);
  internals.run = (payload, context) => {
    const { issues } = payload;
    const { push } = issues;
    issues.push = addOrStop;
    try {
      return run(payload, context);
    } catch (error) {
      if (error !== ENOUGH) throw error;
      // The value is only partly read, so no later check may look at it.
      issues[issues.length] = {
        code: 'custom',
        message: 'The rest was not checked',
        input: undefined,
        continue: false,
      };
      return payload;
    } finally {
      issues.push = push;
    }
  };
}

const seen = new WeakSet<object>();

function visit(part: unknown): void {
  if (typeof part !== 'object' || part === null || seen.has(part)) return;
  seen.add(part);
  if (Array.isArray(part)) part.forEach(visit);
  if (!('_zod' in part)) return;
  const schema = part as z.core.$ZodType;
  const { def } = schema._zod;
  if (REPEATING.has(def.type)) stopEarly(schema);
  if (def.type === 'lazy') visit((schema as z.core.$ZodLazy)._zod.innerType);
  visit(Object.values('shape' in def ? (def.shape as object) : {}));
  visit(Object.values(def));
}

/**
 * Makes every list and map in a schema stop at its hundredth fault. zod has no option for that: it collects them all,
 * which for a large body takes more memory than an isolate has, and then overflows the stack. Valid input is unaffected.
 */
export function limitFaults<Schema extends z.core.$ZodType>(schema: Schema): Schema {
  visit(schema);
  return schema;
}
