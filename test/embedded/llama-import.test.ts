import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readArchitecture } from '../../src/models/embedded/llama/architecture.js';
import { importLlama } from '../../src/models/embedded/llama/import.js';
import { quantizeQ8 } from '../../src/models/embedded/llama/quantize.js';
import { project } from '../support/toolchains.js';

const CONFIG = {
  model_type: 'llama',
  hidden_size: 32,
  intermediate_size: 40,
  num_attention_heads: 4,
  num_hidden_layers: 1,
  vocab_size: 5,
  tie_word_embeddings: true,
};
const TOKENIZER = {
  model: { type: 'BPE', vocab: { a: 0, b: 1, ab: 2 }, merges: [['a', 'b']] },
  pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false },
  added_tokens: [{ id: 3, content: '<|end|>', special: false }],
};
const SETTINGS = { eos_token: { content: '<|end|>' }, chat_template: 'inline' };

/** A tiny model in which each weight is the number of its row, and a function that imports it. */
function tinyModel({
  config = {},
  tokenizer = {},
  settings = {},
  files = {},
  extra = [],
  weightOf = (row) => row,
} = {}) {
  const header = {};
  const weights = [];
  for (const { source, shape } of [...readArchitecture(CONFIG).tensors, ...extra]) {
    const start = weights.length * 4;
    for (let row = 0; row < shape[0]; row++) weights.push(...Array(shape[1] ?? 1).fill(weightOf(row)));
    header[source] = { dtype: 'F32', shape, data_offsets: [start, weights.length * 4] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const parts = [BigUint64Array.of(BigInt(json.length)).buffer, json, Float32Array.from(weights).buffer];
  const folder = project({
    'config.json': JSON.stringify({ ...CONFIG, ...config }),
    'tokenizer.json': JSON.stringify({ ...TOKENIZER, ...tokenizer }),
    'tokenizer_config.json': JSON.stringify({ ...SETTINGS, ...settings }),
    'model.safetensors': Buffer.concat(parts.map((part) => Buffer.from(part))),
    ...files,
  });
  const out = join(folder, 'out.gguf');
  const run = async (options?) => {
    await importLlama(folder, out, options);
    const { metadata, tensorInfos, tensorDataOffset } = await gguf(out, { allowLocalFile: true });
    const tensor = (name) => {
      const info = tensorInfos.find((candidate) => candidate.name === name);
      return info && { ...info, bytes: readFileSync(out).subarray(Number(tensorDataOffset + info.offset)) };
    };
    return { metadata, tensor };
  };
  return { out, run };
}

/** The 32 weights of a Q8_0 block. */
function restored(bytes, block) {
  const half = bytes.readUInt16LE(block * 34);
  const scale = half < 1024 ? half * 2 ** -24 : (1 + (half & 1023) / 1024) * 2 ** ((half >> 10) - 15);
  return Array.from({ length: 32 }, (_, i) => scale * bytes.readInt8(block * 34 + 2 + i));
}

describe('importing a Llama model', () => {
  it('keeps every weight to within half a step of its block', () => {
    const block = fc.array(fc.float({ min: -1000, max: 1000, noNaN: true }), { minLength: 32, maxLength: 32 });
    fc.assert(
      fc.property(block, (weights) => {
        const step = Math.max(...weights.map(Math.abs)) / 127;
        const errors = restored(Buffer.from(quantizeQ8(Float32Array.from(weights))), 0).map((w, i) =>
          Math.abs(w - weights[i]),
        );
        // The scale is itself rounded, to 16 bits.
        expect(Math.max(...errors)).toBeLessThanOrEqual(step * 0.57 + 127 * 2 ** -25);
      }),
    );
  });

  it('pairs the rows of each query and key head, and of no other matrix', async () => {
    const { tensor } = await tinyModel().run();
    const rows = (name) => Array.from({ length: 10 }, (_, row) => Math.round(restored(tensor(name).bytes, row)[0]));
    expect(rows('blk.0.attn_q.weight')).toEqual([0, 4, 1, 5, 2, 6, 3, 7, 8, 12]);
    expect(rows('blk.0.attn_k.weight')).toEqual(rows('blk.0.attn_q.weight'));
    expect(rows('blk.0.attn_v.weight')).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  it('keeps 32 bits where rows do not divide into blocks', async () => {
    const down = (await tinyModel().run()).tensor('blk.0.ffn_down.weight');
    expect(down).toMatchObject({ dtype: GGMLQuantizationType.F32, shape: [40n, 32n] });
    expect(down.bytes.readFloatLE(3 * 40 * 4)).toBe(3);
  });

  it('writes an output matrix only if it is not tied to the embeddings', async () => {
    const extra = [{ source: 'lm_head.weight', shape: [5, 32] }];
    expect((await tinyModel({ extra }).run()).tensor('output.weight')).toBeUndefined();
    expect(
      (await tinyModel({ extra, config: { tie_word_embeddings: false } }).run()).tensor('output.weight'),
    ).toBeDefined();
  });

  it('carries the vocabulary over, with a turn token as a control token', async () => {
    expect((await tinyModel().run()).metadata).toMatchObject({
      'tokenizer.ggml.pre': 'gpt-2',
      'tokenizer.ggml.tokens': ['a', 'b', 'ab', '<|end|>', '[PAD4]'],
      'tokenizer.ggml.token_type': [1, 1, 1, 3, 5],
      'tokenizer.ggml.merges': ['a b'],
      'tokenizer.ggml.eos_token_id': 3,
    });
  });

  it.each([
    ['inline', {}],
    ['listed', { settings: { chat_template: [{ name: 'tools' }, { name: 'default', template: 'listed' }] } }],
    ['in a file', { files: { 'chat_template.jinja': 'in a file' } }],
  ])('carries over a chat template that is %s', async (template, changes) => {
    expect((await tinyModel(changes).run()).metadata['tokenizer.chat_template']).toBe(template);
  });

  it("stretches slow rotations as Llama 3's scaling does", async () => {
    const bands = { low_freq_factor: 1, high_freq_factor: 4, original_max_position_embeddings: 128 };
    const { tensor } = await tinyModel({
      config: { rope_scaling: { rope_type: 'llama3', factor: 8, ...bands } },
    }).run();
    const factors = [0, 1, 2, 3].map((pair) => tensor('rope_freqs.weight').bytes.readFloatLE(pair * 4));
    expect(factors).toEqual([1, expect.closeTo(2.339, 2), 8, 8]);
    expect(restored(tensor('token_embd.weight').bytes, 2)[0]).toBeCloseTo(2);
  });

  it.each([
    [/architecture is qwen2/, { config: { model_type: 'qwen2' } }],
    [/rope scaling is yarn/, { config: { rope_parameters: { rope_type: 'yarn' } } }],
    [/sets attention_bias/, { config: { attention_bias: true } }],
    [/activation is gelu/, { config: { hidden_act: 'gelu' } }],
    [/no valid hidden_size/, { config: { hidden_size: '32' } }],
    [/has the shape/, { config: { intermediate_size: 64 } }],
    [/lack the tensor lm_head/, { config: { tie_word_embeddings: false } }],
    [/such as model.extra/, { extra: [{ source: 'model.extra', shape: [2] }] }],
    [/tokenizer is not of/, { tokenizer: { pre_tokenizer: { type: 'Metaspace' } } }],
    [/tokenizer is not of/, { tokenizer: { normalizer: { type: 'NFC' } } }],
    [/token \(9\)/, { tokenizer: { added_tokens: [{ id: 9, content: 'x' }] } }],
    [/no chat template/, { settings: { chat_template: null } }],
    [/no eos_token/, { settings: { eos_token: null } }],
    [/config.json is not a JSON object/, { files: { 'config.json': '{' } }],
    [/not a number/, { weightOf: (row) => (row === 30 ? Number.NaN : 1) }],
  ])('refuses what it cannot reproduce, and leaves no file: %s', async (message, changes) => {
    const { out, run } = tinyModel(changes);
    await expect(run()).rejects.toMatchObject({ name: 'ConfigError', message: expect.stringMatching(message) });
    expect(existsSync(out)).toBe(false);
  });

  it('reports progress to the end, and leaves no file when it is cancelled', async () => {
    const shares = [];
    await tinyModel().run({ onProgress: (done, total) => shares.push(done / total) });
    expect([shares[0] < 1, shares.at(-1)]).toEqual([true, 1]);

    const { out, run } = tinyModel();
    const controller = new AbortController();
    await expect(run({ signal: controller.signal, onProgress: () => controller.abort() })).rejects.toMatchObject({
      code: 'cancelled',
    });
    expect(existsSync(out)).toBe(false);
  });
});
