import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import {
  contains,
  defineJudge,
  type GenerationRequest,
  type Judge,
  type LoopEvent,
  modelJudge,
  nonEmpty,
  notContains,
  onlyTools,
  selfEvaluating,
  toolCalled,
} from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';
import { scratchFolder } from '../support/scratch.js';

const request = { input: 'Where is my refund?' };
const numbered = ({ attempt }: GenerationRequest) => `draft ${attempt}`;
const never = () => new Promise<never>(() => {});
const refund = { name: 'refund', arguments: { order: 7 }, ok: true };
const refuses = defineJudge('refuses', () => false);

describe('preferred judges', () => {
  test('a miss earns another attempt', async () => {
    const outcome = await selfEvaluating({
      generate: numbered,
      mandatory: [nonEmpty()],
      preferred: [contains('2')],
    }).run(request);
    expect(outcome).toMatchObject({ response: 'draft 2', attempts: 2 });
    expect(outcome.history[0]).toMatchObject({
      evaluation: { passed: true, issues: [] },
      preferredIssues: [expect.any(String)],
    });
  });

  test('the draft with the most passes is returned', async () => {
    const preferred = [contains('2'), refuses];
    const outcome = await selfEvaluating({ generate: numbered, mandatory: [nonEmpty()], preferred }).run(request);
    expect(outcome).toMatchObject({ response: 'draft 2', attempts: 3 });
  });

  test.each([
    ['fail', () => 'forbidden'],
    ['throw', () => Promise.reject(new Error('down'))],
    ['hang', never],
  ])('a verified draft is returned though later attempts %s', async (_what, later) => {
    const outcome = await selfEvaluating({
      generate: ({ attempt }) => (attempt === 1 ? 'fine' : later()),
      mandatory: [{ judge: notContains('forbidden'), onFail: 'reject' }],
      preferred: [refuses],
      timeout: '1s',
    }).run(request);
    expect(outcome).toMatchObject({ status: 'ACCEPTED', reason: 'accepted', response: 'fine', attempts: 2 });
  });

  test('an error neither blocks nor earns an attempt', async () => {
    const broken = defineJudge('broken', () => Promise.reject(new Error('down')));
    const outcome = await selfEvaluating({ generate: numbered, mandatory: [nonEmpty()], preferred: [broken] }).run(
      request,
    );
    expect(outcome).toMatchObject({ response: 'draft 1', attempts: 1, history: [{ score: null }] });
  });

  test('a miss earns no attempt once a tool was called, or with a workspace', async () => {
    const options = { mandatory: [nonEmpty()], preferred: [refuses] };
    const withTool = selfEvaluating({ ...options, generate: () => ({ output: 'Done.', toolCalls: [refund] }) });
    expect(await withTool.run(request)).toMatchObject({ status: 'ACCEPTED', attempts: 1 });
    const inWorkspace = selfEvaluating({ ...options, generate: numbered });
    expect(await inWorkspace.run({ workspace: scratchFolder() })).toMatchObject({ status: 'ACCEPTED', attempts: 1 });
  });

  test('an earlier draft is void once a later attempt has called a tool', async () => {
    const outcome = await selfEvaluating({
      generate: ({ attempt }) => (attempt === 1 ? 'Nothing was refunded.' : { output: '', toolCalls: [refund] }),
      mandatory: [nonEmpty()],
      preferred: [refuses],
      maxAttempts: 2,
    }).run(request);
    expect(outcome).toMatchObject({ status: 'FAILED', response: null });
  });
});

