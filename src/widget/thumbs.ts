// The buttons with which a visitor scores an answer.
import type { Connection } from './connection.ts';
import { el, iconButton } from './dom.ts';
import type { Words } from './words.ts';

/** Marks the thumb of this score as pressed, in a message that has thumbs. */
export function showScore(within: Element, score: number | undefined): void {
  for (const button of within.querySelectorAll<HTMLButtonElement>('.thumbs button'))
    button.ariaPressed = String(Number(button.value) === score);
}

export function thumbsView(words: Words, connection: Connection, turn: string) {
  const problem = el('span', { role: 'alert', className: 'problem' }, words.scoreFailed);
  let sending = Promise.resolve();
  async function send(score: number): Promise<void> {
    problem.remove();
    try {
      await connection.call(`turns/${encodeURIComponent(turn)}/feedback`, { score });
      showScore(view, score);
    } catch (error) {
      view.append(problem);
      console.warn('Foreword:', error);
    }
  }
  const thumb = (icon: 'up' | 'down', label: string, score: number) =>
    iconButton(icon, label, {
      value: String(score),
      onclick() {
        // One at a time, so that the last press is the one that is kept.
        sending = sending.then(() => send(score));
      },
    });
  const view = el('div', { className: 'thumbs' }, thumb('up', words.goodAnswer, 1), thumb('down', words.badAnswer, -1));
  return view;
}
