import { describe, expect, test } from 'vitest';
import { callObject } from '../../../src/services/runtime/call-object.ts';
import { gate, setUpHosted } from '../../support/hosted.ts';
import { MESSAGES, postHook, registerBot } from '../../support/webhooks.ts';

const hosted = setUpHosted();

describe('a call to an object', () => {
  /** Each new stub gives the next of `outcomes`, and throws it if it is an error. */
  function callWith(...outcomes) {
    const seen = [];
    const getByName = () => {
      const outcome = outcomes.shift();
      return {
        async read(requestId) {
          seen.push(requestId);
          if (outcome instanceof Error) throw outcome;
          return outcome;
        },
      };
    };
    const result = callObject({ requestId: () => 'r1' }, { getByName }, 'a', (object, id) => object.read(id));
    return { seen, result };
  }
  const failure = (flags) => Object.assign(new Error('lost'), flags);
  const RESET = failure({ durableObjectReset: true });

  test('is sent once more on a new stub after a reset, with the same request id', async () => {
    const { seen, result } = callWith(RESET, { value: 7 });
    expect([await result, seen]).toEqual([7, ['r1', 'r1']]);
  });

  test.each([
    ['after a second reset', [RESET, RESET], 2, { code: 'storage_unavailable' }],
    ['to an overloaded object', [failure({ overloaded: true, retryable: true })], 1, { code: 'storage_unavailable' }],
    [
      'when it cannot be created',
      Array(2).fill(new Error('internal error; reference = a1')),
      2,
      { code: 'storage_unavailable' },
    ],
    ['after a bug', [failure({})], 1, { message: 'lost' }],
    ['after a refusal', [{ code: 'rate_limited', detail: 'Wait.', retryAfter: 3 }], 1, { retryAfter: 3 }],
  ])('is not sent again %s', async (_, outcomes, calls, error) => {
    const { seen, result } = callWith(...outcomes, { value: 7 });
    await expect(result).rejects.toMatchObject(error);
    expect(seen).toHaveLength(calls);
  });
});

test('a number too large to be exact reaches an object', async () => {
  const tool = {
    name: 'count',
    description: 'Counts.',
    preload: true,
    parameters: { type: 'object', maxProperties: 1e30 },
  };
  const session = await hosted.open({ catalogue: [tool] });
  const { text } = await session.call('POST', '/turns', {
    format: 'openai',
    request: { messages: [{ role: 'user', content: 'Hi' }] },
  });
  expect(text).toContain('"maxProperties":1e+30');
});

describe('storage that is full', () => {
  const call = (...request) => hosted.foreword.call(...request);

  /** Makes each insert into the tables fail as it does at a size limit, and gives the function that makes room. */
  async function fill(query, only = '%') {
    const tables = await query(`select name from sqlite_master where type = 'table' and name like '${only}'
      and sql not like '%virtual%' and substr(name, 1, 1) <> '_' and name not like 'sqlite%' and sql not like '%''%''(%'`);
    expect(tables).not.toEqual([]);
    for (const { name } of tables)
      await query(`create trigger "full_${name}" before insert on "${name}"
        begin select raise(abort, 'database or disk is full: SQLITE_FULL'); end`);
    return async () => {
      for (const { name } of tables) await query(`drop trigger "full_${name}"`);
    };
  }

  async function expectRefusedThenTaken(query, write, only?) {
    const makeRoom = await fill(query, only);
    const { status, body } = await write();
    await makeRoom();
    expect([status, body.detail]).toEqual([503, expect.stringContaining('Storage is full')]);
    expect((await write()).status).toBeLessThan(300);
  }

  test('refuses a save, which leaves no revision behind', async () => {
    const save = () => call('PUT', '/v1/layers/project/full', { note: 'Once' });
    await expectRefusedThenTaken(hosted.foreword.d1, save, 'layers');
    expect((await call('GET', '/v1/revisions')).body.revisions).toMatchObject([{ revision: 1, note: 'Once' }]);
  });

  test("refuses a session's turn", async () => {
    const session = await hosted.open();
    const turn = (content) =>
      session.call('POST', '/turns', { format: 'openai', request: { messages: [{ role: 'user', content }] } });
    await turn('one');
    await expectRefusedThenTaken(
      (sql) => session.object('query', sql),
      () => turn('two'),
    );
    expect((await session.read('/reports')).reports).toHaveLength(2);
  });

  test.each(['inbox', 'transcript'])('refuses a message for a full %s, and answers it once later', async (table) => {
    const session = await hosted.open();
    hosted.model.always('Yes.');
    await session.say('one');
    await expectRefusedThenTaken(
      (sql) => session.object('query', sql),
      () => session.say('two', 'id'),
      table,
    );
    expect(await session.texts()).toEqual(['one', 'Yes.', 'two', 'Yes.']);
  });

  test("refuses a person's memory", async () => {
    await hosted.foreword.save('project/full');
    const remember = (text) => call('POST', '/v1/projects/full/users/ann/memories', { text });
    await remember('one');
    const query = (sql) => hosted.foreword.object('PEOPLE', 'full//ann', 'query', sql);
    await expectRefusedThenTaken(query, () => remember('two'), 'memories');
    const { memories } = (await call('GET', '/v1/projects/full/users/ann/memories')).body;
    expect(memories.map(({ text }) => text)).toEqual(['two', 'one']);
  });
});

describe('a log line from an object', () => {
  const idOf = (reply) => reply.headers.get('x-request-id');
  const eventsOf = (reply, event) =>
    hosted.foreword
      .logs()
      .split('\n')
      .filter((line) => line.includes(`"event":"${event}"`) && line.includes(`"request_id":"${idOf(reply)}"`))
      .map((line) => JSON.parse(line));
  const failureCodes = (reply) => eventsOf(reply, 'conversation_failure').map(({ code }) => code);

  test('has the id of its own request among many at once, also for work after the reply', async () => {
    await hosted.foreword.faults({ d1: 'down', only: 'delete from' });
    const erase = (at) => hosted.foreword.call('DELETE', `/v1/sessions/gone${at % 2}`);
    const replies = await Promise.all(Array.from({ length: 8 }, (_, at) => erase(at)));
    await expect
      .poll(() => replies.map((reply) => eventsOf(reply, 'session_index').length))
      .toEqual(Array(8).fill(1))
      .finally(() => hosted.foreword.faults({}));
  });

  test('has the id of the message whose turn wrote it, though another request started the loop', async () => {
    const session = await hosted.open();
    const held = gate();
    hosted.model.script({ wait: held.opened, status: 400 }, '', '', '');
    const first = session.say('one');
    await expect.poll(() => hosted.model.requests.length).toBe(1);
    const second = session.say('two');
    await expect.poll(async () => (await session.read('/conversation')).waiting).toBe(2);
    held.open();
    const replies = await Promise.all([first, second]);
    await expect.poll(() => replies.map(failureCodes)).toEqual([['upstream_failed'], ['model_output_invalid']]);
  });

  test("has the webhook's id when an alarm runs the turn", async () => {
    await registerBot(hosted.foreword, 'desk', 'telegram');
    hosted.model.script({ status: 400 });
    const reply = await postHook(hosted.foreword, 'desk', 'telegram', MESSAGES.telegram('7', 'Hi'));
    await expect.poll(() => failureCodes(reply)).toEqual(['upstream_failed']);
  });
});
