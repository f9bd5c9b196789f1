// The time that a gateway adds to the requests of 200 interleaved recorded conversations. Each request goes to the model
// alone and through every gateway in turn, and what a gateway adds to it is the difference.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'undici';
import { startMockModel } from '../test/support/mock-model.ts';
import { seededRandom } from '../test/support/random.ts';
import { hasSharedData, NO_SHARED_DATA } from '../test/support/shared-data.ts';
import { startLiteLlm } from './gateway/litellm.ts';
import { startPortkey } from './gateway/portkey.ts';
import { airline, interleavedCalls } from './gateway/replay.ts';
import { brief, type Finding, millisecondsOf } from './support/findings.ts';
import { bundleOf, startServer } from './support/servers.ts';

const CONVERSATIONS = 200;
/** V8 takes some thousands of requests to optimise the whole path. */
const WARM_UP_CALLS = 1000;
/** Lets a gateway finish what it does after its reply, so that the next one has the cores to itself. */
const PAUSE_MS = 1;

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

export default async function (): Promise<Finding[]> {
  if (!hasSharedData) return [{ name: 'Latency added by the gateway', detail: NO_SHARED_DATA }];
  const recorded = airline();
  // There are 40, so each stands five times, with text of its own.
  const conversations = Array.from(
    { length: CONVERSATIONS },
    (_, at) => recorded.conversations[at % recorded.conversations.length],
  );
  const data = { ...recorded, conversations };
  const model = await startMockModel();
  // Each has a server of its own, so that none finds token counts that another has cached.
  const [plain, inSessions, recording] = await Promise.all([1, 2, 3].map(() => startServer(model.settings)));
  const bare = await startServer(model.settings, { bundle: await bundleOf('bench/floors/bare.ts') });
  const [portkey, litellm] = await Promise.all([startPortkey(), startLiteLlm(model.url)]);
  const clients: Client[] = [];
  function side(url: string, base: string, headersOf: (call) => object) {
    const client = new Client(url);
    clients.push(client);
    return async (call) => {
      const headers = { 'content-type': 'application/json', ...headersOf(call) };
      const { statusCode, body } = await client.request({
        method: 'POST',
        path: `${base}/v1/chat/completions`,
        headers,
        body: call.body,
      });
      const text = await body.text();
      if (statusCode !== 200) throw new Error(`${url} answered ${statusCode}: ${text}`);
    };
  }
  async function ours(server, more = (_call) => ({})) {
    await server.save('project/airline', { blocks: { brief: data.policy } });
    const authorization = `Bearer ${await server.newKey({ defaults: { project: 'airline' } })}`;
    return side(server.url, '/openai', (call) => ({ authorization, ...more(call) }));
  }
  try {
    const toPortkey = {
      authorization: 'Bearer key',
      'x-portkey-provider': 'openai',
      'x-portkey-custom-host': `${model.url}/v1`,
    };
    const sides = {
      alone: side(model.url, '', () => ({})),
      Portkey: side(portkey.url, '', () => toPortkey),
      LiteLLM: side(litellm.url, '', () => litellm.headers),
      'no session': await ours(plain),
      'a session': await ours(inSessions, ({ session }) => ({ 'x-foreword-session': session })),
      recording: await ours(recording),
      'a bare Worker': side(bare.url, '/forward/none', () => ({})),
      'a bare Worker with one object write': side(bare.url, '/forward/s', () => ({})),
    };
    await recording.ok('PUT', '/v1/projects/airline/recording', { days: 1 });
    const random = seededRandom(1);
    async function run(calls) {
      const added = Object.fromEntries(Object.keys(sides).map((name) => [name, [] as number[]]));
      for (const call of calls) {
        model.reset();
        const times = {};
        for (const [name] of Object.keys(sides)
          .map((each) => [each, random()] as const)
          .sort((a, b) => a[1] - b[1])) {
          times[name] = await millisecondsOf(() => sides[name](call));
          await sleep(PAUSE_MS);
        }
        for (const name in sides) added[name].push(times[name] - times.alone);
      }
      return added;
    }
    await run(interleavedCalls(data, 'warm').slice(0, WARM_UP_CALLS));
    const calls = interleavedCalls(data, 'timed');
    const added = await run(calls);
    added['a session that is open'] = added['a session'].filter((_, at) => !calls[at].opens);

    const findings: Finding[] = [
      { name: `Requests of ${data.conversations.length} conversations`, value: calls.length },
    ];
    for (const [label, share] of Object.entries({ Median: 0.5, p99: 0.99 })) {
      const ms = (name) => quantile(added[name], share);
      const peer = ms('Portkey') < ms('LiteLLM') ? 'Portkey' : 'LiteLLM';
      const compare = (name: string, other: string, atMost?: number) =>
        findings.push({
          name: `${label} added with ${name}, to ${other}`,
          value: ms(name) / ms(other),
          atMost,
          detail: `${brief(ms(name))} against ${brief(ms(other))} ms`,
        });
      compare('no session', peer, 0.75);
      compare('a session', peer, 1);
      compare('recording', 'no session', share === 0.5 ? 1.1 : undefined);
      for (const name of ['a session that is open', 'LiteLLM', 'a bare Worker', 'a bare Worker with one object write'])
        compare(name, 'Portkey');
    }
    return findings;
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    for (const peer of [portkey, litellm]) peer.stop();
    await Promise.all([plain, inSessions, recording, bare, model].map((server) => server.stop()));
  }
}
