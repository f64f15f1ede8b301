// A chat model on loopback, in a process of its own. It answers at once, except between the messages "hold" and
// "release". To each message it replies with the number of calls that it holds.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { answerFor } from './texts.mjs';

let held;
let drafts = 0;

function replyTo({ model, response_format: format }) {
  const keys = Object.keys(format?.json_schema.schema.properties ?? {});
  const verdict = { reasoning: 'The answer gives the time limit, as the customer asked.', result: 'SATISFIED' };
  const content = format ? JSON.stringify(Object.fromEntries(keys.map((key) => [key, verdict]))) : answerFor(drafts++);
  const choices = [{ message: { role: 'assistant', content }, finish_reason: 'stop' }];
  return JSON.stringify({ model, choices, usage: { prompt_tokens: 900, completion_tokens: 300 } });
}

const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  const chunks = [];
  const answer = () =>
    response.setHeader('content-type', 'application/json').end(replyTo(JSON.parse(Buffer.concat(chunks))));
  request.on('data', (chunk) => chunks.push(chunk)).on('end', () => (held ? held.push(answer) : answer()));
});
await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');

process.on('disconnect', () => process.exit());
process.on('message', (message) => {
  process.send(held?.length ?? 0);
  if (message === 'hold') held = [];
  if (message !== 'release') return;
  for (const answer of held) answer();
  held = undefined;
});
process.send(server.address().port);
