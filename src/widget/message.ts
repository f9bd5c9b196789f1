// One message of the transcript, with its files, cards, approval and thumbs.

import type { Approval } from '../schemas/approval.ts';
import type { Card } from '../schemas/card.ts';
import type { TranscriptMessage } from '../schemas/conversation.ts';
import { showArguments } from '../schemas/show-arguments.ts';
import type * as Cards from './cards.tsx';
import type { Connection } from './connection.ts';
import { el, styledShadow } from './dom.ts';
import { markdown } from './markdown.ts';
import { thumbsView } from './thumbs.ts';
import type { Words } from './words.ts';

export interface Chat {
  words: Words;
  connection: Connection;
  /** The address of the cards' views. */
  cardsUrl: string;
  say(text: string, id: string): void;
  /** Shows the failure, if there is one. */
  attempt(work: Promise<unknown>): void;
}

function fileView(
  { connection, attempt }: Chat,
  { id, type, name = type }: NonNullable<TranscriptMessage['files']>[number],
) {
  const load = async () => URL.createObjectURL(await (await connection.call(`files/${id}`)).blob());
  if (!type.startsWith('image/')) {
    const save = async () => el('a', { href: await load(), download: name }).click();
    return el('button', { type: 'button', dir: 'auto', onclick: () => attempt(save()) }, name);
  }
  const image = el('img', { alt: name });
  attempt(load().then((src) => Object.assign(image, { src })));
  return image;
}

function cardView({ cardsUrl, say, attempt }: Chat, card: Card) {
  const host = el('div', { className: 'card' }, card.data.title);
  const draw = ({ css, drawCard }: typeof Cards & { css: string }) =>
    // A double click on a form is one message.
    drawCard(styledShadow(host, css), card, (text, serial) => say(text, `${card.id}.${serial}`));
  attempt(import(/* @vite-ignore */ cardsUrl).then(draw));
  return host;
}

function approvalView({ words, connection, attempt }: Chat, approval: Approval) {
  const { id, tool, approver, status } = approval;
  const button = (label: string, approve: boolean) =>
    el(
      'button',
      {
        type: 'button',
        className: approve ? 'primary' : '',
        onclick: () => attempt(connection.call(`approvals/${id}`, { approve })),
      },
      label,
    );
  const isAsked = status === 'pending' && approver === 'user';
  return el(
    'fieldset',
    {},
    el('legend', {}, tool),
    el('pre', { dir: 'ltr' }, showArguments(approval.arguments)),
    isAsked
      ? el('div', { className: 'row' }, button(words.approve, true), button(words.decline, false))
      : el('p', { className: 'note' }, words[status]),
  );
}

export function messageView(
  chat: Chat,
  message: Pick<TranscriptMessage, 'role' | 'text'> & Partial<TranscriptMessage>,
) {
  const { role, by, text, files = [], cards = [], approval, turn } = message;
  const { words } = chat;
  const isOwn = role === 'user';
  const isModels = !isOwn && (by ?? 'model') === 'model';
  const writer = isOwn ? words.you : by === 'operator' ? words.operator : words.assistant;
  return el(
    'div',
    { className: `message ${role}` },
    el('span', { className: by === 'operator' ? 'note' : 'unseen' }, writer),
    ...files.map((file) => fileView(chat, file)),
    text !== '' && el('div', { className: 'bubble', dir: 'auto' }, ...(isOwn ? [text] : markdown(text))),
    ...(cards as Card[]).map((card) => cardView(chat, card)),
    approval && approvalView(chat, approval),
    isModels && turn !== undefined && thumbsView(words, chat.connection, turn),
  );
}
