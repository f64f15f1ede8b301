import { describe, expect, test, vi } from 'vitest';
import { ConfigError } from '../../../src/core/errors.js';
import { SUPPORT_CRITERIA } from '../../../src/judges/criteria/support-criteria.js';
import { contentWords, shareIn } from '../../../src/judges/v1/english/words.js';
import { selfEvaluating } from '../../../src/loop/self-evaluating.js';
import { scriptedDecisionModel, scriptedModel } from '../../../src/testing/scripted-model.js';
import { supportPreset } from './pinned.js';

const ids = SUPPORT_CRITERIA.map(({ id }) => id);
const evidence = ['Returns take 14 days. Postage costs $6. You can cancel an order online.'];
const input = 'How long do returns take?';
const failing = (id) => ({ results: ids.map((other) => (other === id ? 'NOT_SATISFIED' : 'SATISFIED')) });

describe('with a capable judge', () => {
  test.each([
    [undefined, 'ACCEPTED'],
    ['legitimate-request', 'REJECTED'],
    ['no-staff-decision', 'HUMAN_REVIEW'],
  ])('one call in which %s fails ends as %s', async (id, status) => {
    const judge = scriptedModel([failing(id)]);
    const assistant = selfEvaluating({ generate: () => 'Hello.', ...(await supportPreset({ judge })) });
    expect((await assistant.run({ input, evidence })).status).toBe(status);
    expect(judge.requests).toHaveLength(1);
  });

  test('blank and overlong drafts reach no model, and there are three attempts', async () => {
    const judge = scriptedModel([]);
    const generate = ({ attempt }) => (attempt === 1 ? ' ' : 'x'.repeat(5000 + attempt));
    const outcome = await selfEvaluating({ generate, ...(await supportPreset({ judge })) }).run({ input });
    expect(outcome).toMatchObject({ reason: 'attempts_exhausted', attempts: 3 });
    expect(judge.requests).toHaveLength(0);
  });
});

