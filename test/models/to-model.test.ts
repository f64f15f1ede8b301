import { describe, expect, it } from 'vitest';
import { type ModelLike, toChatModel, toModel } from '../../src/models/to-model.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';

const messages = [{ role: 'user', content: 'Hi' }] as const;
const content = [
  { type: 'reasoning', text: 'Hm.' },
  { type: 'text', text: 'Hel' },
  { type: 'text', text: 'lo.' },
];
const sdkModel = (specificationVersion: string, result: object = {}) => ({
  specificationVersion,
  provider: 'acme.chat',
  modelId: 'small',
  doGenerate: async () => ({ content, ...result }),
});
const chat = (model: ModelLike) => toChatModel(model, 'The test').chat({ messages });

describe('toModel', () => {
  it('passes our own models through, and adapts an AI SDK object once', () => {
    const [own, sdk] = [scriptedModel([]), sdkModel('v3')];
    expect(toModel(own)).toBe(own);
    expect(toModel(sdk)).toBe(toModel(sdk));
    expect(toModel(sdk).id).toBe('acme:small');
  });

  it.each([
    ['v2', { finishReason: 'length', usage: { inputTokens: 7, outputTokens: 2 } }],
    ['v3', { finishReason: { unified: 'length' }, usage: { inputTokens: { total: 7 }, outputTokens: { total: 2 } } }],
    ['v9', { finishReason: { unified: 'length' }, usage: { inputTokens: { total: 7 }, outputTokens: { total: 2 } } }],
  ])('reads a result of specification %s', async (version, result) => {
    expect(await chat(sdkModel(version, result))).toEqual({
      text: 'Hello.',
      finish: 'length',
      usage: { inputTokens: 7, outputTokens: 2 },
      model: 'small',
    });
  });

  it.each(['unknown', { unified: 'other' }, { unified: 'other', raw: 'eos' }])(
    'takes the finish reason %j for a whole answer',
    async (finishReason) => {
      expect((await chat(sdkModel('v3', { finishReason }))).finish).toBe('stop');
    },
  );

  it.each(['error', 'other', { unified: 'tool-calls' }, { unified: 'other', raw: 'abort' }])(
    'takes the finish reason %j for a fault',
    async (finishReason) => {
      await expect(chat(sdkModel('v3', { finishReason }))).rejects.toMatchObject({ code: 'invalid_reply' });
    },
  );

  it('turns any throw into a ModelError that names the model', async () => {
    const model = { ...sdkModel('v3'), doGenerate: () => Promise.reject(new Error('Bad\nkey sk-abcdefgh12345')) };
    await expect(chat(model)).rejects.toMatchObject({
      name: 'ModelError',
      message: 'acme:small failed: Bad key [key]',
    });
  });

  it.each([
    ['openai:small', /await loadModel\("openai:small"\)/],
    [Promise.resolve(scriptedModel([])), /promise: pass await loadModel/],
    [undefined, /not a model/],
    [() => 'Hi', /not a model/],
    [{ chat: () => {} }, /needs an id/],
    [sdkModel('v1'), /upgrade/],
  ])('refuses what is no model (%#)', (given, message) => {
    expect(() => toModel(given as ModelLike)).toThrow(
      expect.objectContaining({ name: 'ConfigError', message: expect.stringMatching(message) }),
    );
  });

  it('refuses a decision model where text must be written', () => {
    expect(() => toChatModel(scriptedDecisionModel([]), 'The generator')).toThrow(/^The generator needs a chat model/);
  });
});
