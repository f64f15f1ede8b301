import { grounded, loadModel, modelJudge, relevant } from 'veridict';
import { assertThat } from 'veridict/testing';
import 'veridict/vitest';
import { describe, expect, test } from 'vitest';
import { answer, retrieve } from './help-desk.mjs';

const recordings = { folder: new URL('recordings', import.meta.url), mode: 'replay' };
const writer = await loadModel('local', { recordings });
const checker = await loadModel('local:checker', { recordings });
const byCriteria = modelJudge(checker);

const RETURNS = 'How long after delivery can shoes be returned?';
const QUESTIONS = [RETURNS, 'How long does standard shipping take?', 'Does the warranty cover laces?'];

describe('the help desk', () => {
  test.each(QUESTIONS)('answers from its sources: %s', async (input) => {
    const { text, sources } = await answer(writer, input);
    await expect(text).toPassJudge(grounded(checker), { input, evidence: sources });
    await expect(text).toPassJudge(relevant(checker), { input });
  });

  test('names the time limit for returns', async () => {
    const { text } = await answer(writer, RETURNS);
    await assertThat(byCriteria, text).given(RETURNS).satisfies('The response says 14 days.');
  });
});

// A judge that passed everything would pass the tests above. These answers are wrong on purpose.
describe('the judges', () => {
  const context = { input: RETURNS, evidence: retrieve(RETURNS) };

  test('catch a changed figure', async () => {
    await expect('Unworn shoes can be returned within 30 days of delivery.').not.toPassJudge(
      grounded(checker),
      context,
    );
  });

  test('name the sentence that was made up', async () => {
    const text = 'Unworn shoes can be returned within 14 days. A courier collects them from your home.';
    await expect(assertThat(grounded(checker), text).basedOn(context.evidence).passes()).rejects.toThrow(
      /failed: .*A courier collects/,
    );
  });

  test('catch a missing time limit', async () => {
    await expect('Please write to our staff.').not.toSatisfyCriteria(byCriteria, 'The response says 14 days.', {
      input: RETURNS,
    });
  });

  test('catch an answer to another question about time', async () => {
    await expect('Boots have a warranty of 2 years.').not.toPassJudge(relevant(checker), context);
  });
});
