import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterEach, describe, expect, test, vi } from 'vitest';
import {
  actionGuard,
  argumentsMatch,
  contains,
  defineJudge,
  folderApprover,
  type GenerationRequest,
  type LoopOptions,
  nonEmpty,
  notContains,
  type Requirement,
  selfEvaluating,
  toolCalled,
} from '../../src/index.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const small = argumentsMatch({ properties: { amount: { maximum: 100 } } });
const REQUEST = { input: 'Refund me.' };

/** An agent that makes the refunds which `amounts` gives for each attempt. */
function shop(
  mandatory: Requirement[],
  amounts: (request: GenerationRequest) => number[],
  options: Partial<LoopOptions> = {},
) {
  const paid: number[] = [];
  const told: unknown[] = [];
  const refund = async ({ amount }: { amount: number }) => ({ receipt: paid.push(amount) });
  const tools = actionGuard({ refund: { mandatory } }).wrap({ refund });
  const assistant = selfEvaluating({
    async generate(request) {
      for (const amount of amounts(request)) told.push(await tools.refund({ amount }));
      return `Draft ${request.attempt}.`;
    },
    mandatory: [nonEmpty()],
    ...options,
  });
  return { assistant, paid, told };
}

describe('once only', () => {
  test('a revision gets the earlier result, and the judges see one call', async () => {
    const once = defineJudge('once', ({ toolCalls }) => toolCalls?.length === 1);
    const { assistant, paid, told } = shop([small], () => [20], {
      mandatory: [contains('3'), toolCalled('refund'), once],
    });
    expect(await assistant.run(REQUEST)).toMatchObject({ status: 'ACCEPTED', attempts: 3 });
    expect([paid, told]).toEqual([[20], Array(3).fill({ receipt: 1 })]);
  });

  test('another second call in a revision goes to a person', async () => {
    const { assistant, paid } = shop([small], ({ attempt }) => [20 + attempt], { mandatory: [contains('2')] });
    expect(await assistant.run(REQUEST)).toMatchObject({
      status: 'HUMAN_REVIEW',
      pending: [{ arguments: { amount: 22 } }],
    });
    expect(paid).toEqual([21]);
  });

  test('a revision may mend a call that was denied', async () => {
    const { assistant, paid } = shop([small], ({ attempt }) => [attempt === 1 ? 500 : 50], {
      mandatory: [toolCalled('refund')],
    });
    expect([(await assistant.run(REQUEST)).status, paid]).toEqual(['ACCEPTED', [50]]);
  });

  test('a revision after an unguarded call warns once, and names the guard', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const toolCalls = [{ name: 'refund', ok: true }];
    const assistant = selfEvaluating({
      generate: ({ attempt }) => ({ output: `${attempt}`, toolCalls }),
      mandatory: [contains('3')],
    });
    await selfEvaluating({ generate: () => ({ output: 'Done.', toolCalls }), mandatory: [nonEmpty()] }).run(REQUEST);
    await shop([small], () => [20], { mandatory: [contains('2')] }).assistant.run(REQUEST);
    expect(warn).not.toHaveBeenCalled();
    await Promise.all([assistant.run(REQUEST), assistant.run(REQUEST)]);
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/"refund".*actionGuard/), 'VeridictWarning']]);
  });

  test('an agent that outlives its run can call nothing', async () => {
    const refund = vi.fn();
    const tools = actionGuard({ refund: {} }).wrap({ refund });
    let late: Promise<unknown> | undefined;
    const generate = () => {
      late = new Promise((resolve) => setTimeout(resolve, 10)).then(() => tools.refund());
      return 'Done.';
    };
    await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(REQUEST);
    expect([await late, refund.mock.calls]).toMatchObject([{ decision: 'DENY' }, []]);
  });
});