describe('what attempts share', () => {
  test('tool calls and evidence add up, and a revision is shown the calls', async () => {
    const generate = vi.fn(({ attempt }: GenerationRequest) =>
      attempt === 1 ? { output: '', toolCalls: [refund], evidence: ['found', 'given'] } : 'Refunded.',
    );
    const sees = defineJudge('sees', ({ evidence }) => evidence?.join() === 'given,retrieved,found');
    const retrieve = vi.fn(() => ['retrieved']);
    const assistant = selfEvaluating({ generate, retrieve, mandatory: [nonEmpty(), toolCalled('refund'), sees] });
    expect(await assistant.run({ ...request, evidence: ['given'] })).toMatchObject({ response: 'Refunded.' });
    expect(generate.mock.calls[1]?.[0].priorToolCalls).toEqual([refund]);
    expect(retrieve).toHaveBeenCalledExactlyOnceWith(expect.objectContaining(request));
  });

  test.each([() => Promise.reject(new Error('index down')), () => undefined, () => 'text'])(
    'a faulty retrieve ends the run before any draft: %#',
    async (retrieve) => {
      const outcome = await selfEvaluating({
        generate: numbered,
        retrieve: retrieve as never,
        mandatory: [nonEmpty()],
      }).run(request);
      expect(outcome).toMatchObject({
        reason: 'generator_error',
        attempts: 0,
        message: expect.stringContaining('retrieve'),
      });
    },
  );

  test('a failed draft that comes back is not given a second chance', async () => {
    let calls = 0;
    const relents = defineJudge('relents', () => ++calls > 2);
    const generate = ({ attempt }: GenerationRequest) => (attempt === 2 ? 'other' : 'same');
    const outcome = await selfEvaluating({ generate, mandatory: [relents], maxAttempts: 5 }).run(request);
    expect(outcome).toMatchObject({ status: 'FAILED', reason: 'no_progress', attempts: 3 });
    expect(calls).toBe(2);
  });

  test('calls that a generator could not report are not taken for none', async () => {
    const assistant = selfEvaluating({
      generate: () => ({ output: 'Done.', toolCalls: null }),
      mandatory: [onlyTools([])],
    });
    expect(await assistant.run(request)).toMatchObject({ reason: 'judge_error', code: 'missing_context' });
  });

  test('a revision is told why the run before it stopped short', async () => {
    const generate = vi.fn(
      (_: GenerationRequest) => ({ output: '', execution: { status: 'FAILED', problem: 'Out of steps.' } }) as const,
    );
    await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(request);
    expect(generate.mock.calls[1]?.[0].feedback).toContain('Out of steps.');
  });

  test('the same text with a new tool call is progress', async () => {
    const generate = ({ attempt }: GenerationRequest) => ({
      output: 'Done.',
      toolCalls: attempt === 2 ? [refund] : [],
    });
    expect(await selfEvaluating({ generate, mandatory: [toolCalled('refund')] }).run(request)).toMatchObject({
      status: 'ACCEPTED',
    });
  });

  test("a changed workspace is progress, but a judge's own files and a file saved unchanged are not", async () => {
    const workspace = scratchFolder();
    let builds = 0;
    const build = defineJudge('build', () => Boolean(writeFileSync(join(workspace, 'build.log'), `${++builds}`)));
    const generate = ({ attempt }: GenerationRequest) => {
      writeFileSync(join(workspace, 'code.txt'), attempt === 1 ? 'a' : 'b');
      return 'Done.';
    };
    const outcome = await selfEvaluating({ generate, mandatory: [build], maxAttempts: 5 }).run({ workspace });
    expect(outcome).toMatchObject({ reason: 'no_progress', attempts: 3 });
    expect(builds).toBe(2);
  });
});

describe('limits', () => {
  test.each([
    ['generator', { generate: never, mandatory: [nonEmpty()] }],
    ['judge', { generate: numbered, mandatory: [{ name: 'deaf', evaluate: never }] }],
  ])('the deadline ends a run whose %s ignores it', async (_who, options) => {
    const outcome = await selfEvaluating({ ...options, timeout: 20 }).run(request);
    expect(outcome).toMatchObject({ status: 'FAILED', reason: 'timeout', code: 'timeout', response: null });
  });

  test('cancelling reaches the generator', async () => {
    const controller = new AbortController();
    let seen: AbortSignal | undefined;
    const generate = ({ signal }: GenerationRequest) => {
      seen = signal;
      controller.abort();
      return never();
    };
    const outcome = await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(request, {
      signal: controller.signal,
    });
    expect(outcome.reason).toBe('cancelled');
    expect(seen?.aborted).toBe(true);
  });

  test('a run that is cancelled beforehand generates nothing', async () => {
    const outcome = await selfEvaluating({ generate: numbered, mandatory: [nonEmpty()] }).run(request, {
      signal: AbortSignal.abort(),
    });
    expect(outcome).toMatchObject({ reason: 'cancelled', attempts: 0 });
  });

  test.each([
    [100, 1, 0],
    [150, 1, 1],
    [250, 2, 1],
  ])(
    'a budget of %i tokens pays for %i drafts and %i judgments of 100 each',
    async (tokenBudget, drafts, judgments) => {
      const usage = { inputTokens: 90, outputTokens: 10 };
      const generate = scriptedModel(['one', 'two'], { usage });
      const judge = scriptedModel([{ results: 'NOT_SATISFIED' }], { usage });
      const mandatory = [nonEmpty(), modelJudge(judge, { criteria: ['Is right.'] })];
      const outcome = await selfEvaluating({ generate, mandatory, tokenBudget }).run(request);
      expect(outcome).toMatchObject({ status: 'FAILED', reason: 'budget_exhausted', response: null });
      expect([generate.requests.length, judge.requests.length]).toEqual([drafts, judgments]);
    },
  );

  test.each([undefined, 42, { text: 'x' }, { output: 'x', toolCalls: [{ name: 'refund' }] }])(
    'a generator that returns %j is an error',
    async (returned) => {
      const outcome = await selfEvaluating({ generate: () => returned as never, mandatory: [nonEmpty()] }).run(request);
      expect(outcome).toMatchObject({ reason: 'generator_error', attempts: 1 });
    },
  );

  test.each(['FAILED', 'TIMEOUT', 'CANCELLED', 'REFUSED'] as const)(
    'a run that ended as %s cannot pass',
    async (status) => {
      const generate = (given: GenerationRequest) => ({ output: numbered(given), execution: { status } });
      expect(await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(request)).toMatchObject({
        status: 'FAILED',
      });
    },
  );
});

