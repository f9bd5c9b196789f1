// The widget's entry point: the launcher, the panel, and keeping the panel in step with the conversation.

import type { WidgetEvent, WidgetState } from '../schemas/widget.ts';
import { createComposer, type Outgoing } from './composer.ts';
import { connect, Refusal } from './connection.ts';
import { el, iconButton, styledShadow } from './dom.ts';
import { type Chat, messageView } from './message.ts';
import { showScore } from './thumbs.ts';
import css from './widget.css?raw';
import { wordsOf } from './words.ts';

const script = document.currentScript as HTMLScriptElement;
const words = wordsOf(script);
const host = document.createElement('foreword-chat');
const connection = connect(script, host);
const openKey = `foreword open ${script.dataset.bot}`;

const log = el('div', { role: 'log', ariaLabel: words.title });
/** Outside the log, so that a screen reader reads an answer once, when it is whole. */
const live = el('div', { ariaHidden: 'true', inert: true });
const status = el('p', { role: 'status', className: 'note' });
const problem = el('div');
const complain = (text: string) => problem.replaceChildren(el('p', { role: 'alert', className: 'problem' }, text));
const chat: Chat = {
  words,
  connection,
  cardsUrl: new URL('widget-cards.js', script.src).href,
  say: (text, id) => send({ id, text }),
  attempt: (work) => work.catch(fail),
};
const composer = createComposer(words, {
  send,
  stop() {
    composer.input.focus();
    chat.attempt(connection.call('stop', {}));
  },
  complain,
});
const greeting = words.greeting !== '' && messageView(chat, { role: 'assistant', text: words.greeting });
const launcher = iconButton('chat', words.openLabel, { onclick: () => setOpen(true) });
const panel = el(
  'section',
  { role: 'dialog', ariaLabel: words.title, hidden: true },
  el('header', {}, el('h2', {}, words.title), iconButton('close', words.closeLabel, { onclick: () => setOpen(false) })),
  el('div', { className: 'scroller', tabIndex: 0 }, el('div', {}, greeting, log, live, status, problem, el('slot'))),
  composer.form,
);

let state: WidgetState = { messages: [], next_cursor: null, answering: false, paused: false };
let draft = '';
let isListening = false;
/** Messages that have been sent, and are not in the transcript yet. */
const unconfirmed = new Map<string, string>();
/** The elements in the log, each with the message that it shows. */
const shown = new WeakMap<Element, string>();

function fail(error: unknown): void {
  const code = error instanceof Refusal ? error.code : '';
  // Trying again would not help with these, so the cause is shown.
  const isForVisitor = ['approval_closed', 'invalid_request', 'forbidden', 'not_found'].includes(code);
  const said = { rate_limited: words.limited, too_large: words.tooLarge }[code] ?? words.failed;
  complain(isForVisitor ? (error as Refusal).message : said);
  console.warn('Foreword:', error);
}

function drawLive(): void {
  const own = [...unconfirmed.values()].map((text) => messageView(chat, { role: 'user', text }));
  const answer = draft ? [messageView(chat, { role: 'assistant', text: draft })] : [];
  const isQuestionInLog = state.messages.at(-1)?.role === 'user';
  live.replaceChildren(...(isQuestionInLog ? [...answer, ...own] : [...own, ...answer]));
  const isBusy = !state.paused && (state.answering || unconfirmed.size > 0 || draft !== '');
  const note = state.paused ? words.paused : isBusy ? words.writing : '';
  if (status.textContent !== note) status.textContent = note;
  composer.stop.hidden = !isBusy;
}

/** Leaves alone each message that has not changed, so that focus and a half-filled form stay. */
function drawLog(): void {
  for (const [at, { score, ...message }] of state.messages.entries()) {
    const [before, json] = [log.children[at], JSON.stringify(message)];
    if (message.role === 'user') unconfirmed.delete(message.id);
    const view = before && shown.get(before) === json ? before : messageView(chat, message);
    showScore(view, score);
    if (view === before) continue;
    shown.set(view, json);
    if (before?.matches(':focus-within')) composer.input.focus();
    if (before) before.replaceWith(view);
    else log.append(view);
  }
  for (const extra of [...log.children].slice(state.messages.length)) extra.remove();
  drawLive();
}

let reads = 0;
async function refresh(): Promise<void> {
  const mine = ++reads;
  const fresh = await connection.read();
  if (mine !== reads) return;
  const hasNewReply = fresh.messages.at(-1)?.role === 'assistant' && fresh.messages.length !== state.messages.length;
  // A draft that is under way goes on from its own start, so it is kept unless the answer has been stored.
  if (!fresh.answering || (hasNewReply && isDraftOver)) draft = '';
  state = fresh;
  drawLog();
}

/** Whether the conversation has changed since the last piece of the draft. */
let isDraftOver = true;
function onEvent(event: WidgetEvent): void {
  isDraftOver = event.type === 'changed';
  if (event.type === 'changed') return void refresh().catch(console.warn);
  draft = draft.slice(0, event.kept) + event.text;
  drawSoon();
}

let frame = 0;
function drawSoon(): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawLive);
}

async function load(): Promise<void> {
  if (isListening) return;
  await connection.ready();
  if (isListening) return;
  isListening = true;
  await Promise.all([connection.listen(onEvent), refresh()]);
}

async function send(message: Outgoing): Promise<boolean> {
  problem.replaceChildren();
  unconfirmed.set(message.id, message.text || (message.files ?? []).map(({ name }) => name).join(', '));
  drawLive();
  try {
    await load();
    await connection.call('messages', message);
    refresh().catch(console.warn);
    return true;
  } catch (error) {
    unconfirmed.delete(message.id);
    drawLive();
    fail(error);
    return false;
  }
}

/** Whether the panel was open when this tab was last loaded. */
function wasOpen(isOpen?: boolean): boolean {
  try {
    if (isOpen !== undefined) sessionStorage.setItem(openKey, String(isOpen));
    return (sessionStorage.getItem(openKey) ?? String('open' in script.dataset)) === 'true';
  } catch {
    return 'open' in script.dataset;
  }
}

function setOpen(isOpen: boolean, movesFocus = true): void {
  panel.hidden = !isOpen;
  launcher.hidden = isOpen;
  wasOpen(isOpen);
  if (movesFocus) (isOpen ? composer.input : launcher).focus();
  if (isOpen) chat.attempt(load());
}

/** A page that signs someone in or out without a reload changes `data-user-token`. */
function changeUser(): void {
  reads++;
  draft = '';
  unconfirmed.clear();
  state = { ...state, messages: [], answering: false, paused: false };
  drawLog();
  connection.reset();
}

function mount(): void {
  new MutationObserver(changeUser).observe(script, { attributeFilter: ['data-user-token'] });
  panel.onkeydown = (event) => {
    // The page's own shortcuts would see keys that are typed here as pressed outside any field.
    event.stopPropagation();
    if (event.key === 'Escape' && !event.isComposing) setOpen(false);
  };
  const { color, dir, theme } = script.dataset;
  if (color) host.style.setProperty('--foreword-color', color);
  if (theme) host.style.colorScheme = theme;
  if (dir) host.dir = dir;
  styledShadow(host, css).append(launcher, panel);
  document.body.append(host);
  if (wasOpen()) setOpen(true, false);
}

if (document.body) mount();
else document.addEventListener('DOMContentLoaded', mount);
