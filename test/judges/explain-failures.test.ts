import { afterEach, describe, expect, it, vi } from 'vitest';
import { withDeadline } from '../../src/core/deadline.js';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const criteria = ['Is polite.', 'Names the limit.', 'Is brief.', 'Grants no refund.'];
const context = { evidence: ['Returns take 14 days.'], output: 'Here is your refund.' };
const usage = { inputTokens: 9, outputTokens: 4 };
const never = () => new Promise<never>(() => {});

/** Passes the first criterion, abstains on the third, and fails the others. */
function judgeOf(replies, options = {}, probabilities = [0.9, 0.1, 0.4, 0.2]) {
  const writer = scriptedModel(replies, { usage });
  const model = { ...writer, ...scriptedDecisionModel(() => probabilities, { usage }) };
  return { writer, judge: modelJudge(model, { criteria, failBelow: 0.3, explain: true, ...options }) };
}
const verdicts = ({ status, score, checks }) => [status, score, checks.map((check) => [check.status, check.score])];
const unexplained = await judgeOf([], { explain: false }).judge.evaluate(context);

afterEach(() => vi.useRealTimers());

describe('modelJudge with explain', () => {
  it('adds one sentence to each failed check alone, and counts its tokens', async () => {
    const { judge, writer } = judgeOf(['It names no limit. Also, hello.', 'It is fine, and satisfies the criterion.']);
    const judgment = await judge.evaluate(context);
    expect(verdicts(judgment)).toEqual(verdicts(unexplained));
    expect(judgment.checks.map(({ reasoning }) => reasoning)).toEqual([
      unexplained.checks[0].reasoning,
      `It names no limit. ${unexplained.checks[1].reasoning}`,
      unexplained.checks[2].reasoning,
      `It is fine, and satisfies the criterion. ${unexplained.checks[3].reasoning}`,
    ]);
    expect(judgment.reasoning).toContain('It names no limit.');
    expect(judgment.usage).toEqual({ inputTokens: 27, outputTokens: 12 });
    expect(writer.requests.map(({ messages }) => messages[0].content)).toEqual([
      expect.stringContaining(criteria[1]),
      expect.stringContaining(criteria[3]),
    ]);
  });

  it.each([
    ['by default', { explain: undefined }, undefined],
    ['when nothing failed', {}, [0.9, 0.9, 0.4, 0.9]],
    ['when the decision erred', {}, [7, 0.1, 0.1, 0.1]],
  ])('writes nothing %s', async (_, options, probabilities) => {
    const { judge, writer } = judgeOf(() => 'Because.', options, probabilities);
    await judge.evaluate(context);
    expect(writer.requests).toEqual([]);
  });

  it.each([
    ['an error', new Error('down')],
    ['nothing', ' '],
    ['a refusal', { text: 'I will not say.', finish: 'refusal' }],
    ['half a sentence', { text: 'It does name the', finish: 'length' }],
    ['no text at all', { text: undefined }],
  ])('leaves the checks as they were after %s', async (_, reply) => {
    const judgment = await judgeOf(() => reply).judge.evaluate(context);
    expect(verdicts(judgment)).toEqual(verdicts(unexplained));
    expect(judgment.reasoning).toBe(unexplained.reasoning);
  });

  it.each([
    ['its own time-out', (replies) => judgeOf(replies, { timeout: '5s' }).judge.evaluate(context)],
    [
      'a deadline around it',
      (replies) =>
        withDeadline((signal) => judgeOf(replies).judge.evaluate(context, { signal }), {
          what: 'The run',
          timeoutMs: 5000,
        }),
    ],
  ])('keeps the verdict, and the sentences so far, at %s', async (_, evaluate) => {
    vi.useFakeTimers();
    const pending = evaluate((_request, { index }) => (index === 0 ? 'It names no limit.' : never()));
    await vi.advanceTimersByTimeAsync(5000);
    const judgment = await pending;
    expect(verdicts(judgment)).toEqual(verdicts(unexplained));
    expect(judgment.reasoning).toContain('It names no limit.');
    expect(judgment.usage).toEqual({ inputTokens: 18, outputTokens: 8 });
  });

  it('keeps the fingerprint, since it decides no verdict', () => {
    expect(judgeOf([]).judge.fingerprint).toBe(judgeOf([], { explain: false }).judge.fingerprint);
  });

  it('asks a chat judge nothing more, since it gives its reasons already', async () => {
    const model = scriptedModel([{ results: 'NOT_SATISFIED' }]);
    expect((await modelJudge(model, { criteria, explain: true }).evaluate(context)).status).toBe('FAIL');
    expect(model.requests).toHaveLength(1);
  });

  it('refuses a model that cannot write, and a value that is no boolean', () => {
    expect(() => modelJudge(scriptedDecisionModel([]), { explain: true })).toThrow(/writes no text: leave out explain/);
    expect(() => judgeOf([], { explain: 'yes' })).toThrow(/explain of modelJudge/);
  });
});
