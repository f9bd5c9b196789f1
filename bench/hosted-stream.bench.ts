// The CPU time that workerd spends on each token of a stream, hosted and through the gateway.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMockModel } from '../test/support/mock-model.ts';
import { MOCK_FORMATS } from '../test/support/mock-model-formats.ts';
import { type Finding, interleave, ratio } from './support/findings.ts';
import { proseOf } from './support/prose.ts';
import { startServer } from './support/servers.ts';

/** Of this process's children, which on Linux is workerd alone. */
function workerdCpuMs(): number {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ');
  const workerd = children.find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith('workerd'));
  const threads = readdirSync(`/proc/${workerd}/task`);
  return threads.reduce(
    (ms, id) => ms + Number.parseInt(readFileSync(`/proc/${workerd}/task/${id}/schedstat`, 'utf8'), 10) / 1e6,
    0,
  );
}

/** With a pause, each token comes in a read of its own, as from a real model. */
const answering = (tokens: number, pauseMs: number) => ({
  async raw(response, { model, body }) {
    const chunks = proseOf(8 * tokens)
      .match(/\S+\s*/g)
      .slice(0, tokens);
    const answer = {
      text: chunks.join(''),
      chunks,
      calls: [],
      usage: { input: 100, cached: 0, cacheWritten: 0, output: tokens },
      model,
      sent: body,
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const { data } of MOCK_FORMATS.openai.events(answer)) {
      response.write(`data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
      if (pauseMs) await sleep(pauseMs);
    }
    response.end();
  },
});

export default async function (): Promise<Finding[]> {
  if (process.platform !== 'linux')
    return [{ name: 'CPU time of a hosted stream', detail: 'It is read from /proc, on Linux.' }];
  const model = await startMockModel();
  const foreword = await startServer(model.settings);
  let sessions = 0;
  async function hosted() {
    const path = `/v1/sessions/s${++sessions}`;
    await foreword.ok('PUT', path, { model: 'openai:gpt-4o' });
    return () =>
      foreword.ok('POST', `${path}/chat`, { messages: [{ role: 'user', parts: [{ type: 'text', text: 'Go on.' }] }] });
  }
  const gateway = () => () =>
    foreword.ok('POST', '/openai/v1/chat/completions', {
      model: 'gpt-4o',
      stream: true,
      messages: [{ role: 'user', content: 'Go on.' }],
    });
  const perToken = (prepare, tokens: number, pauseMs: number) => async () => {
    const send = await prepare();
    model.script(answering(tokens, pauseMs));
    const before = workerdCpuMs();
    await send();
    return (workerdCpuMs() - before) / tokens;
  };
  try {
    const paced = await interleave({ hosted: perToken(hosted, 1500, 2), gateway: perToken(gateway, 1500, 2) }, 5);
    const slow = await interleave({ hosted: perToken(hosted, 300, 15), gateway: perToken(gateway, 300, 15) }, 3, 0);
    const bursts = await interleave(
      { long: perToken(hosted, 16_000, 0), short: perToken(hosted, 1600, 0), gateway: perToken(gateway, 16_000, 0) },
      5,
    );
    return [
      {
        name: "CPU a token of a hosted stream at 450 tokens a second, to the gateway's",
        atMost: 2,
        ...ratio(paced.hosted, paced.gateway, 'ms'),
      },
      { name: 'The same at 60 tokens a second', atMost: 2, ...ratio(slow.hosted, slow.gateway, 'ms') },
      { name: 'The same for 16,000 tokens that come all at once', ...ratio(bursts.long, bursts.gateway, 'ms') },
      {
        name: 'CPU a token of 16,000 hosted tokens, to that of 1,600',
        atMost: 1.2,
        ...ratio(bursts.long, bursts.short, 'ms'),
      },
    ];
  } finally {
    await Promise.all([foreword.stop(), model.stop()]);
  }
}
