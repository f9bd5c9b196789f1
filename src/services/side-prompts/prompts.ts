import { fenceMaterial } from '../../core/material.ts';
import type { Seed } from '../../core/types.ts';
import { say } from '../../core/wording.ts';
import {
  type SidePromptInput,
  type SidePromptName,
  type SidePromptOutput,
  type SidePromptTranscript,
  sidePromptOutputs,
} from '../../schemas/side-prompt.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { loadWording } from '../runtime/wording.ts';
import { askClassifier, readClassifier } from './classifier.ts';
import { readOutput } from './read-output.ts';

export const MAX_TOKENS = 4096;

export interface SideCall {
  system: string;
  user: string;
  /** Reasoning counts against it too, so it is well above the length asked for. */
  maxTokens: number;
}

interface SidePrompt<Name extends SidePromptName> {
  ask(wording: Seed, input: SidePromptInput<Name>): { task: string; material: string };
  read(answer: string, input: SidePromptInput<Name>): SidePromptOutput<Name>;
}

/** Later lines are indented, so that a message cannot pass for another speaker's. */
export const written = (transcript: SidePromptTranscript) =>
  typeof transcript === 'string'
    ? transcript
    : transcript.map(({ role, content }) => `${role}: ${content.replaceAll(/\r\n?|\n/g, '\n  ')}`).join('\n');

const aboutTranscript =
  (block: string) =>
  (wording: Seed, { transcript, ...rest }: { transcript: SidePromptTranscript }) => ({
    task: say(wording, block),
    material: fenceMaterial({ ...rest, transcript: written(transcript) }),
  });

export const PROMPTS: { [Name in SidePromptName]: SidePrompt<Name> } = {
  compaction: { ask: aboutTranscript('compaction'), read: (summary) => ({ summary }) },
  handoff: { ask: aboutTranscript('handoff'), read: (note) => ({ note }) },
  reflection: { ask: aboutTranscript('reflection'), read: (reflection) => ({ reflection }) },
  judge: {
    ask: (wording, { transcript, rubric }) => ({
      task: say(wording, 'judge', {
        standard: rubric ? say(wording, 'judge.rubric', { rubric }) : say(wording, 'judge.completion'),
      }),
      material: fenceMaterial({ transcript: written(transcript) }),
    }),
    read: (answer) => readOutput(sidePromptOutputs.judge, answer),
  },
  classifier: { ask: askClassifier, read: readClassifier },
};

export async function buildSidePrompt<Name extends SidePromptName>(
  runtime: Runtime,
  name: Name,
  input: SidePromptInput<Name>,
): Promise<SideCall> {
  const wording = await loadWording(runtime, 'side-prompts');
  const { task, material } = PROMPTS[name].ask(wording, input);
  return { system: `${task}\n\n${say(wording, 'material')}`, user: material, maxTokens: MAX_TOKENS };
}
