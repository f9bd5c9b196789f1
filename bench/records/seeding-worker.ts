// Foreword, with routes under /bench/ that fill a shard from the inside, and give a project's size on disk.
import { DAY_MS } from '../../src/core/constants.ts';
import { digestOf } from '../../src/core/turn/measure.ts';
import {
  DEFAULT_SHARDS,
  newRecordId,
  PLACES_PER_MS,
  projectDigest,
  shardName,
} from '../../src/services/record-store/shards.ts';
import { insertTurn } from '../../src/storage/records/turns.ts';
import { seededRandom } from '../../test/support/random.ts';
import worker, * as objects from '../../workers/index.ts';

export { EvalRun, Meter, Person, RecordIndex, Session } from '../../workers/index.ts';

const VOCABULARY = 50_000;
const TURNS_A_SESSION = 8;

/** Made-up words, each about as common as one over its rank, as in a real language. */
const sentenceOf = (random, length) =>
  Array.from({ length }, () => `w${Math.floor(VOCABULARY ** random()).toString(36)}`).join(' ');

/** The first turn of each day has the rare word and the warning, so both projects have as many of those. */
function turnOf(shard, project, at, count, random) {
  const time = shard.day * DAY_MS + Math.floor((at * DAY_MS) / count);
  const isRare = at === 0 && shard.lane === 0;
  const session = `chat-${shard.day}-${shard.lane}-${Math.floor(at / TURNS_A_SESSION)}`;
  const said = `${sentenceOf(random, 8)}${random() < 0.3 ? ' refund' : ''}${isRare ? ' xylophone' : ''}`;
  const answer = sentenceOf(random, 16);
  const usage = { input_tokens: 900, cached_tokens: 0, output_tokens: 40, estimated: false, cost: 0.003 };
  const summary = {
    ...{ source: 'gateway', project, format: 'openai', payer: 'root', target: 'openai:gpt-4o', provider: 'openai' },
    ...{ status: 200, usage, first_token_ms: 300, duration_ms: 900, said, answer },
    warnings: isRare ? ['context_overflow'] : [],
  };
  const digest = digestOf(session);
  const row = {
    ...{ place: time * PLACES_PER_MS + shard.lane, id: newRecordId(shard, time), startedAt: time, holder: digest },
    ...{ owner: 'root', tenant: null, session, user: null, revision: 1, model: 'gpt-4o', messageCount: 2 },
    ...{ history: digest, earlierHistory: digest, summary: JSON.stringify(summary) },
    // A list reads none of the three texts, so they are not stored.
    ...{ request: digest, prompt: digest, details: digest },
  };
  return { row, words: `${said}\n${answer}` };
}

export class RecordShard extends objects.RecordShard {
  async seed(shard, project, count) {
    await this.add(undefined, shard, { days: 60, setAt: 1 }, []);
    const { storage } = this.ctx;
    const random = seededRandom(shard.day * DEFAULT_SHARDS + shard.lane);
    storage.transactionSync(() => {
      for (let at = 0; at < count; at++) {
        const { row, words } = turnOf(shard, project, at, count, random);
        insertTurn(storage.sql, row, words);
        if (random() < 0.02) storage.sql.exec('update turns set score = -1 where place = ?', row.place);
      }
    });
  }

  bytes() {
    return this.ctx.storage.sql.databaseSize;
  }
}

const shardObject = (env, shard) => env.RECORD_SHARDS.getByName(shardName(shard));

const actions = {
  async seed({ project, day, lane, lanes = DEFAULT_SHARDS, each }, env) {
    const shard = { project: projectDigest(project), day, lane, lanes };
    await shardObject(env, shard).seed(shard, project, each);
  },
  async bytes({ project }, env) {
    const { value: shards } = await env.RECORD_INDEXES.getByName(projectDigest(project)).list(undefined);
    const sizes = await Promise.all(shards.map((shard) => shardObject(env, shard).bytes()));
    return sizes.reduce((sum, size) => sum + size, 0);
  },
};

export default {
  async fetch(request, env, context) {
    const action = /\/bench\/(\w+)$/.exec(request.url)?.[1];
    if (!action) return worker.fetch(request, env, context);
    return Response.json((await actions[action](await request.json(), env)) ?? null);
  },
};
