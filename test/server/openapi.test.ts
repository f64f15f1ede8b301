import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { ASYNC, running } from './running.js';

/** Closes every object, so that a field which a reply has and the description lacks is a failure too. */
function closed(document: object) {
  return JSON.parse(JSON.stringify(document), (key, value) =>
    key !== 'properties' && value?.properties ? { additionalProperties: false, ...value } : value,
  );
}

test('every route answers as the description says', async () => {
  const { get, call, mock } = await running({
    policy: { actions: { lookup: { readOnly: true } }, service: { audit: { share: 1, limit: 0.1 } } },
  });
  const document = (await get('/openapi.json')).body;
  expect(document.openapi).toBe('3.1.0');
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(closed(document), 'api');
  const visited = new Set<string>();

  async function check(method: string, path: string, { id = '', body = undefined as unknown, headers = {} } = {}) {
    const reply = await call(method.toUpperCase(), path.replace('{id}', id), body, { headers });
    visited.add(`${method} ${path}`);
    expect(document.paths[path][method].responses).toHaveProperty(String(reply.status));
    const own = [...reply.headers.keys()].filter((name) =>
      /^(x-veridict|idempotent|preference|location|retry)/.test(name),
    );
    expect(Object.keys(document.paths[path][method].responses[reply.status].headers ?? {})).toEqual(
      expect.arrayContaining(own),
    );
    if (reply.status === 204) return reply;
    const [type = ''] = (reply.headers.get('content-type') ?? '').split(';');
    const steps = ['paths', path, method, 'responses', `${reply.status}`, 'content', type, 'schema'];
    const pointer = steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/');
    ajv.validate({ $ref: `api#/${pointer}` }, JSON.parse(reply.text));
    expect([path, ajv.errors]).toEqual([path, null]);
    return reply;
  }

  await check('post', '/support/evaluate', { body: { question: 'Hi', availableInformation: 'Hello.' } });
  const { id } = (await check('post', '/v1/runs', { body: { input: 'A refund?' } })).body;
  await check('post', '/v1/runs', { body: {} });
  await check('post', '/v1/judgments', { body: { output: 'A zebra.' } });
  await check('post', '/v1/reviews/{id}/claim', { id, body: {} });
  await check('get', '/v1/reviews');
  await check('delete', '/v1/reviews/{id}/claim', { id });
  await check('post', '/v1/reviews/{id}/preview', { id, body: { response: 'Soon.' } });
  await check('post', '/v1/reviews/{id}', { id, body: { decision: 'approve', response: 'Soon.', note: 'Edited.' } });
  await check('post', '/v1/reviews/{id}', { id, body: { decision: 'reject' } });
  for (const path of [
    'runs',
    'runs/{id}',
    'runs/{id}/record',
    'reviews/{id}',
    'labels',
    'audits',
    'policies',
    'models',
  ]) {
    expect((await check('get', `/v1/${path}`, { id })).status).toBe(200);
  }
  const action = { name: 'refund', arguments: { amount: 500 } };
  expect((await check('post', '/v1/actions', { body: { action } })).body.decision).toBe('DENY');
  const held = (await check('post', '/v1/actions/hold', { body: { action, feedback: 'It is large.' } })).body.id;
  await check('post', '/v1/reviews/{id}', { id: held, body: { decision: 'approve' } });
  await check('post', '/v1/actions/{id}/spend', { id: held, body: { action } });
  for (const path of ['actions/{id}', 'reviews/{id}', 'runs/{id}/record'])
    await check('get', `/v1/${path}`, { id: held });
  await check('post', '/v1/runs/{id}/resume', { id });
  await check('get', '/healthz');
  await check('post', '/v1/runs/{id}/labels', { id, body: { label: 'fail', note: 'Late.' } });
  for (const path of ['runs/{id}/labels', 'runs/{id}/record', 'versions']) await check('get', `/v1/${path}`, { id });
  await check('delete', '/v1/runs/{id}', { id });
  await check('get', '/v1/deletions');
  await check('get', '/v1/runs/{id}', { id });
  mock.script([{ status: 401 }]);
  expect((await check('post', '/v1/runs', { body: { input: 'Hi' } })).status).toBe(502);
  expect((await check('post', '/v1/judgments', { body: { output: 'Hi' } })).status).toBe(502);
  expect((await check('post', '/v1/runs', { body: { input: 'Hi' }, ...ASYNC })).status).toBe(202);

  const described = Object.entries<object>(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  // These speak other protocols, and have tests of their own.
  expect(
    described.filter(
      (route) => !visited.has(route) && !/chat\/completions|responses|messages|models\/|metrics/.test(route),
    ),
  ).toEqual([]);
});
