import { expect, test } from 'vitest';
import { setUpHosted } from '../support/hosted.ts';
import { render, tokenizer } from '../support/prefix.ts';

const hosted = setUpHosted();
const ok = (...request) => hosted.foreword.ok(...request);

const table = (title) => ({ title, columns: ['a'], rows: [['b']] });
async function cardsOf(tables) {
  const tool_calls = tables.map((data) => ({ name: 'emit_table_card', arguments: data }));
  return (await ok('POST', '/v1/cards/extract', { tool_calls })).cards;
}

async function webhookIsHeard(answer) {
  await hosted.foreword.save('project/p');
  await ok('PUT', '/v1/projects/p/context-webhook', { url: `${hosted.model.url}/context`, deadline_ms: 10_000 });
  hosted.model.script({ body: answer });
  const { text } = await (await hosted.open({ project: 'p' })).say('Hi');
  expect(text).toContain('Hello from the mock.');
  return !text.includes('context_webhook_failed');
}

async function turn(session, ...texts) {
  const messages = texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }));
  const { body } = await session.call('POST', '/turns', { format: 'openai', request: { model: 'gpt-4o', messages } });
  return body.report.cache.extends_previous;
}

const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const tool = (name, description) => ({ name, description, parameters: { type: 'object' } });
const user = (content) => ({ role: 'user', content });

async function classifierReads(text) {
  const { request } = await ok('POST', '/v1/side-prompts/classifier', { text });
  return JSON.stringify(request.messages.at(-1));
}

