import { expect, test } from 'vitest';
import { changesOf } from '../../src/console/reruns/change.ts';
import { splitMessages } from '../../src/console/turns/pieces.ts';
import { wrapBlock } from '../../src/core/turn/tags.ts';

test('the prompt and the turn block are set apart from the words that share their message', () => {
  const block = wrapBlock('It is Monday.');
  const parts = [{ type: 'text', content: `Be kind.\n\n${block}\n\nHello` }];
  expect(splitMessages([{ role: 'user', parts }], 'Be kind.')[0].pieces).toMatchObject([
    { kind: 'prompt' },
    { kind: 'block', text: block },
    { kind: 'words', text: 'Hello' },
  ]);
});

test('a change in cost has its sign, and is left out where a model has no price', () => {
  const costing = (cost) => ({ input_tokens: 1, output_tokens: 1, cost });
  expect(changesOf(costing(0.003), costing(0.002)).Cost).toBe('$0.003 → $0.002 (-$0.001)');
  expect(changesOf(costing(0.003), costing(null)).Cost).toBe('$0.003 → No price');
});