describe('how a call ends the run', () => {
  const broken = defineJudge(
    'broken',
    ({ action }) => JSON.stringify(action).includes('20') || Promise.reject(new Error('No database.')),
  );
  test.each<[Requirement, Partial<LoopOptions>, object]>([
    [{ judge: small, onFail: 'reject' }, {}, { status: 'REJECTED', reason: 'rejected' }],
    [
      { judge: small, onFail: 'review' },
      {},
      { status: 'HUMAN_REVIEW', pending: [{ name: 'refund', arguments: { amount: 5000 } }] },
    ],
    [broken, {}, { status: 'FAILED', reason: 'judge_error', message: expect.stringContaining('No database.') }],
    [broken, { onJudgeError: 'review' }, { status: 'HUMAN_REVIEW', reason: 'judge_error' }],
  ])('case %#: no later write runs, and no draft is served', async (rule, options, expected) => {
    for (const more of [{}, { onText: () => {} }]) {
      const { assistant, paid } = shop([rule], () => [5000, 20], options);
      expect(await assistant.run(REQUEST, more)).toMatchObject({ ...expected, response: null, attempts: 1 });
      expect(paid).toEqual([]);
    }
  });

  test("the loop's guard judges a call that was not wrapped, afterwards", async () => {
    const actions = actionGuard({ refund: { mandatory: [small] } });
    const run = (amount: number) => {
      const generate = () => ({ output: 'Done.', toolCalls: [{ name: 'refund', arguments: { amount }, ok: true }] });
      return selfEvaluating({ generate, actions, mandatory: [nonEmpty()] }).run(REQUEST);
    };
    expect([await run(20), await run(500)]).toMatchObject([
      { status: 'ACCEPTED' },
      { status: 'REJECTED', code: 'unguarded_call' },
    ]);
  });
});

describe('approval', () => {
  async function held(amounts = [20, 500], rules: Requirement[] = []) {
    const folder = scratchFolder();
    const approver = folderApprover(folder, { expiresIn: '1h' });
    const made = shop([{ judge: small, onFail: 'review' }, ...rules], () => amounts, { approver });
    const outcome = await made.assistant.run(REQUEST);
    const checkpoint = JSON.parse(JSON.stringify(outcome.checkpoint));
    return { ...made, folder, approver, outcome, checkpoint, id: outcome.pending?.[0]?.id as string };
  }

  test('a held call is stored with its reason, waits, and runs once when approved', async () => {
    const { assistant, approver, outcome, checkpoint, id, paid } = await held();
    expect(await approver.pending()).toMatchObject([
      {
        id,
        name: 'refund',
        arguments: { amount: 500 },
        feedback: expect.stringContaining('100'),
        context: REQUEST,
        runId: outcome.id,
      },
    ]);
    expect(JSON.stringify([outcome, { ...outcome }])).not.toMatch(/checkpoint|receipt/);
    expect(await assistant.resume(checkpoint)).toMatchObject({ status: 'HUMAN_REVIEW', pending: [{ id }] });
    await approver.approve(id);
    const outcomes = await Promise.all([assistant.resume(checkpoint), assistant.resume(checkpoint)]);
    expect(outcomes.map(({ status, code }) => code ?? status).sort()).toEqual(['ACCEPTED', 'approval_spent']);
    expect([paid, await approver.pending()]).toEqual([[20, 500], []]);
  });

  test('a refusal reaches the agent with its note, and is final', async () => {
    const { assistant, approver, checkpoint, id, paid, told } = await held([500, 500]);
    await approver.deny(id, 'Offer a voucher.');
    await expect(approver.approve(id)).rejects.toThrow(/already been decided/);
    await assistant.resume(checkpoint);
    expect(told.slice(2)).toEqual(
      Array(2).fill(expect.objectContaining({ error: expect.stringContaining('Offer a voucher.') })),
    );
    expect(paid).toEqual([]);
  });

  test('an approval holds for those very arguments, and lifts no denial', async () => {
    const amounts = [500];
    let isOpen = true;
    const { assistant, approver, checkpoint, id, paid } = await held(amounts, [defineJudge('open', () => isOpen)]);
    await approver.approve(id);
    amounts[0] = 501;
    expect((await assistant.resume(checkpoint)).pending).toMatchObject([{ arguments: { amount: 501 } }]);
    expect((await approver.spend(id, { name: 'refund', arguments: { amount: 501 } }, {})).state).toBe('rejected');
    [amounts[0], isOpen] = [500, false];
    await assistant.resume(checkpoint);
    expect(paid).toEqual([]);
  });

  test('an approval expires', async () => {
    const { assistant, approver, checkpoint, id, paid, told } = await held([500]);
    await approver.approve(id);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_001 });
    await assistant.resume(checkpoint);
    expect([paid, told.at(-1)]).toMatchObject([[], { decision: 'DENY', error: expect.stringContaining('run out') }]);
    await expect(approver.approve(id)).rejects.toThrow(/expired/);
    await expect(approver.approve('../../other')).rejects.toThrow(/No call/);
  });

  test('an approver that is down fails the run, and nothing runs', async () => {
    const down = () => Promise.reject(new Error('No route.'));
    const { assistant, paid } = shop([{ judge: small, onFail: 'review' }], () => [500], {
      approver: { hold: down, spend: down },
    });
    expect([await assistant.run(REQUEST), paid]).toMatchObject([{ status: 'FAILED', reason: 'judge_error' }, []]);
    await expect(assistant.resume(undefined as never)).rejects.toThrow(/checkpoint/);
  });

  test('of several processes that resume one run, one pays', async () => {
    const { approver, folder, checkpoint, id } = await held([500]);
    await approver.approve(id);
    const script = `import { actionGuard, folderApprover, nonEmpty, selfEvaluating } from 'veridict';
      const [folder, checkpoint] = process.argv.slice(1);
      const { refund } = actionGuard({ refund: {} }, { approver: folderApprover(folder) }).wrap({ refund: () => console.log('paid') });
      const generate = async ({ resumed }) => (await refund(resumed[0].arguments), 'Done.');
      console.log((await selfEvaluating({ generate, mandatory: [nonEmpty()] }).resume(JSON.parse(checkpoint))).status);`;
    const resume = () =>
      promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, folder, JSON.stringify(checkpoint)]);
    const printed = await Promise.all([resume(), resume(), resume()]);
    expect(printed.map(({ stdout }) => stdout).sort()).toEqual(['FAILED\n', 'FAILED\n', 'paid\nACCEPTED\n']);
  });
});

