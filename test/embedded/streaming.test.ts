import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type ChatModel, maxLength, selfEvaluating } from '../../src/index.js';
import { loadLocalModel } from '../../src/models/embedded/load.js';
import { REAL_MODELS, realModel } from '../support/real-models.js';

const messages = [{ role: 'user', content: 'What is the capital of France?' }] as const;

describe.skipIf(!(await realModel('llama')))('a stream from the embedded writer', { timeout: 180_000 }, () => {
  let model: ChatModel;
  beforeAll(async () => {
    model = (await loadLocalModel(REAL_MODELS.llama, { contextSize: 1000, threads: 1 })) as ChatModel;
  });
  afterAll(() => model.close());

  it('tells the text piece by piece', async () => {
    const heard = [];
    const { text } = await model.chat({ messages }, { onText: (piece) => heard.push(piece) });
    expect([heard.join(''), heard.length > 3]).toEqual([text, true]);
  });

  it("ends with its listener's fault, and the next run is served", async () => {
    const onText = () => expect.unreachable('Stop.');
    await expect(model.chat({ messages }, { onText })).rejects.toThrow('Stop.');
    const pieces = [];
    const assistant = selfEvaluating({ generate: model, mandatory: [maxLength(500)] });
    const { response } = await assistant.run({ input: messages[0].content }, { onText: (text) => pieces.push(text) });
    expect([response, pieces.join('')]).toEqual([expect.stringContaining('Paris'), response]);
  });
});
