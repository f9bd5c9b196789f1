// Finding turns among a million, against ten thousand, and the space that a growing conversation takes.
import { DAY_MS } from '../src/core/constants.ts';
import { DEFAULT_SHARDS } from '../src/services/record-store/shards.ts';
import { startMockModel } from '../test/support/mock-model.ts';
import { seededRandom } from '../test/support/random.ts';
import { brief, type Finding, interleave, millisecondsOf, ratio } from './support/findings.ts';
import { prose, proseOf } from './support/prose.ts';
import { bundleOf, startServer } from './support/servers.ts';

const DAYS = 30;
const TURNS = { small: 10_000, large: 1_000_000 };
const PAGE = 50;
const today = Math.floor(Date.now() / DAY_MS);

/** Each query, with the turns that it must find in both projects. */
const QUERIES = [
  ['No filter', '', PAGE],
  ['A common word', 'search=refund', PAGE],
  ['A rare word', 'search=xylophone', DAYS],
  ['A word that nobody said', 'search=zeppelin', 0],
  ['Negative feedback', 'feedback=negative', PAGE],
  ['A session', `session=chat-${today - DAYS / 2}-1-3`, 8],
  ['A rare warning', 'warning=context_overflow', DAYS],
] as const;

/** workerd may take a connection for idle after a long synchronous write, and close it under the next request. */
const seed = (server, shard) => server.ok('POST', '/bench/seed', shard, { headers: { connection: 'close' } });

async function searches(server): Promise<Finding[]> {
  for (const [project, turns] of Object.entries(TURNS)) {
    const each = Math.ceil(turns / DAYS / DEFAULT_SHARDS);
    for (let day = today - DAYS; day < today; day++)
      for (let lane = 0; lane < DEFAULT_SHARDS; lane++) await seed(server, { project, day, lane, each });
  }
  const findings: Finding[] = [];
  for (const [name, query, expected] of QUERIES) {
    const side = (project) => () =>
      millisecondsOf(async () => {
        const { turns } = await server.ok('GET', `/v1/turns?project=${project}&limit=${PAGE}&${query}`);
        if (turns.length !== expected) throw new Error(`${name} found ${turns.length} turns in ${project}.`);
      });
    const times = await interleave({ large: side('large'), small: side('small') });
    findings.push({
      name: `${name} in 1,000,000 turns, to 10,000`,
      atMost: 3,
      ...ratio(times.large, times.small, 'ms'),
    });
  }
  return findings;
}

async function space(server, model): Promise<Finding[]> {
  const project = 'talk';
  await server.save(`project/${project}`, { blocks: { brief: proseOf(6000) } });
  await server.ok('PUT', `/v1/projects/${project}/recording`, { days: 1, shards: 1 });
  await seed(server, { project, day: today, lane: 0, lanes: 1, each: 0 });
  const bytes = () => server.ok('POST', '/bench/bytes', { project });
  const empty = await bytes();

  const random = seededRandom(1);
  const passageOf = (length) => prose.slice(Math.floor(random() * (prose.length - length))).slice(0, length);
  const headers = { 'x-foreword-project': project, 'x-foreword-session': 'long' };
  const messages = [];
  const sizes = {};
  for (let turn = 1; turn <= 1000; turn++) {
    const answer = passageOf(300);
    model.reset();
    model.script(answer);
    messages.push({ role: 'user', content: passageOf(100) });
    const reply = await server.call('POST', '/openai/v1/chat/completions', { model: 'gpt-4.1', messages }, { headers });
    messages.push({ role: 'assistant', content: answer });
    if (![10, 100, 1000].includes(turn)) continue;
    // Reading a record waits for it to be written.
    await server.ok('GET', `/v1/turns/${reply.headers.get('x-foreword-turn')}`);
    sizes[turn] = (await bytes()) - empty;
  }
  const { turns } = await server.ok('GET', `/v1/turns?project=${project}&limit=1000`);
  if (turns.length !== 1000) throw new Error(`Only ${turns.length} of 1,000 turns were recorded.`);
  return [100, 1000].map((turn) => ({
    name: `The space of ${brief(turn)} turns of a conversation, to ${turn / 10}`,
    value: sizes[turn] / sizes[turn / 10],
    atMost: 12,
    detail: `${brief(sizes[turn] / 1000)} against ${brief(sizes[turn / 10] / 1000)} kB, beyond an empty shard's ${brief(empty / 1000)}`,
  }));
}

export default async function (): Promise<Finding[]> {
  const model = await startMockModel();
  const server = await startServer(model.settings, { bundle: await bundleOf('bench/records/seeding-worker.ts') });
  try {
    return [...(await space(server, model)), ...(await searches(server))];
  } finally {
    await Promise.all([server.stop(), model.stop()]);
  }
}
