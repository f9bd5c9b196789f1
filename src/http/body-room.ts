// Shares an isolate's memory among the request bodies that it holds.
import { ForewordError } from '../core/errors.ts';

const MIB = 1024 * 1024;
/** A body costs about three times its size while it is parsed, and an isolate has 128 MB. */
const ROOM_BYTES = 24 * MIB;
/** Tokens and addresses are easy to come by, so callers without a key also share one bound. */
const KEYLESS_BYTES = 23 * MIB;
const SENDER_BYTES = 22 * MIB;
/** One body never counts as more, so that its sender's small requests still fit. */
export const MAX_HOLD_BYTES = SENDER_BYTES - MIB;

/** A key's id, or the address of a caller without one. */
export interface Sender {
  name: string;
  hasKey: boolean;
}

export interface Hold {
  sender: Sender;
  bytes: number;
  /** From then on, another request may take the room. The runtime can drop a request without running its `finally`. */
  until: number;
  /** Frees the memory when another request takes the room. */
  onLost?(): void;
}

const holds = new Map<object, Hold>();
let bytesHeld = 0;

export const holdOf = (holder: object) => holds.get(holder);

export function releaseRoom(holder: object): void {
  bytesHeld -= holds.get(holder)?.bytes ?? 0;
  holds.delete(holder);
}

export function passRoom(from: object, to: object): void {
  const held = holds.get(from);
  holds.delete(from);
  if (held) holds.set(to, held);
}

function fits({ sender, bytes }: Hold): boolean {
  if (bytesHeld + bytes <= SENDER_BYTES) return true;
  const total = (counts: (other: Sender) => boolean) =>
    [...holds.values()].reduce((sum, hold) => sum + (counts(hold.sender) ? hold.bytes : 0), bytes);
  return (
    bytesHeld + bytes <= ROOM_BYTES &&
    total(({ name, hasKey }) => name === sender.name && hasKey === sender.hasKey) <= SENDER_BYTES &&
    (sender.hasKey || total(({ hasKey }) => !hasKey) <= KEYLESS_BYTES)
  );
}

/** Replaces the holder's earlier hold, or throws `overloaded`. */
export function takeRoom(holder: object, wanted: Hold, now: number): void {
  releaseRoom(holder);
  if (!fits(wanted)) {
    for (const [other, { until, onLost }] of holds) {
      if (now < until) continue;
      releaseRoom(other);
      onLost?.();
    }
    if (!fits(wanted))
      throw new ForewordError('overloaded', 'Too many large requests are in flight. Try again.', { retryAfter: 1 });
  }
  holds.set(holder, wanted);
  bytesHeld += wanted.bytes;
}
