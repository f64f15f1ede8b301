import { describe, expect, test, vi } from 'vitest';
import {
  actionGuard,
  argumentsGrounded,
  argumentsMatch,
  ConfigError,
  calledBefore,
  defineJudge,
  maxCalls,
  maxTotal,
  modelJudge,
  type Requirement,
} from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';

const gives = (status: 'PASS' | 'FAIL' | 'ABSTAIN' | 'ERROR', cost: 'free' | 'model' = 'free') =>
  defineJudge(`${status} ${cost}`, () => ({ status, reasoning: `It is ${status}.` }), { cost });
const review = { judge: defineJudge('large', () => false), onFail: 'review' } as const;
const reject = { judge: defineJudge('fraud', () => false), onFail: 'reject' } as const;
const REFUND = { name: 'refund', arguments: { order: 'A-1', amount: 20 } };
const check = (mandatory: Requirement[]) => actionGuard({ refund: { mandatory } }).check(REFUND);

describe('the table of decisions', () => {
  test.each<[string, Requirement[], string]>([
    ['ALLOW allowed', [gives('PASS')], ''],
    ['DENY failed', [gives('PASS'), gives('FAIL')], 'It is FAIL.'],
    ['DENY failed', [review, gives('FAIL', 'model')], 'It is FAIL.'],
    ['DENY failed', [gives('ABSTAIN'), gives('FAIL')], 'It is FAIL.'],
    ['DENY rejected', [gives('ERROR'), review, reject], 'fraud'],
    ['DENY judge_error', [review, gives('ERROR', 'model')], 'could not check'],
    ['HUMAN_REVIEW review_required', [review, gives('PASS', 'model')], 'large'],
    ['HUMAN_REVIEW judge_unsure', [gives('ABSTAIN'), gives('PASS')], 'It is ABSTAIN.'],
  ])('%s', async (expected, mandatory, words) => {
    const { decision, reason, feedback } = await check(mandatory);
    expect([`${decision} ${reason}`, feedback]).toEqual([expected, expect.stringContaining(words)]);
  });

  test('a criterion for a person does not carry one that denies', async () => {
    const verdict = (result: string) => ({ reasoning: 'So.', result });
    const model = scriptedModel([
      JSON.stringify({ c1: verdict('NOT_SATISFIED'), c2: verdict('NOT_SATISFIED') }),
      JSON.stringify({ c1: verdict('NOT_SATISFIED'), c2: verdict('SATISFIED') }),
    ]);
    const judge = modelJudge(model, { criteria: [{ text: 'Is small.', onFail: 'review' }, 'Was asked for.'] });
    expect([(await check([judge])).decision, (await check([judge])).decision]).toEqual(['DENY', 'HUMAN_REVIEW']);
    expect(JSON.stringify(model.requests[0])).toMatch(/has not run.*refund.*A-1/);
  });

  test.each(['delete', 'constructor', '__proto__', 'Refund'])(
    'the tool %s is not listed, and is denied',
    async (name) => {
      expect(await actionGuard({ refund: {} }).check({ name })).toMatchObject({ decision: 'DENY', reason: 'unlisted' });
    },
  );

  test('a time-out or a cancellation denies', async () => {
    const rules = { refund: { mandatory: [defineJudge('slow', () => new Promise<boolean>(() => {}))] } };
    expect(await actionGuard(rules, { timeout: 5 }).check(REFUND)).toMatchObject({
      decision: 'DENY',
      reason: 'judge_error',
    });
    expect((await actionGuard({ refund: {} }).check(REFUND, {}, { signal: AbortSignal.abort() })).decision).toBe(
      'DENY',
    );
  });

  test('an equal write is not allowed again, and a second one in a revision waits', async () => {
    const guard = actionGuard({ refund: {}, ping: { repeatable: true } });
    const toolCalls = [
      { name: 'refund', arguments: '{"amount":20,"order":"A-1"}', result: 'paid', ok: true },
      { name: 'ping', ok: true },
    ];
    const other = { name: 'refund', arguments: { order: 'A-2' } };
    expect(await guard.check(REFUND, { toolCalls })).toMatchObject({
      decision: 'DENY',
      reason: 'repeated',
      result: 'paid',
    });
    expect((await guard.check(other, { toolCalls })).decision).toBe('ALLOW');
    expect((await guard.check(other, { toolCalls }, { revision: true })).reason).toBe('second_call');
    expect((await guard.check({ name: 'ping' }, { toolCalls }, { revision: true })).decision).toBe('ALLOW');
  });
});

