// A chat model on loopback, in a process of its own. It writes 40 tokens a second, and judges in 300 ms. To each message it
// replies with the number of its open streams. Between "hold" and "release", they pause before their last sentence.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { JUDGE_MS, SENTENCES, TOKEN_MS } from './texts.mjs';

const tokensOf = (sentences) => sentences.join(' ').match(/\s*(?:\w+|\S)/g);
const TOKENS = tokensOf(SENTENCES);
const PAUSE_AT = tokensOf(SENTENCES.slice(0, -1)).length + 2;
const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ model: 'mock', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

let open = 0;
let pause;
let goOn;

async function write(response) {
  open++;
  response.on('close', () => open--).writeHead(200, { 'content-type': 'text/event-stream' });
  const started = performance.now();
  for (const [index, content] of TOKENS.entries()) {
    if (index === PAUSE_AT) await pause;
    // By the clock, so that late timers do not add up.
    await sleep(Math.max(0, started + (index + 1) * TOKEN_MS - performance.now()));
    if (response.destroyed) return;
    response.write(event({ content }));
  }
  response.end(`${event({}, 'stop')}data: [DONE]\n\n`);
}

async function judge(response, { schema }) {
  await sleep(JUDGE_MS);
  const verdict = { reasoning: 'Each statement is in the information.', result: 'SATISFIED' };
  const content = JSON.stringify(Object.fromEntries(Object.keys(schema.properties).map((key) => [key, verdict])));
  const choices = [{ message: { role: 'assistant', content }, finish_reason: 'stop' }];
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ model: 'mock', choices }));
}

const server = createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
  const body = await json(request).catch(() => undefined);
  if (body) await (body.stream ? write(response) : judge(response, body.response_format.json_schema));
});
await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');

process.on('disconnect', () => process.exit());
process.on('message', (message) => {
  if (message === 'hold') pause = new Promise((resolve) => (goOn = resolve));
  if (message === 'release') goOn();
  process.send(open);
});
process.send(server.address().port);
