import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, test } from 'vitest';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { loadModel } from '../../src/models/load-model.js';
import { logprobsModel } from '../../src/models/logprobs-model.js';
import type { DecisionModel } from '../../src/models/model.js';
import { toChatModel, toModel } from '../../src/models/to-model.js';
import { MOCK_KEY, type MockProvider, type MockScript, mockProvider } from '../support/mock-provider.js';

const state = { response: 'Returns take 14 days.' };
const context = { output: state.response };
const numbered = (count: number, text = 'Is it so?') =>
  Array.from({ length: count }, (_, index) => ({ id: `q${index}`, text }));
const one = { state, questions: numbered(1) };
const logs = (masses: Record<string, number>) =>
  Object.fromEntries(Object.entries(masses).map(([token, mass]) => [token, Math.log(mass)]));
/** The same answer in every protocol. */
const answer = (yes: number) => ({ probabilities: yes, logprobs: logs({ Yes: yes, No: 1 - yes }) });

/** An object of the AI SDK's decision specification, which the SDK version for Node 20 does not have yet. */
function sdkDecider({ baseURL }: MockProvider) {
  return {
    specificationVersion: 'v4',
    provider: 'acme.decision',
    modelId: 'm',
    supportedQuestionTypes: ['boolean'],
    async doDecide({ state: parts, questions, abortSignal: signal }) {
      const body = JSON.stringify({ model: 'm', state: parts[0].value, questions });
      const response = await fetch(`${baseURL}/systemone`, { method: 'POST', body, signal });
      if (!response.ok) {
        const fault = { statusCode: response.status, responseHeaders: Object.fromEntries(response.headers) };
        throw Object.assign(new Error(await response.text()), fault);
      }
      const { answers, usage, model } = await response.json();
      const typed = Object.entries(answers).map(([id, { type, noul }]) => [
        id,
        type === 'noul' ? { type: 'boolean', probability: noul } : { type },
      ]);
      return {
        answers: Object.fromEntries(typed),
        usage: { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens },
        response: { modelId: model },
      };
    },
  };
}

const OBJECTS = {
  doDecide: (mock) => toModel(sdkDecider(mock)),
  'sdk-openai-logprobs': ({ baseURL }) => logprobsModel(createOpenAI({ baseURL, apiKey: MOCK_KEY }).chat('m')),
  'sdk-compatible-logprobs': ({ baseURL }) => logprobsModel(createOpenAICompatible({ baseURL, name: 'my-llm' })('m')),
};
const NATIVE = ['systemone', 'openai-decisions', 'doDecide'];
const LOGPROBS = ['openai-logprobs', 'ollama-logprobs', 'sdk-openai-logprobs', 'sdk-compatible-logprobs'];

async function setUp(kind: string, script: MockScript, options = {}) {
  const mock = await mockProvider(script);
  const model: DecisionModel = OBJECTS[kind]?.(mock) ?? (await loadModel(`${kind}:m`, { env: mock.env, ...options }));
  return { mock, model, judge: modelJudge(model, { criteria: ['A'] }) };
}

