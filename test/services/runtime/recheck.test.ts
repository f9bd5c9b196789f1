import { expect, test } from 'vitest';
import { recheckedByName } from '../../../src/services/runtime/recheck.ts';

function rig() {
  const world = { time: 0, reads: 0, read: async () => 'first' };
  const runtime = { now: () => world.time, defer() {} };
  const cache = recheckedByName(() => {
    world.reads++;
    return world.read();
  }, 10);
  return { world, runtime, cache, get: () => cache.get(runtime, 'name') };
}
const down = () => Promise.reject(new Error('down'));

test('a value is read once, and a change is seen within five seconds', async () => {
  const { world, get } = rig();
  await get();
  world.read = async () => 'second';
  expect([await get(), world.reads]).toEqual(['first', 1]);
  world.time = 5000;
  expect(await get()).toBe('second');
});

test.each([
  ['fails', down],
  ['never answers', () => new Promise(() => {})],
])('the last value stands while the database %s', async (_, read) => {
  const { world, get } = rig();
  await get();
  Object.assign(world, { time: 5000, read });
  expect(await get()).toBe('first');
});

test('an old absence is not repeated in an outage', async () => {
  const { world, get } = rig();
  world.read = async () => undefined;
  await get();
  Object.assign(world, { time: 5000, read: down });
  await expect(get()).rejects.toThrow('down');
});

test.each(['set', 'forget'])('a read that was under way does not undo a %s', async (write) => {
  const { world, runtime, cache, get } = rig();
  const slow = get();
  world.read = async () => 'second';
  if (write === 'set') cache.set(runtime, 'name', 'second');
  else cache.forget(runtime, 'name');
  await slow;
  expect(await get()).toBe('second');
});
