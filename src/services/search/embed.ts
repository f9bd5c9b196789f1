import { embedMany } from 'ai';
import { ForewordError } from '../../core/errors.ts';
import { quantize } from '../../core/search/vectors.ts';
import type { Payer, Warning } from '../../core/types.ts';
import { embeddingModel } from '../../providers/embedding-model.ts';
import { modelFailure } from '../../providers/language-model.ts';
import { callModel, type ModelCall } from '../models/call.ts';
import { isSkipped } from '../models/targets.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Small models read 512 tokens at most, and some servers refuse more. A longer text is embedded by its start. */
const MAX_TEXT_BYTES = 1000;
/** The most that Hugging Face's server takes by default. Other servers take more. */
export const BATCH = 32;

/** Whose usage an embedding counts as. */
export interface Billing {
  payer: Payer;
  project?: string;
  tenant?: string;
}

export interface Embedder {
  /** Only vectors of one model can be compared. */
  model: string;
  /** Takes up to `BATCH` texts. */
  embed(texts: readonly string[]): Promise<Int8Array[]>;
}

const startOf = (text: string) =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES)).read);

function embedderFor(
  runtime: Runtime,
  call: ModelCall,
  { project, tenant }: Billing,
  abortSignal: AbortSignal,
): Embedder {
  const model = embeddingModel(call, runtime.fetch);
  return {
    model: call.id,
    async embed(texts) {
      const values = texts.map(startOf);
      const { embeddings, usage } = await embedMany({ model, values, abortSignal, maxRetries: 0 }).catch((error) => {
        throw modelFailure(error, call.upstream);
      });
      // Gemini reports no tokens.
      const input = usage.tokens || (await runtime.tokenizer()).count(values.join('\n'));
      const counts = { input, output: 0, cached: 0, cacheWritten: 0 };
      await call.charge({ project, tenant, ...(usage.tokens ? { reported: counts } : { estimate: counts }) });
      if (embeddings.length !== texts.length) {
        throw new ForewordError('upstream_failed', `${embeddings.length} embeddings came for ${texts.length} texts.`);
      }
      return embeddings.map(quantize);
    },
  };
}

/**
 * Runs `work` with `FOREWORD_EMBEDDING_MODEL`, whose calls must end within `deadlineMs`. There is no result if that is
 * not set, and a warning instead of one if it fails.
 */
export async function withEmbedder<Result>(
  runtime: Runtime,
  billing: Billing,
  deadlineMs: number,
  work: (embedder: Embedder) => Promise<Result>,
): Promise<{ result?: Result; warnings: Warning[] }> {
  const model = runtime.settings.FOREWORD_EMBEDDING_MODEL;
  if (!model) return { warnings: [] };
  const signal = AbortSignal.timeout(deadlineMs);
  // The operator chose this model, so the key need not list it.
  const payer = { ...billing.payer, models: undefined };
  try {
    const result = await callModel(runtime, { model, payer, operation: 'embeddings' }, (call) => {
      if (!isSkipped(call, runtime.now())) return work(embedderFor(runtime, call, billing, signal));
      throw new ForewordError('upstream_failed', 'It keeps failing, and is tried again within 30 seconds.');
    });
    return { result, warnings: [] };
  } catch (error) {
    if (!(error instanceof ForewordError)) throw error;
    runtime.log('embedding_failed', { code: error.code });
    const detail = `FOREWORD_EMBEDDING_MODEL failed, so the search went by words alone. ${error.message}`;
    return { warnings: [{ code: 'embedding_failed', detail }] };
  }
}
