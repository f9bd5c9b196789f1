import { loadTokenizer } from '../../src/tokenizer/index.ts';
import { readShared } from '../../test/support/shared-data.ts';

const USUAL_BYTES = 24 * 1024;
const RECALL_TOKENS = 600;
const RECALL_ITEMS = 4;

export const airline = () => ({
  policy: readShared('policies/airline.md'),
  tools: JSON.parse(readShared('tools/airline.json')),
  conversations: readShared('conversations/airline.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)),
});

/** The requests that a recorded conversation made: its history before each assistant message. */
export function callsOf({ messages }) {
  return messages.flatMap(({ role }, index) => {
    if (role !== 'assistant') return [];
    const history = messages.slice(0, index);
    const turn = history.filter((message) => message.role === 'user').length - 1;
    return [{ messages: history, turn, opensTurn: history.at(-1).role === 'user' }];
  });
}

/** The recorded request of 19 messages and 14 tools that is nearest to 24 KB. */
export function usualRequest({ conversations, tools }, isWanted = (_call) => true) {
  const calls = conversations.flatMap(callsOf).filter((call) => call.messages.length === 19 && isWanted(call));
  const distance = (request) => Math.abs(JSON.stringify(request).length - USUAL_BYTES);
  const requests = calls.map(({ messages }) => ({ model: 'gpt-4o', messages, tools }));
  return requests.sort((a, b) => distance(a) - distance(b))[0];
}

let numbered = 0;

/** Gives a function that writes the body anew each time, with text never seen before in the last `fresh` messages. */
export function bodiesOf(request, fresh: number, wrap = (same) => same) {
  const renew = (message, at) =>
    message.content && at >= request.messages.length - fresh
      ? { ...message, content: `${message.content} (NUMBER)` }
      : message;
  const pieces = JSON.stringify(wrap({ ...request, messages: request.messages.map(renew) })).split('NUMBER');
  return () => pieces.join(String(numbered++));
}

const lineOf = ({ id, text }) => `[source:${id}] ${text}`;
export const recallText = (items) => items.map(lineOf).join('\n');

/** 600 tokens of recall, ids included, in which every item changes on every third turn. */
export function recallFor(conversation, turn) {
  const tokenizer = loadTokenizer();
  const seed = conversation * 100 + Math.floor(turn / 3);
  return Array.from({ length: RECALL_ITEMS }, (_, index) => {
    const item = { id: `m${seed}-${index}`, text: '' };
    const facts = Array.from(
      { length: 20 },
      (_, n) => `On trip ${seed + n} the customer asked for seat ${index + n}C.`,
    );
    for (const word of facts.join(' ').split(' ')) {
      if (tokenizer.count(`${lineOf(item)} ${word}\n`) > RECALL_TOKENS / RECALL_ITEMS) break;
      item.text = `${item.text} ${word}`.trim();
    }
    return item;
  });
}

/**
 * Every request of the recorded conversations, with all of them under way at once. A `mark` in each message makes the
 * text new to any cache, and each conversation begins at another time, so that long and short histories mix.
 */
export function interleavedCalls({ conversations, tools }, mark: string) {
  return conversations
    .flatMap((conversation, id) => {
      const messages = conversation.messages.map((message) =>
        message.content ? { ...message, content: `${message.content} (${mark}${id})` } : message,
      );
      return callsOf({ messages }).map((call, step) => ({
        session: `${mark}${id}`,
        opens: step === 0,
        at: step + (10 * id) / conversations.length,
        body: JSON.stringify({ model: 'gpt-4o', messages: call.messages, tools }),
      }));
    })
    .sort((a, b) => a.at - b.at);
}
