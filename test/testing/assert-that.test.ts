import { AssertionError } from 'node:assert';
import { Document } from '@langchain/core/documents';
import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { rerank } from 'ai';
import { describe, expect, test } from 'vitest';
import type { Context } from '../../src/core/context.js';
import { ConfigError, UnreadableTextError } from '../../src/core/errors.js';
import { defineJudge } from '../../src/core/judge.js';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { panel } from '../../src/judges/criteria/panel.js';
import { cascade } from '../../src/judges/jury/cascade.js';
import { jury } from '../../src/judges/jury/jury.js';
import { allOf, not } from '../../src/judges/jury/logic.js';
import { maxLength, nonEmpty } from '../../src/judges/rules/length.js';
import { assertThat, JudgeError, scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const saying = (results, options?) =>
  modelJudge(
    scriptedModel(() => ({ results, reasoning: 'Because.' })),
    options,
  );
const own = (status, checksOf) => defineJudge('own', ({ criteria }) => ({ status, checks: checksOf(criteria) }));
const answer = ({ id }, status = 'PASS') => ({ criterionId: id, status });
const rejection = (promise) =>
  promise.then(
    () => expect.unreachable('it passed'),
    (error) => error,
  );

async function contextOf(build) {
  let seen: Context = {};
  const spy = defineJudge('spy', (context) => {
    seen = context;
    return true;
  });
  await build(assertThat(spy, 'text')).passes();
  return seen;
}

describe('verdicts', () => {
  test('satisfied criteria give the judgment', async () => {
    const judgment = await assertThat(saying('SATISFIED'), 'text').satisfies('a', ['b']);
    expect(judgment.checks.map(({ name, status }) => [name, status])).toEqual([
      ['a', 'PASS'],
      ['b', 'PASS'],
    ]);
  });

  test('a failure names each failed or unsure criterion with its reason, and no other', async () => {
    const error = await rejection(
      assertThat(saying(['SATISFIED', 'NOT_SATISFIED', 'NOT_SURE']), 'Hi').satisfies('a', 'b', 'c'),
    );
    expect(error).toBeInstanceOf(AssertionError);
    expect(error.message).toBe(
      'Expected the text to satisfy every criterion.\n  failed: "b"\n    Because.\n  unsure: "c"\n    Because.\nText: "Hi"',
    );
    expect(error.judgment.status).toBe('FAIL');
  });

  test('a model stands for its judge, and a failure gives the probability', async () => {
    await expect(assertThat(scriptedDecisionModel([0.12]), 'text').satisfies('a')).rejects.toThrow(/"a"\n.*0\.12/);
  });

  test('the model is told when a criterion passes and fails', async () => {
    const model = scriptedDecisionModel([0.9]);
    await assertThat(model, 'text').satisfies({ text: 'a', satisfiedWhen: 'yes', notSatisfiedWhen: 'no' });
    expect(model.requests[0].questions).toMatchObject([{ yesWhen: 'yes', noWhen: 'no' }]);
  });

  test('an outage, a refused criterion and a judge that rejects are each a JudgeError', async () => {
    const broken = { name: 'broken', evaluate: () => Promise.reject(new Error('down')) };
    for (const judge of [scriptedModel([new Error('down')]), scriptedDecisionModel([[{ refusal: 'down' }]]), broken]) {
      const error = await rejection(assertThat(judge, 'text').satisfies('a'));
      expect(error).toBeInstanceOf(JudgeError);
      expect([error.message, error.judgment.status]).toEqual([expect.stringContaining('down'), 'ERROR']);
    }
  });

  test('a judge that cannot read the text is unsure, which fails', async () => {
    const judge = defineJudge('english', () => Promise.reject(new UnreadableTextError('Not English.')));
    await expect(assertThat(judge, 'text').satisfies('a')).rejects.toThrow('unsure: Not English.');
  });

  test('passes() takes the verdict of a judge with no criteria', async () => {
    expect((await assertThat(maxLength(5), 'text').passes()).status).toBe('PASS');
    await expect(assertThat(maxLength(2), 'text').passes()).rejects.toThrow(AssertionError);
  });
});

describe('one verdict a criterion', () => {
  test.each([
    ['by id, in any order', (criteria) => criteria.map((one) => answer(one)).reverse()],
    ['by text', (criteria) => criteria.map(({ text }) => ({ name: text, status: 'PASS' }))],
  ])("a user's judge may answer %s", async (_, checksOf) => {
    expect((await assertThat(own('PASS', checksOf), 'text').satisfies('a', 'b')).status).toBe('PASS');
  });

  test.each([
    ['ignores criteria', nonEmpty(), 'missing_verdict'],
    ['has as many unrelated checks', allOf(nonEmpty(), maxLength(9)), 'missing_verdict'],
    [
      'answers only its own',
      defineJudge('deaf', ({ output }) => saying('SATISFIED', { criteria: ['x', 'y'] }).evaluate({ output })),
      'missing_verdict',
    ],
    ['skips one', own('PASS', ([a]) => [answer(a)]), 'missing_verdict'],
    ['answers one twice', own('PASS', ([a, b]) => [answer(a), answer(a), answer(b)]), 'duplicate_verdict'],
    [
      'also abstains on one',
      own('PASS', ([a, b]) => [answer(a), answer(a, 'ABSTAIN'), answer(b)]),
      'duplicate_verdict',
    ],
    [
      'is a jury of model judges',
      jury({ members: [saying('SATISFIED'), saying('SATISFIED'), saying('NOT_SATISFIED')] }),
      'duplicate_verdict',
    ],
    ['erred on one', own('PASS', ([a, b]) => [answer(a), answer(b, 'ERROR')]), 'judge_error'],
  ])('a passing judge that %s is a JudgeError', async (_, judge, code) => {
    await expect(assertThat(judge, 'text').satisfies('a', 'b')).rejects.toMatchObject({ name: 'JudgeError', code });
  });

  test.each([
    ['a pass over a failed criterion', own('PASS', ([a]) => [answer(a, 'FAIL')]), 'failed: "a"'],
    ['a pass over an unsure one', own('PASS', ([a]) => [answer(a, 'ABSTAIN')]), 'unsure: "a"'],
    ['a negated judge', not(saying('NOT_SATISFIED')), 'failed: "a"'],
    [
      "a failure of the judge's own criterion",
      saying(['NOT_SATISFIED', 'SATISFIED'], { criteria: ['Is polite.'] }),
      'Is polite.',
    ],
  ])('%s fails', async (_, judge, words) => {
    await expect(assertThat(judge, 'text').satisfies('a')).rejects.toMatchObject({
      name: 'AssertionError',
      message: expect.stringContaining(words),
    });
  });

  test.each([
    ['beside rules', allOf(nonEmpty(), saying('SATISFIED'))],
    ["beside the judge's own criteria", saying('SATISFIED', { criteria: ['a', { id: 'c2', text: 'b' }] })],
    [
      'in the tier that decided',
      cascade([{ judge: saying('NOT_SURE'), stopOn: 'verdict' }, { judge: saying('SATISFIED') }]),
    ],
    ["in a panel's vote", panel([saying('SATISFIED'), saying('NOT_SATISFIED'), saying('SATISFIED')])],
    [
      'above the votes on it',
      own('PASS', ([a]) => [{ ...answer(a), checks: [answer(a), answer(a), answer(a, 'FAIL')] }]),
    ],
  ])('the verdict is found %s', async (_, judge) => {
    expect((await assertThat(judge, 'text').satisfies('a')).status).toBe('PASS');
  });
});

describe('the chain', () => {
  test('awaiting it before satisfies rejects, and so does a list of no criteria', async () => {
    const start = assertThat(saying('SATISFIED'), 'text');
    for (const chain of [start, start.given('q'), start.given('q').basedOn('s')]) {
      await expect((async () => await chain)()).rejects.toThrow('checks nothing');
    }
    await expect(start.satisfies([])).rejects.toThrow('no criterion');
    await expect(start.passes('a')).rejects.toThrow('satisfies()');
  });

  test('a step leaves the chain before it unchanged', async () => {
    const context = await contextOf((start) => {
      const shared = start.basedOn('one');
      shared.basedOn('other');
      return shared
        .basedOn(['two'])
        .given('q')
        .withToolCalls([{ name: 'refund', ok: true }]);
    });
    expect(context).toEqual({
      output: 'text',
      input: 'q',
      evidence: ['one', 'two'],
      toolCalls: [{ name: 'refund', ok: true }],
    });
  });

  test('documents are taken as LangChain.js and the AI SDK return them', async () => {
    const model = {
      specificationVersion: 'v3',
      provider: 'p',
      modelId: 'm',
      doRerank: async () => ({ ranking: [{ index: 1, relevanceScore: 1 }] }),
    };
    const reranked = await rerank({ model, query: 'q', documents: [{ text: 'no' }, { id: 7, text: 'c' }] });
    const found = [new Document({ pageContent: 'a', metadata: { source: 'a.md' } })];
    const scored = [[new Document({ id: 'b1', pageContent: 'b' }), 0.8]];
    const { evidence } = await contextOf((start) =>
      start.basedOn(found, scored, reranked, reranked.ranking, { content: 'd' }),
    );
    expect(evidence).toEqual([
      { id: 'a.md', text: 'a' },
      { id: 'b1', text: 'b' },
      { id: '7', text: 'c' },
      { id: '7', text: 'c' },
      { text: 'd' },
    ]);
  });

  test("a conversation's last user turn is the input", async () => {
    const turns = [
      new HumanMessage('Hi'),
      new AIMessage('Hello'),
      { role: 'user', parts: [{ type: 'text', text: 'When?' }] },
    ];
    expect(await contextOf((start) => start.given(turns))).toMatchObject({
      input: 'When?',
      messages: [
        { role: 'user', content: 'Hi' },
        { role: 'assistant', content: 'Hello' },
        { role: 'user', content: 'When?' },
      ],
    });
  });

  test.each([
    ['must be a string, not null', () => assertThat(nonEmpty(), null)],
    ['await it', () => assertThat(nonEmpty(), Promise.resolve('text'))],
    ['await loadModel', () => assertThat('openai:NAME', 'text')],
    ['is not a judge', () => assertThat(nonEmpty, 'text')],
    ['has no text', () => assertThat(nonEmpty(), 'text').basedOn([{ type: 'source', id: '1', title: 'Returns' }])],
    ['has no text', () => assertThat(nonEmpty(), 'text').basedOn(undefined)],
    ['not text', () => assertThat(nonEmpty(), 'text').given([{ role: 'user', content: [{ type: 'image' }] }])],
  ])('bad input is refused: %s', (words, act) => {
    expect(act).toThrow(ConfigError);
    expect(act).toThrow(words);
  });
});