/** The bounds that refuse no request. Each function says whether n of the thing are still taken, or kept. */
test.each([
  [
    'characters of JSON in a card',
    65_536,
    async (n) => {
      const title = 'x'.repeat(n - JSON.stringify(table('')).length);
      return (await cardsOf([table(title)])).length === 1;
    },
  ],
  [
    'cards in a turn',
    50,
    async (n) => (await cardsOf(Array.from({ length: n }, (_, at) => table(`T${at}`)))).length === n,
  ],
  [
    "items in a context webhook's answer",
    200,
    (n) => webhookIsHeard({ recall: Array.from({ length: n }, (_, at) => ({ id: `m${at}`, text: 't' })) }),
  ],
  ["bytes in a context webhook's answer", 256 * 1024, (n) => webhookIsHeard('{"state": "s"}'.padEnd(n))],
  [
    "characters of a provider's error that a chat key is shown",
    8192,
    async (n) => {
      const key = await hosted.foreword.newKey({ role: 'chat' });
      const message = 'z'.repeat(n - '{"error":{"message":""}}'.length);
      hosted.model.script({ status: 400, body: { error: { message } } });
      const request = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Hi' }] };
      return (await hosted.foreword.call('POST', '/openai/v1/chat/completions', request, { key })).text.includes('zzz');
    },
  ],
  [
    'conversations that a session remembers',
    64,
    async (n) => {
      const session = await hosted.open();
      for (let at = 0; at < n; at++) await turn(session, `Topic ${at}`);
      return turn(session, 'Topic 0', 'Yes?', 'Go on.');
    },
  ],
  [
    'turn blocks that a session keeps',
    10_000,
    async (n) => {
      const session = await hosted.open();
      await turn(session, 'First');
      // These rows stand in for thousands of turns, so that the next block is the nth.
      const ids = `with recursive ids(id) as (select 2 union all select id + 1 from ids where id < ${n - 1})`;
      await session.object(
        'query',
        `${ids} insert into requests (id, root, turn, digest, block) select ids.id, root, '', '', '{}' from ids, requests where requests.id = 1`,
      );
      await session.object(
        'query',
        `update documents set body = json_set(body, '$.report', ${n - 1}) where name glob 'last/*'`,
      );
      await session.object('reset');
      await turn(session, 'Another topic');
      return turn(session, 'First', 'Yes?', 'Go on.');
    },
  ],
  [
    'reports that a session keeps',
    1000,
    async (n) => {
      const session = await hosted.open();
      await turn(session, 'First');
      // This stands in for a thousand turns, so that the next report is the nth.
      await session.object(
        'query',
        `update documents set body = json_set(body, '$.report', ${n - 1}) where name glob 'last/*'`,
      );
      await session.object('reset');
      await turn(session, 'Another topic');
      const { reports, discarded } = await session.read('/reports');
      expect([reports[0].id, discarded]).toEqual([n, 2 - reports.length]);
      return discarded === 0;
    },
  ],
  [
    'items in a page of the default size',
    100,
    async (n) => {
      await ok('POST', '/v1/changes', { note: 'n', layers: Object.fromEntries(many(n, (at) => [`chat/${at}`, {}])) });
      return (await ok('GET', '/v1/layers?scope=chat')).next_cursor === null;
    },
  ],
  [
    'characters of a message that its turn block is joined to',
    16_000_000,
    async (n) => {
      const request = { model: 'gpt-4o', messages: [user(''.padEnd(n, 'some words '))] };
      return (
        typeof (await ok('POST', '/v1/assemble', { format: 'openai', request })).request.messages[1].content ===
        'string'
      );
    },
  ],
  [
    'blocks since the previous request that need no Anthropic cache mark of their own',
    19,
    async (n) => {
      const session = await hosted.open();
      const send = (...messages) =>
        session.call('POST', '/turns', {
          format: 'anthropic',
          request: { model: 'claude-sonnet-4-5', max_tokens: 9, messages },
        });
      await send(user('One'));
      const content = many(n - 2, (at) => ({ type: 'text', text: `Part ${at}` }));
      // The last message takes two blocks: its own, and the turn block.
      const { body } = await send(user('One'), { role: 'assistant', content }, user('Two'));
      return !JSON.stringify(body.request.messages[0]).includes('cache_control');
    },
  ],
  [
    "characters of a catalogue tool's description in the prefix",
    160,
    async (n) =>
      (await ok('POST', '/v1/resolve', { catalogue: [tool('t', 'z'.repeat(n))] })).text.includes('z'.repeat(n)),
  ],
  [
    'tools that one search loads',
    5,
    async (n) => {
      const session = await hosted.open({ catalogue: many(n, (at) => tool(`t${at}`, 'Gives the weather.')) });
      return (await session.call('POST', '/tools/find_tools', { query: 'weather' })).body.loaded.length === n;
    },
  ],
  [
    'tokens of a card tool that goes with every request, in a window of 10,000',
    1500,
    (n) => {
      const card = (words) => tool('emit_map_card', `a${' a'.repeat(words)}`);
      const cardTools = [card(n - tokenizer.count(JSON.stringify(card(0))))];
      return render({}, {}, { cardTools, window: 10_000 }).deferred.length === 0;
    },
  ],
  [
    "characters that variables grow an untrusted project's guardrails to",
    2000,
    (n) => {
      const layers = {
        shared: { variables: { rule: 'z'.repeat(n) } },
        'project/p': { trusted: false, blocks: { guardrails: '{{rule}}' } },
      };
      return !render(layers, { project: 'p' }).codes.includes('guardrails_too_long');
    },
  ],
  [
    'list items that the classifier sees',
    12,
    async (n) => {
      const items = many(n, (at) => `Book room ${at}.`);
      const read = await classifierReads(items.map((item) => `- ${item}`).join('\n'));
      return items.every((item) => read.includes(item));
    },
  ],
  [
    'characters of a line that the classifier sees',
    280,
    async (n) => (await classifierReads('z'.repeat(n))).includes('z'.repeat(n)),
  ],
])('%s: %i fit, and one more does not', async (_, most, fits) => {
  expect([await fits(most), await fits(most + 1)]).toEqual([true, false]);
});

test('recall takes up to 600 tokens at the standard size, with its ids and tags', async () => {
  async function recalled(words) {
    const context = { recall: [{ id: 'm1', text: `a${' a'.repeat(words)}` }] };
    const request = { messages: [user('Hi')] };
    const answer = await ok('POST', '/v1/assemble', { format: 'openai', request, context });
    const [memory] = /<memory>.*<\/memory>/s.exec(answer.request.messages[1].content);
    return { tokens: tokenizer.count(memory), isWhole: memory.includes(context.recall[0].text) };
  }
  const frame = (await recalled(100)).tokens - 100;
  // The tags are allowed for by an estimate, which errs high by a few tokens.
  const [below, above] = [await recalled(595 - frame), await recalled(601 - frame)];
  expect([below.isWhole, above.isWhole, above.tokens <= 600]).toEqual([true, false, true]);
});
