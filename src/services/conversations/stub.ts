import type { ObjectCall } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { callSession, type SessionRef } from '../sessions/ref.ts';
import type { ConversationStub } from './object.ts';

export const callConversation = <Value>(runtime: Runtime, ref: SessionRef, call: ObjectCall<ConversationStub, Value>) =>
  callSession(runtime, ref, call);
