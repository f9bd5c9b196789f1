import type { ObjectNamespace } from '../src/services/runtime/runtime.ts';

/** Set by `foreword deploy`. They are not settings, since local workerd has no jurisdictions. */
export interface ObjectPlace {
  OBJECT_JURISDICTION?: DurableObjectJurisdiction;
  OBJECT_LOCATION?: DurableObjectLocationHint;
}

/** The namespace, with its objects kept in the deployment's jurisdiction and created near its location. */
export function placeObjects(namespace: DurableObjectNamespace, place: ObjectPlace): ObjectNamespace {
  const { OBJECT_JURISDICTION: jurisdiction, OBJECT_LOCATION: locationHint } = place;
  if (!jurisdiction && !locationHint) return namespace;
  return {
    getByName: (name) =>
      (jurisdiction ? namespace.jurisdiction(jurisdiction) : namespace).getByName(name, { locationHint }),
  };
}
