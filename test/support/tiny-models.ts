import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { field, ggufHeader } from '../../src/models/embedded/llama/gguf.js';

export type Files = Record<string, Buffer | string>;
export type Tensors = Record<string, { dtype: string; shape: number[]; data: ArrayBufferView }>;

/** A folder holding `files`, removed when the test ends. */
export function folderWith(files: Files = {}): string {
  const root = mkdtempSync(join(tmpdir(), 'veridict-models-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const folder = join(root, 'folder');
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export function safetensorsFile(tensors: Tensors): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { dtype, shape, data }]) => {
    end += data.byteLength;
    return [name, { dtype, shape, data_offsets: [end - data.byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) }));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return Buffer.concat([length, header, ...Object.values(tensors).map(({ data }) => Buffer.from(data.buffer))]);
}

/** Weights that follow from their tensor's name, the same as in scripts/reference/t5.py. */
function tinyValues(name: string, count: number): Float32Array {
  let [low, high] = [1, 0];
  for (const byte of Buffer.from(name)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  let state = ((high * 65536 + low) % 2147483646) + 1;
  return Float32Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return (state / 2147483647 - 0.5) * 0.6 + (name.includes('norm') ? 1 : 0);
  });
}

export function tinyT5Tensors({ gated = true, tied = false } = {}): Tensors {
  const tensors: Tensors = {};
  const add = (name: string, ...shape: number[]) => {
    const data = tinyValues(
      `${name}.weight`,
      shape.reduce((a, b) => a * b),
    );
    tensors[`${name}.weight`] = { dtype: 'F32', shape, data };
  };
  add('shared', 40, 32);
  if (!tied) add('lm_head', 40, 32);
  for (const [stack, blocks, layers] of [
    ['encoder', 2, ['SelfAttention', 'DenseReluDense']],
    ['decoder', 3, ['SelfAttention', 'EncDecAttention', 'DenseReluDense']],
  ] as const) {
    add(`${stack}.final_layer_norm`, 32);
    add(`${stack}.block.0.layer.0.SelfAttention.relative_attention_bias`, 8, 4);
    for (let block = 0; block < blocks; block++) {
      layers.forEach((kind, layer) => {
        const at = `${stack}.block.${block}.layer.${layer}`;
        const isDense = kind === 'DenseReluDense';
        add(`${at}.layer_norm`, 32);
        for (const name of isDense ? (gated ? ['wi_0', 'wi_1'] : ['wi']) : 'qkv') add(`${at}.${kind}.${name}`, 64, 32);
        add(`${at}.${kind}.${isDense ? 'wo' : 'o'}`, 32, 64);
      });
    }
  }
  return tensors;
}

/** The files of a whole T5 model of 300 kB, which spells with lower-case letters. */
export function tinyT5(variant: Record<string, unknown> = {}): Files {
  const config = {
    model_type: 't5',
    ...{ vocab_size: 40, d_model: 32, d_kv: 16, num_heads: 4, d_ff: 64, num_layers: 2, num_decoder_layers: 3 },
    ...{ relative_attention_num_buckets: 8, relative_attention_max_distance: 20 },
    ...{ feed_forward_proj: 'gated-gelu', tie_word_embeddings: false, ...variant },
  };
  const controls = ['<pad>', '</s>', '<unk>'];
  const pieces = [...controls, '▁', '▁yes', 'Yes', '▁no', 'No', ...'abcdefghijklmnopqrstuvwxyz:?', '<extra_id_0>'];
  const tokenizer = {
    added_tokens: controls.map((content, id) => ({ id, content, special: true })),
    normalizer: { type: 'NFKC' },
    pre_tokenizer: { type: 'Metaspace' },
    post_processor: null,
    decoder: null,
    model: { type: 'Unigram', unk_id: 2, vocab: pieces.map((piece) => [piece, -1]) },
  };
  const tensors = tinyT5Tensors({ gated: config.feed_forward_proj !== 'relu', tied: config.tie_word_embeddings });
  return {
    'config.json': JSON.stringify(config),
    'tokenizer.json': JSON.stringify(tokenizer),
    'model.safetensors': safetensorsFile(tensors),
  };
}

/** A GGUF file with a header and no weights. */
export function tinyGguf(name = 'Tiny', architecture = 'llama'): Buffer {
  const metadata = { 'general.architecture': field.text(architecture), 'general.name': field.text(name) };
  return Buffer.from(ggufHeader(metadata, []));
}