describe.each([...NATIVE, ...LOGPROBS])('%s', (kind) => {
  test('gives the probability, the tokens and the version', async () => {
    const { judge, mock } = await setUp(kind, [answer(0.25)]);
    const judgment = await judge.evaluate(context);
    expect(judgment).toMatchObject({ status: 'FAIL', model: 'm-001', usage: { inputTokens: 10, outputTokens: 5 } });
    expect(judgment.probability).toBeCloseTo(0.25, 10);
    expect(mock.requests[0].prompt).toContain(context.output);
  });

  test('is asked again after a transient fault', async () => {
    const { judge, mock } = await setUp(kind, [{ status: 429, headers: { 'retry-after': '0' } }, answer(0.9)]);
    expect((await judge.evaluate(context)).status).toBe('PASS');
    expect(mock.requests).toHaveLength(2);
  });

  test.each([85, null, 'NaN', ...(NATIVE.includes(kind) ? [-1] : [])])('errs on the figure %s', async (figure) => {
    const { judge } = await setUp(kind, [{ probabilities: figure, logprobs: { Yes: figure, No: -3 } }]);
    expect(await judge.evaluate(context)).toMatchObject({ status: 'ERROR', code: 'invalid_reply' });
  });

  test('errs only on the criterion that it refuses', async () => {
    const { model } = await setUp(kind, ({ prompt }) => ({
      ...answer(0.9),
      probabilities: [0.9, 'refusal'],
      finish: prompt.includes('Second') ? 'refusal' : 'length',
    }));
    const { checks } = await modelJudge(model, { criteria: ['First', 'Second'] }).evaluate(context);
    expect(checks).toMatchObject([{ status: 'PASS' }, { status: 'ERROR', code: 'refusal' }]);
  });

  test('errs when the version changes between parts, and keeps the count of tokens', async () => {
    const { model } = await setUp(kind, ({ index }) => ({ ...answer(0.9), model: `v${index}` }));
    const count = { systemone: 65, doDecide: 65, 'openai-decisions': 401 }[kind] ?? 2;
    const judgment = await modelJudge(model, { criteria: numbered(count) }).evaluate(context);
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'model_changed', usage: { inputTokens: 20 } });
  });

  test('cannot be a generator', async () => {
    const { model } = await setUp(kind, []);
    expect(() => toChatModel(model, 'The generator')).toThrow(/needs a chat model/);
  });
});

describe.each(['systemone', 'openai-decisions', 'openai-logprobs', 'ollama-logprobs'])('the limits of %s', (kind) => {
  test('a stalled request is aborted at the time-out', async () => {
    const { judge, mock } = await setUp(kind, [{ ...answer(0.9), stall: 'body' }], { timeout: 300 });
    expect(await judge.evaluate(context)).toMatchObject({ status: 'ERROR', code: 'timeout' });
    await mock.requests[0]?.closed;
  });

  test('the parts of one call keep to the cap', async () => {
    const { model, mock } = await setUp(kind, [{ ...answer(0.9), delayMs: 5 }], { concurrency: 1 });
    await model.decide({ state, questions: numbered({ systemone: 129, 'openai-decisions': 801 }[kind] ?? 3) });
    expect([mock.requests.length, mock.mostAtOnce]).toEqual([3, 1]);
  });
});

describe('on the wire', () => {
  const questions = [
    { id: 'both', text: 'A?', yesWhen: 'y', noWhen: 'n' },
    { id: 'half', text: 'B?', noWhen: 'n' },
  ];

  test.each(['', '/v1/'])('System One under the base path "%s" gets both definitions or neither', async (path) => {
    const mock = await mockProvider();
    const model = await loadModel('systemone:jev', { env: { ...mock.env, SYSTEMONE_BASE_URL: mock.origin + path } });
    await model.decide({ state, questions });
    expect(mock.requests[0]).toMatchObject({ path: '/v1/systemone', headers: { authorization: `Bearer ${MOCK_KEY}` } });
    expect(mock.requests[0].body).toEqual({
      model: 'jev',
      state,
      questions: {
        both: { type: 'noul', instructions: 'A?', criteria: { true: 'y', false: 'n' } },
        half: { type: 'noul', instructions: 'B?\nNo means: n' },
      },
    });
  });

  test('OpenAI gets definitions in the instructions, and its answers are matched by name', async () => {
    const answers = ['half', 'both'].map((name, index) => ({ type: 'predicate', name, probability: index }));
    const { model, mock } = await setUp('openai-decisions', [{ body: { answers, usage: null } }]);
    expect((await model.decide({ state, questions })).answers).toEqual([
      { id: 'both', probability: 1 },
      { id: 'half', probability: 0 },
    ]);
    expect(mock.requests[0].path).toBe('/v1/decisions');
    expect(mock.requests[0].body.questions[0]).toEqual({
      type: 'predicate',
      name: 'both',
      instructions: 'A?\nYes means: y\nNo means: n',
    });
  });

  test.each([[[]], [['q0', 'q0']], [['q0', 'other']], [[null]]])('answers named %j are no verdict', async (names) => {
    const answers = names.map((name) => ({ type: 'predicate', name, probability: 1 }));
    const { model } = await setUp('openai-decisions', [{ body: { answers } }]);
    await expect(model.decide(one)).rejects.toThrow(/is no verdict/);
  });

  test('a key is needed for the vendor’s own server', async () => {
    await expect(loadModel('systemone:jev', { env: {} })).rejects.toThrow(/set SYSTEMONE_API_KEY/);
  });

  test('an AI SDK model without yes/no questions is refused', async () => {
    const model = { ...sdkDecider(await mockProvider()), supportedQuestionTypes: ['choice'] };
    expect(() => modelJudge(model)).toThrow(/does not answer yes\/no questions/);
  });
});