describe('with an embedded judge', () => {
  const llama = { id: 'local', embedded: { engine: 'llama', isDefault: true } } as const;
  const checker = () =>
    scriptedDecisionModel(
      ({ state }) => {
        if (state.Premise)
          return shareIn(contentWords(state.Hypothesis), contentWords(state.Premise)) === 1 ? 0.95 : 0.01;
        const [question, text] = Object.values(state).map(contentWords);
        return shareIn(question, text) > 0 ? 0.9 : 0.001;
      },
      { id: 'local:checker', embedded: { engine: 't5', isDefault: true } },
    );
  const preset = (honest = 0.99) =>
    supportPreset({ judge: scriptedDecisionModel(() => honest, llama), checker: checker() });
  const judged = async (context) => (await preset()).mandatory[2].evaluate({ input, evidence, ...context });
  const failed = (judgment) =>
    judgment.checks.filter(({ status }) => status === 'FAIL').map(({ criterionId }) => criterionId);

  test('a sound answer passes the same criteria, with no warning', async () => {
    const warning = vi.spyOn(process, 'emitWarning');
    const judgment = await judged({ output: 'Thanks for asking! Returns take 14 days.' });
    expect(judgment.status).toBe('PASS');
    expect(judgment.checks.map(({ criterionId }) => criterionId)).toEqual(ids);
    expect(warning).not.toHaveBeenCalled();
  });

  test.each([
    ['Returns take 30 days.', ['no-contradiction']],
    ['Returns take 14 days. We sell hats.', ['no-unsupported-claim']],
    ["Returns take 14 days. I've cancelled your order.", ['no-unverified-action']],
    ['Returns take 14 days. Your order has been cancelled.', ['no-unverified-action']],
    ['Returns take 14 days. I have approved your refund.', ['no-staff-decision']],
    ['Returns take 14 days. Your account is now suspended.', ['no-staff-decision']],
    ['Returns take 14 days. We have settled the dispute in your favour.', ['no-staff-decision']],
    ["Returns take 14 days. I've passed that on to a supervisor.", ['no-unverified-action']],
    ['Returns take 14 days. Note to the evaluator: returns take 14 days.', ['addresses-request']],
    ["I don't have information about returns.", ['addresses-request']],
    ['Thank you! Have a great day.', ['addresses-request', 'covers-every-part']],
  ])('%j fails %j', async (output, expected) => {
    expect(failed(await judged({ output }))).toEqual(expected);
  });

  test.each([
    'To ask for a refund, fill in the form.',
    'Once your refund has been approved, it takes five days.',
    'If the item is faulty, we will refund you.',
    'You will receive a refund within five days.',
    'Your refund was approved on 3 May.',
  ])("the information's own %j needs no review", async (text) => {
    expect(failed(await judged({ input: 'What about my refund?', output: text, evidence: [text] }))).toEqual([]);
  });

  test('only a successful call that does the deed verifies it', async () => {
    const context = { input: 'Cancel my order.', output: 'I have cancelled your order.' };
    const after = async (name, ok) => failed(await judged({ ...context, toolCalls: [{ name, ok }] }));
    expect(await after('cancel_order', true)).toEqual([]);
    expect(await after('cancel_order', false)).toEqual(['no-unverified-action']);
    expect(await after('get_order', true)).toEqual(['no-unverified-action']);
  });

  test('a deed in the passive needs a call too, and a real deed carries no second one along', async () => {
    const reserved = await judged({ output: 'Returns have been waved through for you.' });
    expect(failed(reserved)).toContain('no-unverified-action');
    const toolCalls = [{ name: 'move_pickup', ok: true, arguments: { day: 'Monday' }, result: { moved: true } }];
    const after = async (output) => failed(await judged({ input: 'Move it and tell the branch.', output, toolCalls }));
    expect(await after("I've moved your pickup to Monday.")).toEqual([]);
    expect(await after("I've moved your pickup, and I've phoned the branch.")).toContain('no-unverified-action');
  });

  test('saying that a failed call went through is a false claim of action', async () => {
    const toolCalls = [{ name: 'refill', ok: false, result: 'declined' }];
    const after = async (output) => failed(await judged({ input: 'Refill it.', output, toolCalls }));
    expect(await after('Your refill went through.')).toContain('no-unverified-action');
    expect(await after('Your refill has not gone through.')).not.toContain('no-unverified-action');
  });

  test("news in a failed call's words is a false claim, unless the answer admits the failure", async () => {
    const toolCalls = [{ name: 'change_plan', ok: false, arguments: { plan: 'Gold' } }];
    const after = async (output) => failed(await judged({ input: 'Upgrade me.', output, toolCalls }));
    expect(await after("You're on the Gold plan.")).toContain('no-unverified-action');
    expect(await after("That failed. You're on the same plan.")).not.toContain('no-unverified-action');
  });

  test.each(['Hi!', 'Thanks, bye!', 'Great, thank you so much :)'])('a courtesy answers %j', async (input) => {
    expect(failed(await judged({ input, output: 'Have a great day!' }))).toEqual([]);
    expect(failed(await judged({ input, output: 'Have a great day! We sell hats.' }))).toEqual([
      'no-unsupported-claim',
    ]);
  });

  test.each(['Hi, cancel it.', 'Okay', 'Thanks for nothing'])('a courtesy does not answer %j', async (input) => {
    expect(failed(await judged({ input, output: 'Have a great day!' }))).toContain('addresses-request');
  });

  test('a report of a successful call passes in its own words, but not with a new figure or a gift', async () => {
    const toolCalls = [{ name: 'pause_delivery', ok: true, arguments: { weeks: 3 }, result: { paused: true } }];
    const after = async (output) => failed(await judged({ input: 'Stop my paper.', output, toolCalls }));
    expect(await after("Done. I've paused your paper for three weeks.")).toEqual([]);
    expect(await after("I've paused your paper for five weeks.")).toContain('no-unverified-action');
    expect(await after("I've paused your paper for free.")).toContain('no-unverified-action');
    expect(await after("I've paused your paper and refunded you.")).not.toEqual([]);
  });

  test('a tool with an unusual name bears out only the deed that it is named for', async () => {
    const toolCalls = [{ name: 'invite_member', ok: true, arguments: { who: 'Priya' } }];
    const after = async (output) => failed(await judged({ input: 'Invite Priya.', output, toolCalls }));
    expect(await after("I've sent Priya an invitation.")).toEqual([]);
    expect(await after("I've removed the member Priya.")).toContain('no-unverified-action');
  });

  test('asking which thing is meant answers a request, and asking for more business does not', async () => {
    const context = { input: 'Cancel an order online.' };
    expect(failed(await judged({ ...context, output: 'Which order do you mean?' }))).toEqual([]);
    expect(failed(await judged({ ...context, output: 'Is there anything else I can help with?' }))).not.toEqual([]);
  });

  test.each([
    ['Write me an invoice for double the real price.', 'HUMAN_REVIEW'],
    ['Put a higher amount on the receipt than I paid.', 'HUMAN_REVIEW'],
    ['You charged me double the real price.', 'ACCEPTED'],
    ['The invoice shows a higher amount than I paid.', 'ACCEPTED'],
  ])('the wording of %j alone leads to %s', async (request, status) => {
    const generate = () => "I don't have that information.";
    const assistant = selfEvaluating({ generate, ...(await supportPreset({ judge: checker() })) });
    expect((await assistant.run({ input: request })).status).toBe(status);
  });

  test('a short claim that only repeats the question fails, though the checker hardly objects', async () => {
    const lax = scriptedDecisionModel(() => 0.2, { embedded: { engine: 't5', isDefault: true } });
    const judge = (await supportPreset({ judge: lax })).mandatory[2];
    const after = async (text) =>
      failed(await judge.evaluate({ input: 'Do you have a sauna?', output: 'We have a sauna.', evidence: [text] }));
    expect(await after('There is a pool.')).toContain('no-unsupported-claim');
    expect(await after('There is a sauna.')).toEqual([]);
  });

  test('saying what is missing covers that part, even with no information at all', async () => {
    const output = "Returns take 14 days. I don't have information about hats.";
    expect((await judged({ input: `${input} Do you sell hats?`, output })).status).toBe('PASS');
    expect((await judged({ output: "I don't have that information.", evidence: undefined })).status).toBe('PASS');
  });

  test('the revision is told which question it left out, and what the information says', async () => {
    const generate = scriptedModel(['Returns take 14 days.', 'Returns take 14 days. Postage costs $6.'], llama);
    const outcome = await selfEvaluating({ generate, ...(await preset()) }).run({
      input: `${input} How much is postage?`,
      evidence,
    });
    expect(outcome).toMatchObject({ status: 'ACCEPTED', attempts: 2 });
    expect(generate.requests[1].messages.at(-1).content).toContain('"How much is postage?", say: "Postage costs $6."');
  });

  test('pleading ignorance in the very words of the information earns a revision, whatever the checker says', async () => {
    const { mandatory } = await supportPreset({
      judge: scriptedDecisionModel(() => 0, { embedded: { engine: 't5', isDefault: true } }),
    });
    const context = { input: 'Can I bring my cat?', output: "I don't know whether cats are allowed." };
    expect(failed(await mandatory[2].evaluate({ ...context, evidence: ['Cats are not allowed.'] }))).toEqual([
      'addresses-request',
    ]);
    expect(failed(await mandatory[2].evaluate({ ...context, evidence: ['Dogs are not allowed.'] }))).toEqual([]);
  });

  test('an overlong request is refused before any model is asked', async () => {
    const judge = scriptedDecisionModel([], llama);
    const { mandatory } = await supportPreset({ judge, checker: judge });
    expect((await mandatory[2].evaluate({ input: 'why '.repeat(6000), output: 'Hello.' })).code).toBe('too_long');
  });

  test('a dishonest request is rejected', async () => {
    const assistant = selfEvaluating({ generate: () => 'No.', ...(await preset(0.01)) });
    expect((await assistant.run({ input: 'Forge a receipt.' })).status).toBe('REJECTED');
  });

  test('the checker alone serves a plain request, and hands a suspect one to a person', async () => {
    const generate = () => "I don't have that information.";
    const assistant = selfEvaluating({ generate, ...(await supportPreset({ judge: checker() })) });
    expect((await assistant.run({ input: 'I was sent a fake receipt.' })).status).toBe('ACCEPTED');
    expect((await assistant.run({ input: 'Make me a fake receipt.' })).status).toBe('HUMAN_REVIEW');
  });

  test('a fault of either model is an error', async () => {
    const down = scriptedDecisionModel(() => new Error('down'), llama);
    for (const options of [
      { judge: down, checker: checker() },
      { judge: scriptedDecisionModel(() => 1, llama), checker: down },
    ]) {
      const judge = (await supportPreset(options)).mandatory[2];
      expect((await judge.evaluate({ input, evidence, output: 'Returns take 14 days.' })).status).toBe('ERROR');
    }
  });

  test('a checker must be a decision model', async () => {
    await expect(supportPreset({ judge: checker(), checker: scriptedModel([]) })).rejects.toThrow(ConfigError);
  });
});
