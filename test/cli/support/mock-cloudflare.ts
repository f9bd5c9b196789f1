import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const NO_WORKER = { status: 404, code: 10007 };
const TOKEN = 'token-for-tests';
const ACCOUNT = 'account-for-tests';
const LOCATIONS = [undefined, 'wnam', 'enam', 'weur', 'eeur', 'apac', 'oc'];

/** The part of Cloudflare's API that a deploy uses, on loopback. It refuses what the real one is known to. */
export async function startMockCloudflare() {
  const account = {
    databases: [],
    buckets: [],
    namespaces: [],
    bindings: [],
    /** Migrations leave no trace, as when Wrangler's question is answered with no. */
    skipsMigrations: false,
    migrations: [],
    secrets: {},
    uploads: [],
    steps: [],
    failing: undefined,
  };
  const deployed = (result) => (account.uploads.length ? result : Promise.reject(NO_WORKER));

  const findDatabase = (id) => account.databases.find(({ uuid }) => uuid === id);
  const databaseAt = (url) => findDatabase(url.pathname.split('/')[5]) ?? Promise.reject({ status: 404, code: 7404 });
  /** Each jurisdiction has its own buckets. */
  const findBucket = (name, jurisdiction) =>
    account.buckets?.find((bucket) => bucket.name === name && bucket.jurisdiction === (jurisdiction ?? undefined));

  function exists({ type, id, namespace_id, bucket_name, jurisdiction }) {
    if (type === 'd1') return findDatabase(id);
    if (type === 'kv_namespace') return account.namespaces.some((namespace) => namespace.id === namespace_id);
    return type !== 'r2_bucket' || findBucket(bucket_name, jurisdiction);
  }

  function pageOf(items, { searchParams }) {
    const [page, size] = [Number(searchParams.get('page') ?? 1), Number(searchParams.get('per_page') ?? 20)];
    return items.slice((page - 1) * size, page * size);
  }

  async function upload(request) {
    const form = await request.formData();
    const metadata = JSON.parse(form.get('metadata'));
    if (!metadata.bindings.every(exists)) throw { status: 400, code: 10021 };
    const isKept = ({ name, type }) =>
      metadata.keep_bindings?.includes(type) && !metadata.bindings.some((binding) => binding.name === name);
    account.bindings = [...account.bindings.filter(isKept), ...metadata.bindings];
    for (const { type, name, text } of metadata.bindings) if (type === 'secret_text') account.secrets[name] = text;
    account.uploads.push({ ...metadata, modules: [...form.keys()] });
    account.steps.push('upload');
    return { id: 'worker', deployment_id: '0'.repeat(32), startup_time_ms: 1 };
  }

  async function query(request) {
    const { sql } = await request.json();
    const [, migration] = /INSERT INTO d1_migrations \(name\)\s+values \('(.+?)'\)/.exec(sql) ?? [];
    if (migration && !account.skipsMigrations) {
      account.migrations.push(migration);
      account.steps.push('migrate');
    }
    const results = /^\s*SELECT/.test(sql) ? account.migrations.map((name) => ({ name })) : [];
    return [{ success: true, results, meta: { duration: 1 } }];
  }

  async function createDatabase(request) {
    const { name, primary_location_hint: location, jurisdiction = null } = await request.json();
    if (!LOCATIONS.includes(location)) throw { status: 400, code: 7400 };
    if (account.databases.some((database) => database.name === name)) throw { status: 400, code: 7502 };
    const read_replication = { mode: 'disabled' };
    account.databases.push({ name, uuid: crypto.randomUUID(), location, jurisdiction, read_replication });
    account.steps.push('create database');
    return account.databases.at(-1);
  }

  async function updateDatabase(request, url) {
    const { read_replication } = await request.json();
    if (!['auto', 'disabled'].includes(read_replication?.mode)) throw { status: 400, code: 7400 };
    return Object.assign(await databaseAt(url), { read_replication });
  }

  async function createNamespace(request) {
    const { title } = await request.json();
    if (account.namespaces.some((namespace) => namespace.title === title)) throw { status: 400, code: 10014 };
    account.namespaces.push({ title, id: crypto.randomUUID().replaceAll('-', '') });
    account.steps.push('create cache');
    return account.namespaces.at(-1);
  }

  async function createBucket(request) {
    if (!account.buckets) throw { status: 403, code: 10042 };
    const { name, locationHint } = await request.json();
    const jurisdiction = request.headers.get('cf-r2-jurisdiction') ?? undefined;
    if (findBucket(name, jurisdiction)) throw { status: 409, code: 10004 };
    account.buckets.push({ name, jurisdiction, locationHint });
    return {};
  }

  const readBucket = ({ headers }, { pathname }) =>
    findBucket(pathname.split('/').at(-1), headers.get('cf-r2-jurisdiction')) ??
    Promise.reject({ status: 404, code: 10006 });

  const routes = [
    [/^GET \/user\/tokens\/verify$/, () => ({ status: 'active' })],
    [/^GET \/user$/, () => ({ email: 'someone@example.com' })],
    [/^GET \/accounts$/, () => [{ id: ACCOUNT, name: 'Tests' }]],
    [/^POST .*\/r2\/buckets$/, createBucket],
    [/^GET .*\/r2\/buckets\/[\w-]+$/, readBucket],
    [/^GET .*\/d1\/database$/, (_, url) => pageOf(account.databases, url)],
    [/^GET .*\/d1\/database\/[\w-]+$/, (_, url) => databaseAt(url)],
    [/^PUT .*\/d1\/database\/[\w-]+$/, updateDatabase],
    [/^POST .*\/d1\/database$/, createDatabase],
    [/^POST .*\/d1\/database\/.*\/query$/, query],
    [/^GET .*\/storage\/kv\/namespaces$/, (_, url) => pageOf(account.namespaces, url)],
    [/^POST .*\/storage\/kv\/namespaces$/, createNamespace],
    [/^GET .*\/secrets$/, () => deployed(Object.keys(account.secrets).map((name) => ({ name })))],
    [/^GET .*\/settings$/, () => deployed({ bindings: account.bindings })],
    [
      /^GET .*\/workers\/services\//,
      () => deployed({ default_environment: { script: { last_deployed_from: 'wrangler' } } }),
    ],
    [/^GET .*\/workers\/scripts$/, () => []],
    [/^GET .*\/deployments$/, () => ({ deployments: [] })],
    [/^PUT .*\/workers\/scripts\/[\w-]+$/, upload],
    [/\/subdomain$/, () => ({ subdomain: 'example', enabled: true, previews_enabled: true })],
    [/^PUT .*\/schedules$/, () => ({})],
  ];

  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, 'http://127.0.0.1');
    const line = `${incoming.method} ${url.pathname}`;
    const body = new Response(await buffer(incoming), { headers: incoming.headers });
    response.setHeader('content-type', 'application/json');
    try {
      const isOtherAccount = (/^\/accounts\/([^/]+)/.exec(url.pathname)?.[1] ?? ACCOUNT) !== ACCOUNT;
      if (incoming.headers.authorization !== `Bearer ${TOKEN}` || isOtherAccount) throw { status: 403, code: 10000 };
      if (account.failing?.test(line)) throw { status: 400, code: 1 };
      const route = routes.find(([pattern]) => pattern.test(line));
      if (!route) throw { status: 400, code: 2 };
      response.end(JSON.stringify({ success: true, errors: [], messages: [], result: await route[1](body, url) }));
    } catch ({ status = 400, code }) {
      response.statusCode = status;
      response.end(JSON.stringify({ success: false, errors: [{ code, message: `Refused ${line}` }], result: null }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLOUDFLARE_API_TOKEN: TOKEN,
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
  };
  return { account, env };
}
