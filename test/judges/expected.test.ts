import { expect, test } from 'vitest';
import { matchesExpected, modelJudge, selfEvaluating, toolsMatchExpected } from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';

test.each([
  ['exact', 'It’s  **Paris**\n', "It's Paris", 'PASS'],
  ['exact', 'paris', 'Paris', 'FAIL'],
  ['exact', 'Paris, France', 'Paris', 'FAIL'],
  ['exact', '{"b": 1, "a": [2]}', '{"a":[2],"b":1}', 'PASS'],
  ['exact', '[12345678901234567890]', '[12345678901234567891]', 'FAIL'],
  ['contains', 'Returns take **14\u00a0Days**, at most.', '14 days.', 'PASS'],
  ['contains', 'It is $6.00.', '$6', 'PASS'],
  ['contains', '本店支持免费退货。', '免费', 'PASS'],
  ['contains', 'It is $60, or $6.50.', '$6', 'FAIL'],
  ['contains', 'It takes 3-5 days, or 15 days.', '5 days', 'FAIL'],
  ['contains', 'It is -5.', '5', 'FAIL'],
  ['contains', 'Nobody knows.', 'no', 'FAIL'],
  ['contains', 'Anything.', ' ', 'ERROR'],
  ['contains', 'Anything.', undefined, 'ERROR'],
] as const)('%s: %j against %j is %s', async (mode, output, expected, status) => {
  expect((await matchesExpected({ mode }).evaluate({ output, expected })).status).toBe(status);
});

test('a model compares meanings, and its fault is no pass', async () => {
  const judged = (reply: (request: { schema?: { required?: string[] } }) => string) => {
    const model = scriptedModel(reply);
    return { model, judgment: matchesExpected({ model }).evaluate({ output: 'Two weeks.', expected: '14 days' }) };
  };
  const saying = (result: string) =>
    judged(({ schema }) => JSON.stringify({ [schema?.required?.[0] ?? '']: { reasoning: 'So.', result } }));
  const agreed = saying('SATISFIED');
  expect((await agreed.judgment).status).toBe('PASS');
  expect(JSON.stringify(agreed.model.requests)).toContain('14 days');
  expect(await saying('NOT_SATISFIED').judgment).toMatchObject({ status: 'FAIL', onFail: 'reject' });
  expect((await judged(() => 'Hm.').judgment).status).toBe('ERROR');
  expect(() => matchesExpected({ mode: 'meaning' })).toThrow('needs a model');
});

test('a generator gets no second try at an expected answer', async () => {
  const generate = ({ attempt }: { attempt: number }) => (attempt === 1 ? 'Lyon' : 'Paris');
  const outcome = await selfEvaluating({ generate, mandatory: [matchesExpected()] }).run({
    input: '?',
    expected: 'Paris',
  });
  expect(outcome).toMatchObject({ status: 'REJECTED', attempts: 1 });
});

test.each([
  ['Agrees with the expected answer.', true, { status: 'REJECTED', attempts: 1 }],
  ['Is polite.', false, { status: 'FAILED', attempts: 2 }],
])('the criterion "%s" is shown what is expected: %s', async (criterion, isShown, ending) => {
  const model = scriptedModel(({ schema }) =>
    JSON.stringify({ [schema?.required?.[0] ?? '']: { reasoning: 'It differs.', result: 'NOT_SATISFIED' } }),
  );
  const assistant = selfEvaluating({
    generate: () => 'Lyon',
    mandatory: [modelJudge(model, { criteria: [criterion] })],
  });
  expect(await assistant.run({ input: 'The capital?', expected: 'Paris' })).toMatchObject(ending);
  expect(JSON.stringify(model.requests).includes('Paris')).toBe(isShown);
});

const call = (name: string, order?: number, ok = true) => ({ name, arguments: { order, note: 'x' }, ok });
const wanted = (name: string, order?: number) => ({ name, arguments: order && { order } });

test.each([
  ['another tool beside it', [call('think'), call('refund', 7)], [wanted('refund', 7)], {}, 'are the expected'],
  ['no call', [], [wanted('refund')], {}, 'is missing'],
  ['other arguments', [call('refund', 8)], [wanted('refund', 7)], {}, 'other arguments ("order")'],
  ['a failed call', [call('refund', 7, false)], [wanted('refund', 7)], {}, 'failed'],
  ['a second refund', [call('refund', 7), call('refund', 7)], [wanted('refund', 7)], {}, 'not expected'],
  ['one call for two', [call('refund', 7)], [wanted('refund'), wanted('refund')], {}, 'is missing'],
  ['a loose one first', [call('a', 7), call('a', 8)], [wanted('a'), wanted('a', 7)], {}, 'are the expected'],
  ['an action where none is expected', [call('refund')], [], {}, 'not expected'],
  ['a look-up where none is expected', [call('get_order')], [], {}, 'are the expected'],
  ['a tool that is not allowed', [call('get_order'), call('a')], [wanted('a')], { allow: [] }, 'not expected'],
  ['any order', [call('b'), call('a')], [wanted('a'), wanted('b')], {}, 'are the expected'],
  ['a strict order', [call('b'), call('a')], [wanted('a'), wanted('b')], { order: true }, 'another order'],
])('expected calls: %s', async (_, toolCalls, expectedToolCalls, options, said) => {
  const { status, reasoning } = await toolsMatchExpected(options).evaluate({ toolCalls, expectedToolCalls });
  expect([status, reasoning]).toEqual([said === 'are the expected' ? 'PASS' : 'FAIL', expect.stringContaining(said)]);
});
