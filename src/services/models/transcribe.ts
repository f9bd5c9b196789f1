import { createOpenAI } from '@ai-sdk/openai';
import { experimental_transcribe, NoTranscriptGeneratedError } from 'ai';
import { ForewordError } from '../../core/errors.ts';
import type { Payer } from '../../core/types.ts';
import { connectionTo, modelFailure } from '../../providers/language-model.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Charge, callModel } from './call.ts';

const TIMEOUT_MS = 60_000;

/** The words of a recording, by `FOREWORD_TRANSCRIPTION_MODEL`. */
export async function transcribe(
  runtime: Runtime,
  { payer, ...filed }: { payer: Payer } & Pick<Charge, 'project' | 'tenant'>,
  audio: Uint8Array,
): Promise<string> {
  const name = runtime.settings.FOREWORD_TRANSCRIPTION_MODEL;
  if (!name) throw new ForewordError('provider_not_configured', 'Set FOREWORD_TRANSCRIPTION_MODEL to read voice.');
  // The operator chose this model, so the key need not list it.
  return callModel(
    runtime,
    { model: name, payer: { ...payer, models: undefined }, operation: 'transcription' },
    async (call) => {
      if (!call.format.startsWith('openai')) {
        throw new ForewordError(
          'invalid_request',
          'FOREWORD_TRANSCRIPTION_MODEL must be at a provider of an OpenAI format.',
        );
      }
      const model = createOpenAI(connectionTo(call.upstream, runtime.fetch)).transcription(call.id);
      const abortSignal = AbortSignal.timeout(TIMEOUT_MS);
      const { text } = await experimental_transcribe({ model, audio, abortSignal, maxRetries: 1 }).catch((error) => {
        if (NoTranscriptGeneratedError.isInstance(error)) return { text: '' };
        throw modelFailure(error, call.upstream);
      });
      // Most servers report seconds or nothing, so the words are counted.
      await call.charge({ ...filed, estimate: { input: 0, output: (await runtime.tokenizer()).count(text) } });
      if (!text.trim()) throw new ForewordError('model_output_invalid', 'No words were heard in it.');
      return text.trim();
    },
  );
}
