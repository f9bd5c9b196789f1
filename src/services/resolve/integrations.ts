import { readIntegrations } from '../../storage/integrations.ts';
import { failIfSlow } from '../../storage/timeout.ts';
import { recheckedByName } from '../runtime/recheck.ts';

const TIMEOUT_MS = 1500;

const integrations = recheckedByName(({ d1 }, project) => failIfSlow(readIntegrations(d1, project)), TIMEOUT_MS);

export const { get: integrationsOf, forget: forgetIntegrations, learn: learnIntegrations } = integrations;