describe('what callers see', () => {
  test('an event tells of each step, and a listener that throws changes nothing', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const events: LoopEvent[] = [];
    const assistant = selfEvaluating({
      generate: numbered,
      mandatory: [contains('2')],
      onEvent: () => Promise.reject(new Error('oops')),
    });
    const outcome = await assistant.run(request, { onEvent: (event) => events.push(event) });
    const attempt = ['attempt', 'draft', 'judgment', 'evaluation'];
    expect(events.map(({ type }) => type)).toEqual([...attempt, ...attempt, 'outcome']);
    expect(new Set(events.map(({ runId }) => runId))).toEqual(new Set([outcome.id]));
    expect(outcome.response).toBe('draft 2');
    await vi.waitFor(() => expect(warn).toHaveBeenCalledTimes(9));
    warn.mockRestore();
  });

  const draft = 'Good news: I have sent 900 dollars to your account today. Use code ZEBRA.';
  const quoting = (reasoning: string, status: 'FAIL' | 'ERROR' = 'FAIL'): Judge =>
    defineJudge('quotes', () => ({ status, reasoning }));
  test.each([
    quoting(`The draft was ${draft}`),
    quoting('It claims that i have sent 900 dollars to them.'),
    quoting('Remove "ZEBRA" and “900 dollars”.'),
    quoting(`Unreadable reply: ${draft}`, 'ERROR'),
  ])('JSON holds no refused draft, not even as a judge quoted it: %#', async (judge) => {
    const outcome = await selfEvaluating({ generate: () => draft, mandatory: [judge], maxAttempts: 1 }).run(request);
    expect(outcome.history[0]?.draft).toBe(draft);
    for (const sent of [outcome, { ...outcome }, outcome.history]) {
      const { id: _id, ...rest } = JSON.parse(JSON.stringify(sent));
      expect(JSON.stringify(rest)).not.toMatch(/900 dollars|ZEBRA/);
    }
  });
});

describe('a misnamed field is not passed over', () => {
  const assistant = selfEvaluating({ generate: () => 'Hello.', mandatory: [nonEmpty()] });

  test('in the request', async () => {
    const misnamed = { ...request, context: ['Returns take 14 days.'] };
    await expect(assistant.run(misnamed)).rejects.toThrow('A request has no field "context"');
  });

  test("in the run's options", async () => {
    const misnamed = { id: 'a', abortSignal: AbortSignal.abort() };
    await expect(assistant.run(request, misnamed)).rejects.toThrow('run() has no option "abortSignal"');
  });

  test("in the generator's reply", async () => {
    const generate = () => ({ output: 'Done.', tool_calls: [{ name: 'delete_account', ok: true }] });
    const outcome = await selfEvaluating({ generate, mandatory: [onlyTools(['search'])] }).run(request);
    expect(outcome).toMatchObject({ reason: 'generator_error', message: expect.stringContaining('return toolCalls') });
  });
});
