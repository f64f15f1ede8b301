import { describe, expect, it } from 'vitest';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const ask = (content: string) => ({ messages: [{ role: 'user', content }] }) as const;
const questions = { state: {}, questions: ['a', 'b'].map((id) => ({ id, text: id })) };

describe('scripted models', () => {
  it('play a list in order, record each request, and fail when the list runs out', async () => {
    const model = scriptedModel(['One.', new Error('Down.'), { text: 'Tw', finish: 'length' }]);
    expect(await model.chat(ask('1'))).toMatchObject({ text: 'One.', finish: 'stop' });
    await expect(model.chat(ask('2'))).rejects.toThrow('Down.');
    expect(await model.chat(ask('3'))).toMatchObject({ text: 'Tw', finish: 'length' });
    await expect(model.chat(ask('4'))).rejects.toThrow('no reply for call 4');
    expect(model.requests).toEqual(['1', '2', '3', '4'].map(ask));
  });

  it('ask a function for each reply', async () => {
    const model = scriptedModel(async ({ messages }, { index }) => `${index} ${messages[0]?.content}`);
    expect((await model.chat(ask('Hi'))).text).toBe('0 Hi');
  });

  it('give one probability to all questions, or one to each', async () => {
    const model = scriptedDecisionModel([0, [1, { refusal: 'No.' }], [1]]);
    expect((await model.decide(questions)).answers).toEqual(['a', 'b'].map((id) => ({ id, probability: 0 })));
    expect((await model.decide(questions)).answers).toEqual([
      { id: 'a', probability: 1 },
      { id: 'b', refusal: 'No.' },
    ]);
    await expect(model.decide(questions)).rejects.toThrow('asked for 2 answers, and its script has 1');
  });

  it('do not answer a cancelled call', async () => {
    const call = scriptedModel(['Hi.']).chat(ask('1'), { signal: AbortSignal.abort() });
    await expect(call).rejects.toMatchObject({ code: 'cancelled' });
  });
});
