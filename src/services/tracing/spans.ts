// Spans for OpenTelemetry. Nothing here runs unless FOREWORD_OTLP_ENDPOINT is set.
import { credentialRemover } from '../../providers/upstream/credentials.ts';
import { randomHex } from '../runtime/ids.ts';
import type { PromptFacts, Runtime } from '../runtime/runtime.ts';

export type Attributes = Record<string, string | number | boolean | string[] | null | undefined>;

export interface EndedSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: 'internal' | 'server' | 'client';
  start: number;
  end: number;
  attributes: Attributes;
  /** An error's code. Its message may quote the prompt. */
  error?: string;
}

export interface Span {
  /** What the spans inside this one belong under. */
  traceparent: string;
  end(name: string, attributes: Attributes, error?: string): void;
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:-|$)/;

export const tracesContent = ({ settings }: Runtime) => settings.FOREWORD_OTLP_CONTENT === 'true';

/** A caller's header, if it is sound. W3C Trace Context says to start a new trace otherwise. */
export const readTraceparent = (header: string | null) => TRACEPARENT.exec(header ?? '')?.[0].slice(0, 55);

/** There is none if tracing is off, or the caller's trace is not sampled. */
export function startSpan(runtime: Runtime, kind: EndedSpan['kind']): Span | undefined {
  if (!runtime.settings.FOREWORD_OTLP_ENDPOINT) return undefined;
  const parent = runtime.requestId()?.split(' ')[1] ?? '';
  const [, traceId = randomHex(16), parentSpanId, flags = '01'] = TRACEPARENT.exec(parent) ?? [];
  if (Number.parseInt(flags, 16) % 2 === 0) return undefined;
  const spanId = randomHex(8);
  const start = runtime.now();
  return {
    traceparent: `00-${traceId}-${spanId}-01`,
    end(name, attributes, error) {
      const span = { traceId, spanId, parentSpanId, name, kind, start, end: runtime.now(), attributes, error };
      runtime.defer(
        'otlp_export',
        import('./export.ts').then(({ exportSpan }) => exportSpan(runtime, span)),
      );
    },
  };
}

export const promptAttributes = (facts: Partial<PromptFacts> = {}): Attributes => ({
  'foreword.project': facts.project,
  'foreword.tenant': facts.tenant,
  'foreword.revision': facts.revision,
  'foreword.fingerprint': facts.fingerprint,
  'foreword.cache.extends_previous': facts.cache?.extends_previous,
  'foreword.cache.reason': facts.cache?.reason,
});

/** Runs a tool inside a span. `outcomeOf` gives nothing for a call that turned out not to run. */
export async function traceTool<Result>(
  runtime: Runtime,
  call: { name: string; id?: string; input: unknown; project?: string },
  run: () => Promise<Result>,
  outcomeOf: (result: Result) => { text: string; isError?: boolean } | undefined,
): Promise<Result> {
  const span = startSpan(runtime, 'internal');
  const result = await run();
  const outcome = span && outcomeOf(result);
  if (!outcome) return result;
  const clean = credentialRemover(runtime.settings, '');
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': call.name,
    'gen_ai.tool.call.id': call.id,
    'foreword.project': call.project,
    ...(tracesContent(runtime) && {
      'gen_ai.tool.call.arguments': clean(JSON.stringify(call.input) ?? ''),
      'gen_ai.tool.call.result': clean(outcome.text),
    }),
  };
  span.end(`execute_tool ${call.name}`, attributes, outcome.isError ? 'tool_error' : undefined);
  return result;
}
