import { z } from 'zod';
import { fenceMaterial } from '../../core/material.ts';
import { say } from '../../core/wording.ts';
import { type SidePromptTranscript, someText } from '../../schemas/side-prompt.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadWording } from '../runtime/wording.ts';
import { MAX_TOKENS, written } from './prompts.ts';
import { readOutput } from './read-output.ts';
import { askForText, type SideOptions } from './run.ts';

const verdictSchema = z.object({ reason: someText, better: z.enum(['first', 'second', 'neither']) });

/** Asks a model which of two answers is better. `read` throws if it gave no verdict, whose tokens were spent all the same. */
export async function compareAnswers(
  runtime: Runtime,
  model: string,
  { transcript, ...rest }: { transcript: SidePromptTranscript; facts?: string; first: string; second: string },
  options: SideOptions,
) {
  const wording = await loadWording(runtime, 'side-prompts');
  const system = `${say(wording, 'compare')}\n\n${say(wording, 'material')}`;
  const user = fenceMaterial({ transcript: written(transcript), ...rest });
  const { text, ...answer } = await askForText(runtime, model, { system, user, maxTokens: MAX_TOKENS }, options);
  return { ...answer, read: () => readOutput(verdictSchema, text) };
}