describe('splitting', () => {
  const size = (body: object) => Buffer.byteLength(JSON.stringify(body));
  const byNumber = ({ questions }) => ({ probabilities: questions.map((id) => Number(id.slice(1)) / 1000) });
  const inOrder = (count: number) => numbered(count).map(({ id }, index) => ({ id, probability: index / 1000 }));

  test.each([
    ['systemone', 130, [64, 64, 2]],
    ['openai-decisions', 401, [400, 1]],
  ])('%s takes %i questions as %j', async (kind, count, parts) => {
    const { model, mock } = await setUp(kind, byNumber, { concurrency: 1 });
    const reply = await model.decide({ state, questions: numbered(count) });
    expect(mock.requests.map(({ questions }) => questions.length)).toEqual(parts);
    expect(reply).toMatchObject({ answers: inOrder(count), usage: { inputTokens: 10 * parts.length } });
  });

  test('each part has the whole state, within 64 KiB', async () => {
    const { model, mock } = await setUp('systemone', byNumber);
    const response = 'é"'.repeat(14_000);
    const { answers } = await model.decide({ state: { response }, questions: numbered(40, 'ü'.repeat(300)) });
    expect(answers).toEqual(inOrder(40));
    expect(mock.requests.length).toBeGreaterThan(1);
    expect(mock.requests.every(({ body, prompt }) => size(body) <= 65_536 && prompt === response)).toBe(true);
  });

  test('a state over 64 KiB goes in one request to a server that takes it', async () => {
    const { model, mock } = await setUp('systemone', byNumber);
    await model.decide({ state: { response: 'x'.repeat(100_000) }, questions: numbered(9) });
    expect(mock.requests).toHaveLength(1);
  });

  test.each([{ status: 413 }, { error: 'max_tokens_exceeded' }])('a request refused with %j is halved', async (no) => {
    const { model } = await setUp('systemone', (request) => (request.questions.length > 3 ? no : byNumber(request)));
    expect((await model.decide({ state, questions: numbered(11) })).answers).toEqual(inOrder(11));
  });

  test('a state that never fits is an error after few requests, and is not cut', async () => {
    const { model, mock } = await setUp('systemone', [{ status: 413 }]);
    const response = 'x'.repeat(70_000);
    await expect(model.decide({ state: { response }, questions: numbered(64) })).rejects.toMatchObject({
      code: 'context_too_long',
      message: expect.stringContaining('does not fit beside even one question'),
    });
    expect(mock.requests.map(({ prompt }) => prompt)).toEqual(Array(7).fill(response));
  });

  test('only the part that failed is sent again', async () => {
    const busy = { status: 503, headers: { 'retry-after': '0' } };
    const { model, mock } = await setUp('systemone', (request) => (request.index === 1 ? busy : byNumber(request)));
    expect((await model.decide({ state, questions: numbered(65) })).answers).toEqual(inOrder(65));
    expect(mock.requests).toHaveLength(3);
  });

  test('a fault in one part aborts the others', async () => {
    const { model, mock } = await setUp('systemone', [{ stall: 'headers' }, { status: 401 }]);
    await expect(model.decide({ state, questions: numbered(65) })).rejects.toMatchObject({ code: 'unauthorized' });
    await mock.requests[0].closed;
  });

  test('the caller’s signal ends all parts', async () => {
    const caller = new AbortController();
    const { model, mock } = await setUp('systemone', ({ index }) => {
      if (index === 1) caller.abort();
      return { stall: 'headers' };
    });
    const deciding = model.decide({ state, questions: numbered(65) }, { signal: caller.signal });
    await expect(deciding).rejects.toMatchObject({ code: 'cancelled' });
    await Promise.all(mock.requests.map(({ closed }) => closed));
  });

  test('a wait that would outlast the judge’s deadline fails at once', async () => {
    const { model } = await setUp('systemone', [{ status: 429, headers: { 'retry-after': '30' } }]);
    const judgment = await modelJudge(model, { criteria: ['A'], timeout: '3s' }).evaluate(context);
    expect(judgment.code).toBe('rate_limited');
  });
});

