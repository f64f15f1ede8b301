import { describe, expect, test } from 'vitest';
import { openT5 } from '../../src/models/embedded/t5/engine.js';
import { importT5 } from '../../src/models/embedded/t5/import.js';
import { MAX_PROMPT_TOKENS } from '../../src/models/embedded/t5/prompt.js';
import { type Files, folderWith, safetensorsFile, tinyT5, tinyT5Tensors } from '../support/tiny-models.js';
import reference from './fixtures/t5-tiny-reference.json' with { type: 'json' };

const { signal } = new AbortController();
const asking = (text: string) => ({ state: {}, questions: [{ id: 'q', text }] });

async function imported(files: Files = tinyT5(), bits: 8 | 32 = 32) {
  const folder = folderWith();
  await importT5(folderWith(files), folder, { bits });
  return openT5(folder);
}

describe.each(reference.cases)('$variant', ({ variant, text, probability }) => {
  test('gives the probability that Transformers gives', async () => {
    const { answers } = await (await imported(tinyT5(variant))).decide(asking(text), signal);
    expect(answers).toEqual([{ id: 'q', probability: expect.closeTo(probability, 4) }]);
  });

  test('stays near it in 8 bits, without being the same', async () => {
    const [answer] = (await (await imported(tinyT5(variant), 8)).decide(asking(text), signal)).answers;
    expect(answer).toEqual({ id: 'q', probability: expect.closeTo(probability, 1) });
    expect(answer).not.toEqual({ id: 'q', probability: expect.closeTo(probability, 5) });
  });
});

test('reads the state, the question and its definitions as lines, and leaves examples out', async () => {
  const engine = await imported();
  const request = {
    state: { b: 'first', a: 'second' },
    questions: [{ id: 'q', text: 'is it?', yesWhen: 'it is', noWhen: 'it is otherwise' }],
    examples: [{ state: { a: 'example' }, yes: true }],
  };
  const joined = await engine.decide(asking('b: first\na: second\nis it?\nit is\nit is otherwise'), signal);
  expect(await engine.decide(request, signal)).toEqual(joined);
});

test('answers each question as it would alone, in order, and counts the tokens of all', async () => {
  const engine = await imported();
  const alone = [await engine.decide(asking('ab'), signal), await engine.decide(asking('xyz'), signal)];
  const questions = [...asking('ab').questions, ...asking('xyz').questions];
  expect(await engine.decide({ state: {}, questions }, signal)).toEqual({
    answers: alone.flatMap((reply) => reply.answers),
    usage: { inputTokens: 9, outputTokens: 2 },
  });
});

test('reads a prompt at the token limit whole, and refuses a longer one', async () => {
  const engine = await imported();
  const ofTokens = (count: number) => engine.decide(asking('a'.repeat(count - 2)), signal);
  expect((await ofTokens(MAX_PROMPT_TOKENS)).usage.inputTokens).toBe(MAX_PROMPT_TOKENS);
  for (const count of [MAX_PROMPT_TOKENS + 1, 5_000_000]) {
    await expect(ofTokens(count)).rejects.toMatchObject({
      code: 'context_too_long',
      message: expect.stringContaining('2048'),
    });
  }
});

test('stops between questions once cancelled', async () => {
  const controller = new AbortController();
  const questions = ['a', 'b'].map((id) => ({ id, text: id }));
  const reply = (await imported()).decide({ state: {}, questions }, controller.signal);
  controller.abort();
  await expect(reply).rejects.toMatchObject({ code: 'cancelled' });
});

test.each([8, 32] as const)('damaged weights give an error and no probability, in %i bits', async (bits) => {
  const tensors = tinyT5Tensors();
  (tensors['encoder.block.0.layer.1.DenseReluDense.wo.weight'].data as Float32Array)[5] = Number.NaN;
  const engine = imported({ ...tinyT5(), 'model.safetensors': safetensorsFile(tensors) }, bits);
  await expect(engine.then(({ decide }) => decide(asking('a'), signal))).rejects.toThrow(/damaged/);
});

test('lets other work run between the blocks of an import', async () => {
  const turns = new Set();
  let turn = 0;
  let timer = setImmediate(function tick() {
    turn++;
    timer = setImmediate(tick);
  });
  await importT5(folderWith(tinyT5()), folderWith(), { bits: 8, onProgress: () => turns.add(turn) });
  clearImmediate(timer);
  expect(turns.size).toBeGreaterThan(30);
});

test.each<[string, Files, RegExp]>([
  ['another activation', tinyT5({ feed_forward_proj: 'gated-silu' }), /"gated-silu"/],
  ['a size that is no number', tinyT5({ d_model: '32' }), /d_model/],
  ['weights of another size', tinyT5({ d_ff: 128 }), /shape \[64,32\]/],
  ['missing layers', tinyT5({ num_layers: 3 }), /lack the tensor encoder.block.2/],
  [
    'an untied model without its head',
    { ...tinyT5(), 'model.safetensors': safetensorsFile(tinyT5Tensors({ tied: true })) },
    /lm_head/,
  ],
  ["another model's tokenizer", tinyT5({ vocab_size: 30 }), /more tokens/],
  ['a tokenizer of another kind', { ...tinyT5(), 'tokenizer.json': '{"model":{"type":"BPE"}}' }, /not a T5 tokenizer/],
])('refuses to import %s', async (_, files, message) => {
  await expect(imported(files)).rejects.toMatchObject({ code: 'config', message: expect.stringMatching(message) });
});