describe('wrong use', () => {
  const circle: Record<string, unknown> = {};
  circle.self = circle;
  test.each([
    [undefined, /must be \{ name, arguments \}/],
    [{ name: ' ' }, /not blank/],
    [{ name: 'refund', args: {} }, /no field "args"/],
    [{ name: 'refund', arguments: '{"amount":' }, /not valid JSON/],
    [{ name: 'refund', arguments: '{"amount":1,"amount":5000}' }, /each key once/],
    [{ name: 'refund', arguments: [1] }, /not an object/],
    [{ name: 'refund', arguments: { amount: Number.NaN } }, /NaN/],
    [{ name: 'refund', arguments: { amount: 5000n } }, /JSON cannot carry/],
    [{ name: 'refund', arguments: circle }, /levels deep/],
  ])('malformed action %#', async (action, message) => {
    const checked = actionGuard({ refund: {} }).check(action as never);
    await expect(checked).rejects.toThrow(ConfigError);
    await expect(checked).rejects.toThrow(message);
  });

  test('unknown keys and empty lists are refused', async () => {
    expect(() => actionGuard({ refund: { mandantory: [] } as never })).toThrow(/"refund" has no option "mandantory"/);
    expect(() => actionGuard({ refund: { mandatory: [] } })).toThrow(/empty mandatory list/);
    expect(() => actionGuard({ refund: { readOnly: 'false' as never } })).toThrow(/readOnly/);
    expect(() => actionGuard({}, { aprover: 1 } as never)).toThrow(/no option "aprover"/);
    expect(() => actionGuard({}).wrap({ search: { type: 'provider' } })).toThrow(/cannot be guarded/);
    await expect(actionGuard({}).check(REFUND, { tool_calls: [] } as never)).rejects.toThrow(/no field "tool_calls"/);
  });
});

describe('plain functions', () => {
  const pay = () => vi.fn(async (args: { order?: string; amount: number }) => ({ paid: args.amount }));

  test('a denial is the result, and says what to do', async () => {
    const refund = pay();
    const guard = actionGuard({
      lookup: { readOnly: true },
      refund: { mandatory: [calledBefore('lookup'), argumentsGrounded()] },
    });
    const tools = guard.wrap({ refund, lookup: () => ({ total: 20 }) });
    await guard.run({ input: 'Refund A-1.' }, async () => {
      expect(await tools.refund(REFUND.arguments)).toEqual({
        decision: 'DENY',
        error: expect.stringContaining('Call "lookup" first'),
      });
      await tools.lookup();
      expect(await tools.refund(REFUND.arguments)).toEqual({ paid: 20 });
      expect(await tools.refund({ amount: 20, order: 'A-1' })).toEqual({ paid: 20 });
    });
    expect(refund).toHaveBeenCalledTimes(1);
  });

  test('a denial outside any run warns once that the conversation is unknown', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const guard = actionGuard({ refund: { mandatory: [argumentsGrounded()] } });
    const { refund } = guard.wrap({ refund: async (_args: object) => 'Done.' });
    await guard.run({ input: 'Hello.' }, () => refund(REFUND.arguments));
    expect(warn).not.toHaveBeenCalled();
    await Promise.all([refund(REFUND.arguments), refund(REFUND.arguments)]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('guard.run'), 'VeridictWarning']]);
    warn.mockRestore();
  });

  test('parallel calls do not pass a limit together, and runs share nothing', async () => {
    const refund = pay();
    const guard = actionGuard({ refund: { mandatory: [maxTotal('amount', 100), maxCalls(2)] } });
    const tools = guard.wrap({ refund });
    const burst = () => Promise.all([60, 61, 30, 5].map((amount) => tools.refund({ amount })));
    await Promise.all([guard.run({}, burst), guard.run({}, burst), burst()]);
    expect(refund.mock.calls.map(([{ amount }]) => amount).sort()).toEqual([30, 30, 30, 60, 60, 60]);
  });

  test('arguments that change after the check do not run', async () => {
    const refund = pay();
    const tools = actionGuard({
      refund: { mandatory: [argumentsMatch({ properties: { amount: { maximum: 100 } } })] },
    }).wrap({ refund });
    const args = { amount: 1 };
    const result = tools.refund(args);
    args.amount = 5000;
    expect([await result, await tools.refund({ amount: Number.NaN })]).toMatchObject([
      { decision: 'DENY' },
      { decision: 'DENY' },
    ]);
    expect(refund).not.toHaveBeenCalled();
  });

  test('a write that failed may be tried again, unless it may have taken effect', async () => {
    const refund = pay()
      .mockRejectedValueOnce(new Error('card expired'))
      .mockResolvedValueOnce({ error: 'declined' } as never)
      .mockRejectedValueOnce(new TypeError('fetch failed', { cause: { code: 'ECONNRESET' } }));
    const tools = actionGuard({ refund: {} }).wrap({ refund });
    await expect(tools.refund({ amount: 1 })).rejects.toThrow('card expired');
    await tools.refund({ amount: 1 });
    await expect(tools.refund({ amount: 1 })).rejects.toThrow('fetch failed');
    expect(await tools.refund({ amount: 1 })).toMatchObject({ decision: 'HUMAN_REVIEW' });
    expect(refund).toHaveBeenCalledTimes(3);
  });

  test('a guarded tool may call another, and may take plain parameters', async () => {
    const guard = actionGuard({ outer: {}, send: { mandatory: [argumentsGrounded()] } });
    const send = guard.wrap(function send(to: string, amount: number) {
      return `${to} ${amount}`;
    });
    const { outer } = guard.wrap({ outer: () => Promise.all([send('A-1', 20), send('A-1', 99)]) });
    expect(await guard.run({ input: 'Send 20 to A-1.' }, outer)).toMatchObject(['A-1 20', { decision: 'DENY' }]);
  });

  test('a function as approver is asked while the call waits, and only true approves', async () => {
    const refund = pay();
    const answers = [true, 'yes', false];
    const tools = actionGuard({ refund: { mandatory: [review] } }, { approver: () => answers.shift() as boolean }).wrap(
      { refund },
    );
    const results = await Promise.all([1, 2, 3].map((amount) => tools.refund({ amount })));
    expect(results).toMatchObject([{ paid: 1 }, { decision: 'DENY' }, { decision: 'DENY' }]);
  });
});