describe('logprobs', () => {
  test.each(LOGPROBS)('%s asks for the alternatives to one token, with no temperature', async (kind) => {
    const { model, mock } = await setUp(kind, [answer(0.9)]);
    await model.decide(one);
    expect(mock.requests[0]).toMatchObject({ maxOutputTokens: 1, body: { logprobs: true, top_logprobs: 5 } });
    expect(mock.requests[0].temperature).toBeUndefined();
  });

  test.each(LOGPROBS)('%s errs once its logprobs stop, though the text says yes', async (kind) => {
    const { judge } = await setUp(kind, [answer(0.9), 'Yes']);
    expect((await judge.evaluate(context)).status).toBe('PASS');
    const stopped = { status: 'ERROR', code: 'no_probabilities', usage: { inputTokens: 10 } };
    expect(await judge.evaluate(context)).toMatchObject(stopped);
  });

  test.each([
    [{ Yes: 0.3, ' yes': 0.2, '▁YES': 0.1, No: 0.2, Nothing: 0.1 }, 0.75],
    [{ Yes: 0.9, Sure: 0.01 }, 0.9 / 0.91],
    [{ No: 0.9, Never: 0.01 }, 0.01 / 0.91],
  ])('%j is the probability %f', async (masses, expected) => {
    const { model } = await setUp('openai-logprobs', [{ logprobs: logs(masses) }]);
    expect((await model.decide(one)).answers[0].probability).toBeCloseTo(expected, 10);
  });

  test.each([
    [{}],
    [logs({ The: 0.6, I: 0.3 })],
    [logs({ '<think>': 0.99, Yes: 0.001 })],
    [logs({ Maybe: 0.2, No: 0.2 })],
    [{ Yes: 0 }],
    [{ Yes: 0, No: -9999 }],
  ])('%j is no probability', async (logprobs) => {
    const { model } = await setUp('openai-logprobs', [{ text: 'Yes', logprobs }]);
    await expect(model.decide(one)).rejects.toMatchObject({ code: 'no_probabilities' });
  });

  test('worked examples come before the question', async () => {
    const { model, mock } = await setUp('openai-logprobs', [answer(0.9)]);
    await model.decide({ ...one, examples: [{ state: { response: 'Soon.' }, yes: false }] });
    expect(mock.requests[0].messages.slice(1, 3)).toEqual([
      { role: 'user', content: expect.stringContaining('Soon.') },
      { role: 'assistant', content: 'No' },
    ]);
  });

  test('an AI SDK model of the Responses API gives them too', async () => {
    const top_logprobs = Object.entries(logs({ Yes: 0.8, No: 0.2 })).map(([token, logprob]) => ({ token, logprob }));
    const text = {
      type: 'output_text',
      text: 'Yes',
      annotations: [],
      logprobs: [{ ...top_logprobs[0], top_logprobs }],
    };
    const output = [{ type: 'message', role: 'assistant', id: 'msg', content: [text] }];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const { baseURL, requests } = await mockProvider([{ body: { id: 'r', created_at: 1, model: 'm', output, usage } }]);
    const model = logprobsModel(createOpenAI({ baseURL, apiKey: MOCK_KEY }).responses('gpt-4.1'));
    expect((await model.decide(one)).answers[0].probability).toBeCloseTo(0.8, 10);
    expect(requests[0].body).toMatchObject({ top_logprobs: 5, max_output_tokens: 16 });
  });

  test('a model that gives probabilities already is refused', async () => {
    const { model } = await setUp('systemone', []);
    expect(() => logprobsModel(model)).toThrow(/gives probabilities already/);
  });
});
