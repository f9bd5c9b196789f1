// The phrases that a turn and a rerun share.
import type { Feedback } from '../../schemas/record.ts';

/** Indents every line, so that nothing a person wrote can pass for a heading. */
export const indented = (text: string) => text.replaceAll(/^(?=.)/gm, '  ');

export const dollars = (cost: number) => `$${cost.toFixed(cost > 0 && cost < 0.01 ? 6 : 4)}`;

export const scoreName = ({ score }: Feedback) => (score > 0 ? 'positive' : 'negative');

export const oneLine = (text: string) => text.replaceAll(/\s+/g, ' ').trim();

export const describeFeedback = (feedback: Feedback) =>
  `Feedback: ${scoreName(feedback)}${feedback.comment ? `, "${oneLine(feedback.comment)}"` : ''}`;

export const describeCall = (call: { name: string; arguments?: unknown }) =>
  `[calls ${call.name} ${JSON.stringify(call.arguments ?? {})}]`;
