import { expect, test } from 'vitest';
import { eventually, running } from './running.js';

const TRUE = 'Refunds take 5 days. Shipping costs $4.';
const FALSE = 'Refunds take 5 days. Shipping costs $9. Goodbye.';
const policy = { stream: 'sentences', maxAttempts: 2, mandatory: [{ type: 'facts-match' }] };
const request = { input: 'How do refunds work?', evidence: [TRUE], stream: true };
const eventsIn = (text: string) => Array.from(text.matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data));

test.each([
  ['`stream`', request, {}],
  ['its Accept header', { ...request, stream: undefined }, { accept: 'text/event-stream' }],
])('a caller that asks by %s gets the mended sentences, and then the stored outcome', async (_, body, headers) => {
  const { post, get } = await running({ policy, script: [FALSE, 'Shipping costs $4.'] });
  const reply = await post('/v1/runs', body, { headers });
  expect(reply.headers.get('content-type')).toMatch(/^text\/event-stream/);
  const events = eventsIn(reply.text);
  expect(events).toMatchObject([
    { type: 'text', text: 'Refunds take 5 days.' },
    { type: 'text', text: ' Shipping costs $4.' },
    { type: 'outcome', outcome: { status: 'ACCEPTED', response: TRUE, attempts: 2 } },
  ]);
  expect(reply.text).not.toContain('$9');
  expect((await get(`/v1/runs/${events[2].outcome.id}`)).body).toMatchObject({ status: 'ACCEPTED', response: TRUE });
});

test('under a policy that does not stream, the text is one event', async () => {
  const { post } = await running({ policy: { ...policy, stream: undefined }, script: [FALSE, TRUE] });
  expect(eventsIn((await post('/v1/runs', request)).text)).toMatchObject([{ text: TRUE }, { type: 'outcome' }]);
});

test('an outcome that is not accepted says what was shown, and gives the fallback message', async () => {
  const { post } = await running({ policy: { ...policy, fallback: 'Sorry.' }, script: [FALSE] });
  const { outcome } = eventsIn((await post('/v1/runs', request)).text).at(-1);
  expect(outcome).toMatchObject({
    status: 'FAILED',
    response: null,
    released: 'Refunds take 5 days.',
    fallback: 'Sorry.',
  });
});

test('a request that is refused keeps its status', async () => {
  const { post } = await running({ policy });
  expect((await post('/v1/runs', { ...request, policy: 'other' })).status).toBeGreaterThanOrEqual(400);
});

test("a reader that hangs up ends the model's call, and the run is stored as cancelled", async () => {
  const { url, mock, get } = await running({ policy, script: [{ text: `${TRUE} ${TRUE}`, halfWay: 'stall' }] });
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${url}/v1/runs`, { method: 'POST', headers, body: JSON.stringify(request) });
  for await (const _ of response.body) break;
  await mock.requests[0].closed;
  await eventually(async () => expect((await get('/v1/runs')).body.items).toMatchObject([{ reason: 'cancelled' }]));
});

test('a repeated idempotency key gives the same answer, and asks no model', async () => {
  const { post, mock } = await running({ policy, script: [TRUE] });
  const send = async () => eventsIn((await post('/v1/runs', request, { headers: { 'idempotency-key': 'k' } })).text);
  await send();
  expect(await send()).toMatchObject([{ text: TRUE }, { outcome: { status: 'ACCEPTED' } }]);
  expect(mock.requests).toHaveLength(1);
});
