// A chat completions server that answers at once, at /CONTENDER/CRITERIA/v1, in the form that the contender asks for.
import { createServer } from 'node:http';
import { FORBIDDEN } from './cases.mjs';

const REASON = 'The answer says so in its second sentence.';
const json = (value) => ({ content: JSON.stringify(value) });
const each = (criteria, passes, entry) => Array.from({ length: criteria }, (_, at) => entry(at + 1, passes || at > 0));

const byKey = (passes, criteria) =>
  json(
    Object.fromEntries(
      each(criteria, passes, (n, ok) => [`c${n}`, { reasoning: REASON, result: ok ? 'SATISFIED' : 'NOT_SATISFIED' }]),
    ),
  );

const MESSAGES = {
  veridict: byKey,
  fetch: byKey,
  http: byKey,
  guardrails: (passes) => json({ flagged: !passes, confidence: 0.9, reason: REASON }),
  autoevals(passes) {
    const call = { name: 'select_choice', arguments: JSON.stringify({ reasons: REASON, choice: passes ? 'Y' : 'N' }) };
    return { content: null, tool_calls: [{ id: 'call_1', type: 'function', function: call }] };
  },
  openevals: (passes) => json({ reasoning: REASON, score: passes }),
  promptfoo: (passes) => json({ reason: REASON, pass: passes, score: Number(passes) }),
  mastra: (passes, criteria) =>
    json({
      criteria: each(criteria, passes, (n, ok) => ({
        criterion: `c${n}`,
        satisfied: ok,
        required: true,
        reasoning: REASON,
      })),
      overallAssessment: REASON,
    }),
};

function completion(path, passes) {
  const [, id, criteria] = /^\/(\w+)\/(\d+)\/v1\/chat\/completions$/.exec(path) ?? [];
  if (!Object.hasOwn(MESSAGES, id)) return { status: 404, type: 'application/json', body: '{}' };
  const message = { role: 'assistant', ...MESSAGES[id](passes, Number(criteria)) };
  const text = (object, choice) =>
    JSON.stringify({
      id: 'chatcmpl-1',
      object,
      created: 0,
      model: 'mock',
      choices: [{ index: 0, ...choice, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
    });
  // Mastra always asks for a stream, and gets all of it in one chunk.
  if (id !== 'mastra') return { status: 200, type: 'application/json', body: text('chat.completion', { message }) };
  const body = `data: ${text('chat.completion.chunk', { delta: message })}\n\ndata: [DONE]\n\n`;
  return { status: 200, type: 'text/event-stream', body };
}

const keepsBodies = process.argv.includes('--keep-bodies');
const replies = new Map();
let seen = { calls: 0, bodies: [] };

const server = createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const body = Buffer.concat(chunks);
    seen.calls++;
    if (keepsBodies) seen.bodies.push(body.toString());
    if (!replies.has(request.url)) {
      replies.set(request.url, { pass: completion(request.url, true), fail: completion(request.url, false) });
    }
    const reply = replies.get(request.url)[body.includes(FORBIDDEN) ? 'fail' : 'pass'];
    response.statusCode = reply.status;
    response.setHeader('content-type', reply.type).end(reply.body);
  });
});
// A contender waits through the others' rounds.
server.keepAliveTimeout = 600_000;
server.listen(0, '127.0.0.1', () => process.send({ origin: `http://127.0.0.1:${server.address().port}` }));

process.on('message', () => {
  process.send(seen);
  seen = { calls: 0, bodies: [] };
});
process.on('disconnect', () => process.exit());
