import { EnvHttpProxyAgent, fetch } from 'undici';
import { Failure, messageOf } from '../failure.ts';
import type { Wrangler } from './wrangler.ts';

/** What Cloudflare's API refused, with its own code for the cause. */
export class Refusal extends Failure {
  readonly apiCode: number | undefined;

  constructor(message: string, apiCode: number | undefined) {
    super('failed', message);
    this.apiCode = apiCode;
  }
}

interface Envelope<Result> {
  success?: boolean;
  result: Result;
  errors?: { code: number; message: string }[];
}

const TIMEOUT_MS = 60_000;

function credentials(wrangler: Wrangler): Record<string, string> {
  const { CLOUDFLARE_API_TOKEN: given, CLOUDFLARE_API_KEY: globalKey } = process.env;
  if (given && !globalKey) return { authorization: `Bearer ${given}` };
  const login = wrangler.secretJson<{ token: string } | { key: string; email: string }>('auth', 'token', '--json');
  return 'token' in login
    ? { authorization: `Bearer ${login.token}` }
    : { 'x-auth-key': login.key, 'x-auth-email': login.email };
}

function onlyAccount(wrangler: Wrangler): string {
  const { accounts } = wrangler.json<{ accounts: { id: string; name: string }[] }>('whoami', '--json');
  if (accounts.length === 1 && accounts[0]) return accounts[0].id;
  const choices = accounts.map(({ id, name }) => `\n  ${id}  ${name}`).join('');
  throw new Failure('failed', `Set CLOUDFLARE_ACCOUNT_ID to the account to deploy to.${choices}`);
}

/**
 * Calls an account's part of Cloudflare's API, with Wrangler's login and proxy settings. Wrangler has no command that
 * turns on read replication or reads a Worker's bindings.
 */
export function cloudflareApi(wrangler: Wrangler, configuredAccount: string | undefined) {
  const { env } = process;
  const login = credentials(wrangler);
  const account = configuredAccount || env.CLOUDFLARE_ACCOUNT_ID || onlyAccount(wrangler);
  const host = env.CLOUDFLARE_COMPLIANCE_REGION === 'fedramp_high' ? 'api.fed.cloudflare.com' : 'api.cloudflare.com';
  const base = `${env.CLOUDFLARE_API_BASE_URL ?? `https://${host}/client/v4`}/accounts/${account}`;
  const dispatcher = new EnvHttpProxyAgent({ noProxy: env.no_proxy || env.NO_PROXY || 'localhost,127.0.0.1,::1' });

  async function call<Result>(method: string, path: string, body?: object, headers = {}): Promise<Result> {
    const response = await fetch(base + path, {
      method,
      dispatcher,
      headers: { ...login, ...headers, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error) => {
      throw new Failure('failed', `Cloudflare did not answer ${method} ${path}: ${messageOf(error.cause ?? error)}`);
    });
    const { success, result, errors } = (await response.json().catch(() => ({}))) as Envelope<Result>;
    if (success) return result;
    const [error] = errors ?? [];
    const cause = error ? `${error.message} (code ${error.code})` : `status ${response.status}`;
    throw new Refusal(`Cloudflare refused ${method} ${path}: ${cause}`, error?.code);
  }

  /** The first item of a paged list that passes the test. */
  async function find<Item>(path: string, test: (item: Item) => boolean): Promise<Item | undefined> {
    const PER_PAGE = 100;
    for (let page = 1; ; page++) {
      const items = await call<Item[]>('GET', `${path}?per_page=${PER_PAGE}&page=${page}`);
      const found = items.find(test);
      if (found || items.length < PER_PAGE) return found;
    }
  }

  return { account, call, find };
}

export type CloudflareApi = ReturnType<typeof cloudflareApi>;