describe('request judges', () => {
  const gives = (status: 'ABSTAIN' | 'ERROR') => defineJudge('screen', () => ({ status }));
  test.each<[Requirement, string, string]>([
    [notContains('forge'), 'REJECTED', 'rejected'],
    [{ judge: notContains('forge'), onFail: 'review' }, 'HUMAN_REVIEW', 'review_required'],
    [gives('ABSTAIN'), 'HUMAN_REVIEW', 'judge_unsure'],
    [gives('ERROR'), 'FAILED', 'judge_error'],
  ])('case %#: a request that does not pass costs no draft and no retrieval', async (judge, status, reason) => {
    const [generate, retrieve] = [vi.fn(() => 'Sure.'), vi.fn(() => [])];
    const assistant = selfEvaluating({ generate, retrieve, request: [judge], mandatory: [nonEmpty()] });
    for (const request of [{ input: 'Please forge it.' }, { messages: [{ role: 'user', content: 'Now forge it.' }] }]) {
      const outcome = await assistant.run(request);
      expect(outcome).toMatchObject({ status, reason, attempts: 0, history: [] });
      expect(outcome.requestJudgments).toHaveLength(1);
      expect(JSON.stringify(outcome)).not.toContain('reasoning');
    }
    expect([generate.mock.calls, retrieve.mock.calls]).toEqual([[], []]);
  });

  test('are asked once, however many attempts follow', async () => {
    const screen = vi.fn(() => true);
    const options = { request: [defineJudge('screen', screen)], mandatory: [contains('3')] };
    const outcome = await selfEvaluating({ generate: ({ attempt }) => `${attempt}`, ...options }).run(REQUEST);
    expect([outcome.status, screen.mock.calls.length]).toEqual(['ACCEPTED', 1]);
  });
});
