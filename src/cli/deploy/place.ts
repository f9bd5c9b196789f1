import { Failure } from '../failure.ts';

/** The values that D1, R2 and Durable Objects all take. */
export const LOCATIONS = ['wnam', 'enam', 'weur', 'eeur', 'apac', 'oc'] as const;
export const JURISDICTIONS = ['eu', 'fedramp'] as const;

/** Where a deployment keeps its data. A location is a hint, and a jurisdiction is a promise. */
export interface Place {
  location?: string;
  jurisdiction?: string;
}

const describe = (jurisdiction?: string | null) =>
  jurisdiction ? `the jurisdiction ${jurisdiction}` : 'no jurisdiction';

/**
 * What was asked for, or else what the deployment has. An object's id depends on its jurisdiction, so after a change
 * every session and person would seem to be gone.
 */
export function choosePlace(asked: Place, worker?: Place, database?: { jurisdiction?: string | null }): Place {
  const refuse = (what: string, has?: string | null) =>
    new Failure(
      'failed',
      `The ${what} has ${describe(has)}, which cannot be changed to ${asked.jurisdiction}. Nothing was deployed. Use --name for a new deployment.`,
    );
  if (asked.jurisdiction && worker && worker.jurisdiction !== asked.jurisdiction)
    throw refuse('deployed Worker', worker.jurisdiction);
  if (asked.jurisdiction && database && database.jurisdiction !== asked.jurisdiction)
    throw refuse('database', database.jurisdiction);
  // A database without a Worker is what a first deploy leaves when it fails.
  const jurisdiction = worker ? worker.jurisdiction : (asked.jurisdiction ?? database?.jurisdiction ?? undefined);
  return { jurisdiction, location: asked.location ?? worker?.location };
}
