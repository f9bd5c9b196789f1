// Sends spans as OTLP over HTTP, in JSON. OpenTelemetry's own exporter keeps a timer and a queue that outlive requests,
// which a Worker cannot do.
import { Batcher } from '../runtime/batcher.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Attributes, EndedSpan } from './spans.ts';

const TIMEOUT_MS = 5000;
/** After a failure, spans are dropped for this long, so that a dead collector does not tie up connections and memory. */
const PAUSE_MS = 5000;
const KINDS = { internal: 1, server: 2, client: 3 };
const STATUS_ERROR = 2;

const batcher = new Batcher<EndedSpan>();
let pausedUntil = 0;
/** The spans dropped since the last line in the log. */
let dropped = 0;

function anyValue(value: NonNullable<Attributes[string]>): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return typeof value === 'boolean' ? { boolValue: value } : { stringValue: value.toWellFormed() };
}

const keyValues = (attributes: Attributes) =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined || value === null ? [] : { key, value: anyValue(value) },
  );

const encode = ({ kind, start, end, attributes, error, ...names }: EndedSpan) => ({
  ...names,
  kind: KINDS[kind],
  startTimeUnixNano: `${start}000000`,
  endTimeUnixNano: `${end}000000`,
  attributes: keyValues({ ...attributes, 'error.type': error }),
  status: error ? { code: STATUS_ERROR } : {},
});

/** As in OTEL_EXPORTER_OTLP_HEADERS: `name=value` pairs between commas, with values percent-encoded where need be. */
function headersOf(setting = ''): Headers {
  const headers = new Headers({ 'content-type': 'application/json' });
  for (const pair of setting.split(',').filter((each) => each.trim())) {
    const [, name = '', value = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    headers.set(name.trim(), decodeURIComponent(value.trim()));
  }
  return headers;
}

/** Gives the reason if the collector did not take them. It names no setting's value, which may be a credential. */
async function send({ settings, fetch: post }: Runtime, spans: EndedSpan[]): Promise<string | undefined> {
  const endpoint = settings.FOREWORD_OTLP_ENDPOINT?.trim() ?? '';
  if (!/^https?:\/\/[^\s?#]+$/i.test(endpoint)) return 'FOREWORD_OTLP_ENDPOINT is not an address with no query';
  const url = `${endpoint.replace(/(\/v1\/traces)?\/?$/, '')}/v1/traces`;
  let headers: Headers;
  try {
    headers = headersOf(settings.FOREWORD_OTLP_HEADERS);
  } catch {
    return 'FOREWORD_OTLP_HEADERS is not a list of name=value';
  }
  const resource = { attributes: keyValues({ 'service.name': 'foreword' }) };
  const scopeSpans = [{ scope: { name: 'foreword' }, spans: spans.map(encode) }];
  const body = JSON.stringify({ resourceSpans: [{ resource, scopeSpans }] });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await post(url, { method: 'POST', headers, body, signal, redirect: 'manual' }).catch(() => {});
  await response?.body?.cancel();
  if (!response) return 'The collector could not be reached';
  return response.ok ? undefined : `The collector answered ${response.status}`;
}

export async function exportSpan(runtime: Runtime, span: EndedSpan): Promise<void> {
  if (runtime.now() < pausedUntil) return void dropped++;
  const spans = await batcher.add('spans', span, runtime.now());
  if (!spans) return;
  const reason = await send(runtime, spans);
  if (reason) {
    pausedUntil = runtime.now() + PAUSE_MS;
    dropped += spans.length;
  }
  if (dropped > 0) runtime.log('otlp_dropped', { spans: dropped, reason });
  dropped = 0;
}