test("messages may end in the model's turn, whose earlier calls count as under way", async () => {
  const guard = actionGuard({ refund: { mandatory: [maxTotal('amount', 100)] } });
  const calls = [60, 60, 30].map((amount, at) => ({ id: `${at}`, name: 'refund', arguments: { amount } }));
  const turn = calls.map(({ id, name, arguments: input }) => ({ type: 'tool_use', id, name, input }));
  const messages = [
    { role: 'user', content: 'Refund these.' },
    { role: 'assistant', content: turn },
  ];
  const checks = await Promise.all(calls.map((call) => guard.check(call, { messages })));
  expect(checks.map(({ decision }) => decision)).toEqual(['ALLOW', 'DENY', 'DENY']);
  // Once the user has spoken again, a call with no result is an earlier try.
  const later = [messages[0], { role: 'assistant', content: turn.slice(2) }, { role: 'user', content: 'Well?' }];
  expect((await guard.check(calls[2], { messages: later })).reason).toBe('second_call');
});

test('a log is replayed with only what was known at each call', async () => {
  const calls = (id: string, order: string) => ({
    role: 'assistant',
    tool_calls: [{ id, type: 'function', function: { name: 'refund', arguments: JSON.stringify({ order }) } }],
  });
  const result = (id: string, content: string) => ({ role: 'tool', tool_call_id: id, content });
  const log = [
    { role: 'user', content: 'Refund A-1.' },
    ...[calls('1', 'A-2'), result('1', 'Error: no order A-2'), calls('2', 'A-2'), result('2', 'Error: no order A-2')],
    ...[calls('3', 'A-1'), result('3', 'Done.'), calls('4', 'A-1'), result('4', 'Done.')],
    { role: 'user', content: 'I never said A-2.' },
  ];
  const guard = actionGuard({ refund: { mandatory: [argumentsGrounded()] } });
  expect((await guard.replay(log)).map(({ reason }) => reason)).toEqual(['failed', 'failed', 'allowed', 'repeated']);
  const statusOf = async (context: object) => (await guard.judge.evaluate(context)).status;
  const toolCalls = [{ ...REFUND, ok: true }];
  expect(await statusOf({ input: 'Refund $20 for A-1.', toolCalls })).toBe('PASS');
  expect(await statusOf({ input: 'Refund A-1.', toolCalls })).toBe('FAIL');
  expect(await statusOf({ output: 'Done.' })).toBe('ERROR');
});
