import { expect, test } from 'vitest';
import { scriptedDecisionModel, scriptedModel } from '../../../src/testing/scripted-model.js';
import { contextRelevant, relevant } from './pinned.js';

const input = 'Do you sell hats, and is there parking?';
const statuses = (judgment) => judgment.checks.map(({ status }) => status);
const bySubject = () =>
  scriptedDecisionModel(({ state }) => (state.text.includes(/(\w+)\?$/.exec(state.question)[1]) ? 0.9 : 0.1));

test.each([
  ['We sell hats. There is no parking.', ['PASS', 'PASS']],
  ['We sell hats.', ['PASS', 'FAIL']],
  ["We sell hats. I don't have information about parking.", ['PASS', 'PASS']],
  ["I don't have information about parking.", ['FAIL', 'PASS']],
  ["I'm sorry, I don't know.", ['PASS', 'PASS']],
  ['Thanks for asking about hats and parking!', ['FAIL', 'FAIL']],
  ['', ['FAIL', 'FAIL']],
])('%j addresses the two questions as %j', async (output, expected) => {
  expect(statuses(await relevant(bySubject()).evaluate({ input, output }))).toEqual(expected);
});

test('a chat model judges all questions in one call, and a failure names its question', async () => {
  const model = scriptedModel([{ results: ['SATISFIED', 'NOT_SATISFIED'] }]);
  const judgment = await relevant(model).evaluate({ input, output: 'We sell hats.' });
  expect(judgment.status).toBe('FAIL');
  expect(judgment.reasoning).toContain('Is there parking?');
});

test.each([relevant, contextRelevant])('doubt, a bad reply and a blank request never pass (%#)', async (judge) => {
  const context = { input, output: 'Hats.', evidence: ['Hats.'] };
  expect((await judge(scriptedModel([{ results: 'NOT_SURE' }])).evaluate(context)).status).toBe('ABSTAIN');
  expect((await judge(scriptedModel(() => '{}')).evaluate(context)).status).toBe('ERROR');
  expect((await judge(bySubject()).evaluate({ ...context, input: ' ' })).status).toBe('ERROR');
});

test('contextRelevant cites the evidence for each question', async () => {
  const judgment = await contextRelevant(bySubject()).evaluate({
    input,
    evidence: [{ id: 'a', text: 'We stock hats.' }],
  });
  expect(statuses(judgment)).toEqual(['PASS', 'FAIL']);
  expect(judgment.checks[0].passage).toEqual({ id: 'a', text: 'We stock hats.' });
});

test('contextRelevant takes each answer from whichever chunk has it', async () => {
  const model = scriptedModel([
    { results: ['SATISFIED', 'NOT_SATISFIED'] },
    { results: ['NOT_SATISFIED', 'SATISFIED'] },
  ]);
  const evidence = ['hats '.repeat(4000), 'parking '.repeat(2500)];
  expect((await contextRelevant(model).evaluate({ input, evidence })).status).toBe('PASS');
});

test.each([scriptedModel([]), scriptedDecisionModel([])])('empty evidence is not relevant (%#)', async (model) => {
  expect((await contextRelevant(model).evaluate({ input, evidence: [] })).status).toBe('FAIL');
});

test.each([
  ['I lost my card. What should I do?', 'I lost my card. What should I do?'],
  ['I chose the wrong one. Can I cancel?', 'Can I cancel?'],
])('a small model reads %j with or without its story', async (request, understood) => {
  const embedded = { engine: 't5', isDefault: true } as const;
  const model = scriptedDecisionModel(({ state }) => (Object.values(state)[0] === understood ? 0.9 : 0.001), {
    embedded,
  });
  expect((await relevant(model).evaluate({ input: request, output: 'Use the app.' })).status).toBe('PASS');
});

test("a small model's doubt about an answer is settled by the passage that answers the question", async () => {
  const model = scriptedDecisionModel(({ state }) => (/^Returns/.test(Object.values(state)[1]) ? 0.9 : 0.1), {
    embedded: { engine: 't5', isDefault: true },
  });
  const evidence = ['Returns are taken for a fortnight.', 'Boots have a warranty.'];
  const status = async (output) =>
    (await relevant(model).evaluate({ input: 'When must shoes be sent in?', output, evidence })).status;
  expect(await status('Boots have a warranty.')).toBe('FAIL');
  expect(await status('You have a fortnight.')).toBe('PASS');
});
