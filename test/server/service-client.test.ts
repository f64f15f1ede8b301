import { expect, test } from 'vitest';
import { factsMatch, type Generator, selfEvaluating, serviceClient } from '../../src/index.js';
import { HELD_DRAFT, KEYS, running } from './running.js';

const ann = { as: 'ann' };
const outcomeOf = (generate: Generator) =>
  selfEvaluating({ generate, mandatory: [factsMatch()], maxAttempts: 1 }).run({
    input: 'Postage?',
    metadata: { customer: 7 },
  });

test("a loop's answer is stored once with what it gathered, and can be labelled", async () => {
  const { url, get } = await running({ env: KEYS });
  const service = serviceClient({ url, key: 'shop-key', generator: 'bot-2' });
  const gathered = { evidence: ['Postage is $6.'], toolCalls: [{ name: 'price', ok: true }] };
  const outcome = await outcomeOf(() => ({ output: 'It is $6.', ...gathered }));
  expect(JSON.stringify(outcome)).not.toContain('Postage');
  const { id, status } = await service.submit(outcome);
  expect([status, (await service.submit(outcome)).id]).toEqual(['ACCEPTED', id]);
  await service.label(id, 'fail', 'Charged $8.');
  expect((await get(`/v1/runs/${id}/record`, ann)).body).toMatchObject({
    generator: 'bot-2',
    request: { input: 'Postage?', metadata: { customer: 7 }, ...gathered },
    labels: [{ label: 'fail', note: 'Charged $8.', by: 'shop', drawn: false }],
  });
  expect((await service.submit(await outcomeOf(() => HELD_DRAFT))).status).toBe('HUMAN_REVIEW');
});

test('a draft that was cut off, or never came, is not accepted by the service', async () => {
  const service = serviceClient({ url: (await running()).url });
  const generators: Generator[] = [
    () => ({ output: 'It is', execution: { status: 'FAILED' } }),
    () => Promise.reject(new Error('Down.')),
  ];
  for (const generate of generators) {
    expect(await service.submit(await outcomeOf(generate))).toMatchObject({ status: 'FAILED', response: null });
  }
});

test('a wrong key, an unknown run and a copied outcome reject with the cause', async () => {
  const { url } = await running({ env: KEYS });
  const outcome = await outcomeOf(() => 'Hello.');
  await expect(serviceClient({ url, key: 'wrong' }).submit(outcome)).rejects.toThrow('answered 401');
  await expect(serviceClient({ url, key: 'shop-key' }).label('none', 'pass')).rejects.toThrow('no run with this id');
  await expect(serviceClient({ url }).submit({ ...outcome })).rejects.toThrow('not a copy');
});
