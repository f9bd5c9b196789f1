// The Worker's side of a widget's conversation. Its messages take the same way in as any bot's.
import { buttonValue } from '../../channels/buttons.ts';
import { ForewordError, hasCode } from '../../core/errors.ts';
import type { MessageRequest } from '../../schemas/conversation.ts';
import { localeSchema } from '../../schemas/selection.ts';
import { botSelection } from '../bots/connection.ts';
import { uploadsOf } from '../conversations/attachments/uploads.ts';
import { callConversation } from '../conversations/stub.ts';
import { requireDailyTokens } from '../models/usage/meter.ts';
import { retryOnReset, sessionName } from '../runtime/call-object.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { admitAddress } from './guards.ts';
import type { WebVisitor } from './visitors.ts';

/** Stores the message. The answer comes over the socket. */
export async function sendFromWidget(
  runtime: Runtime,
  { bot, chat, user, ref }: WebVisitor,
  { id = crypto.randomUUID(), text = '', files = [] }: MessageRequest,
  from: { address?: string; language?: string },
): Promise<void> {
  const { name, platform, messagesPerHour, remember, web } = bot;
  const uploads = uploadsOf(files, 'files');
  await requireDailyTokens(runtime, { id: ref.owner, daily_tokens: web.daily_tokens }).catch((error) => {
    // The figures are not for visitors.
    if (!hasCode(error, 'rate_limited')) throw error;
    const { retryAfter } = error as ForewordError;
    throw new ForewordError('rate_limited', 'This chat has reached its limit for today.', { retryAfter });
  });
  await admitAddress(runtime, bot, from.address, 'messages', 1 + uploads.length);
  const locale = bot.selection.locale ?? localeSchema.safeParse(from.language).data;
  const selection = { ...botSelection(bot), chat: `${name}:${chat}`, locale };
  const binding = { name, platform, selection, messagesPerHour, remember, user, dailyTokens: web.daily_tokens };
  const message = {
    id,
    order: runtime.now(),
    text,
    user,
    answer: 'yes' as const,
    awaitsReply: true,
    address: { chat },
  };
  await callConversation(runtime, ref, (conversation, requestId) =>
    conversation.receive(requestId, { ref, bot: binding, messages: [message] }, uploads),
  );
}

export async function decideInWidget(runtime: Runtime, { chat, user, ref }: WebVisitor, id: string, approve: boolean) {
  const press = { value: buttonValue({ id, approve }), sender: user, address: { chat } };
  const { accepted, text } = await callConversation(runtime, ref, (conversation, requestId) =>
    conversation.press(requestId, press),
  );
  if (!accepted) throw new ForewordError('approval_closed', text);
}

export async function openSocket({ sessions }: Runtime, { ref, expires }: WebVisitor): Promise<WebSocket | null> {
  const request = new Request(`https://session/?expires=${expires}`, { headers: { upgrade: 'websocket' } });
  return (await retryOnReset(() => sessions.getByName(sessionName(ref)).fetch(request), 0)).webSocket;
}
