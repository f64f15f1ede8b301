import { isRecord } from '../../../core/record.js';
import { field, type Metadata, type TensorLayout } from './gguf.js';
import { cannotImport } from './source.js';

const MOSTLY_Q8_0 = 7;
const MAX_LAYERS = 512;

export interface CopiedTensor extends TensorLayout {
  /** Its name in the safetensors files. */
  readonly source: string;
  /** Set on the query and key matrices, whose rows llama.cpp orders differently within each head. */
  readonly headSize?: number;
}

export interface Architecture {
  readonly metadata: Metadata;
  readonly vocabularySize: number;
  readonly tensors: readonly CopiedTensor[];
  /** What each rotary frequency is divided by, in a model whose context was stretched as Llama 3's was. */
  readonly ropeFactors?: Float32Array;
}

/** What a Transformers `config.json` of the Llama architecture means in GGUF's terms. */
export function readArchitecture(config: Record<string, unknown>): Architecture {
  refuseVariants(config);
  const size = (key: string, fallback?: number): number => {
    const value = positive(config, key, fallback);
    if (!Number.isInteger(value)) throw cannotImport(`${key} in its config.json is not a whole number`);
    return value;
  };
  const layers = size('num_hidden_layers');
  if (layers > MAX_LAYERS) throw cannotImport(`it has ${layers} layers, and llama.cpp takes ${MAX_LAYERS}`);
  const width = size('hidden_size');
  const inner = size('intermediate_size');
  const heads = size('num_attention_heads');
  const keyHeads = size('num_key_value_heads', heads);
  const headSize = size('head_dim', width / heads);
  const vocabularySize = size('vocab_size');
  // Transformers 5 moved the base and the scaling into `rope_parameters`.
  const rope = [config.rope_scaling, config.rope_parameters].find(isRecord) ?? {};
  const ropeBase = positive(rope, 'rope_theta', positive(config, 'rope_theta', 10_000));

  const tensors: CopiedTensor[] = [];
  const copy = (source: string, name: string, shape: number[], rotary?: boolean): void => {
    tensors.push({
      source: `${source}.weight`,
      name: `${name}.weight`,
      shape,
      headSize: rotary ? headSize : undefined,
    });
  };
  copy('model.embed_tokens', 'token_embd', [vocabularySize, width]);
  for (let layer = 0; layer < layers; layer++) {
    const [from, to] = [`model.layers.${layer}`, `blk.${layer}`];
    copy(`${from}.input_layernorm`, `${to}.attn_norm`, [width]);
    copy(`${from}.self_attn.q_proj`, `${to}.attn_q`, [heads * headSize, width], true);
    copy(`${from}.self_attn.k_proj`, `${to}.attn_k`, [keyHeads * headSize, width], true);
    copy(`${from}.self_attn.v_proj`, `${to}.attn_v`, [keyHeads * headSize, width]);
    copy(`${from}.self_attn.o_proj`, `${to}.attn_output`, [width, heads * headSize]);
    copy(`${from}.post_attention_layernorm`, `${to}.ffn_norm`, [width]);
    copy(`${from}.mlp.gate_proj`, `${to}.ffn_gate`, [inner, width]);
    copy(`${from}.mlp.up_proj`, `${to}.ffn_up`, [inner, width]);
    copy(`${from}.mlp.down_proj`, `${to}.ffn_down`, [width, inner]);
  }
  copy('model.norm', 'output_norm', [width]);
  if (config.tie_word_embeddings !== true) copy('lm_head', 'output', [vocabularySize, width]);

  const metadata = {
    'general.architecture': field.text('llama'),
    'general.file_type': field.count(MOSTLY_Q8_0),
    'general.quantization_version': field.count(2),
    'llama.vocab_size': field.count(vocabularySize),
    'llama.context_length': field.count(size('max_position_embeddings', 2048)),
    'llama.block_count': field.count(layers),
    'llama.embedding_length': field.count(width),
    'llama.feed_forward_length': field.count(inner),
    'llama.attention.head_count': field.count(heads),
    'llama.attention.head_count_kv': field.count(keyHeads),
    'llama.attention.key_length': field.count(headSize),
    'llama.attention.value_length': field.count(headSize),
    'llama.attention.layer_norm_rms_epsilon': field.real(positive(config, 'rms_norm_eps', 1e-6)),
    'llama.rope.dimension_count': field.count(headSize),
    'llama.rope.freq_base': field.real(ropeBase),
  };
  return { metadata, vocabularySize, tensors, ropeFactors: ropeFactors(rope, ropeBase, headSize) };
}

function refuseVariants(config: Record<string, unknown>): void {
  if (config.model_type !== 'llama') throw cannotImport(`its architecture is ${String(config.model_type)}, not llama`);
  if ((config.hidden_act ?? 'silu') !== 'silu') throw cannotImport(`its activation is ${String(config.hidden_act)}`);
  for (const key of ['attention_bias', 'mlp_bias', 'rope_interleaved', 'quantization_config']) {
    if (config[key]) throw cannotImport(`its config.json sets ${key}`);
  }
}

function ropeFactors(rope: Record<string, unknown>, base: number, headSize: number): Float32Array | undefined {
  const kind = rope.rope_type ?? rope.type ?? 'default';
  if (kind === 'default') return undefined;
  if (kind !== 'llama3') throw cannotImport(`its rope scaling is ${String(kind)}, and only llama3 is handled`);
  const factor = positive(rope, 'factor');
  const [low, high] = [positive(rope, 'low_freq_factor'), positive(rope, 'high_freq_factor')];
  const trainedOn = positive(rope, 'original_max_position_embeddings');
  // Waves that turn often within the trained length stay, slow ones stretch by the factor, and those between blend.
  return Float32Array.from({ length: headSize / 2 }, (_, pair) => {
    const turns = trainedOn / (2 * Math.PI * base ** ((2 * pair) / headSize));
    const kept = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return 1 / (kept + (1 - kept) / factor);
  });
}

function positive(settings: Record<string, unknown>, key: string, fallback?: number): number {
  const value = settings[key] ?? fallback;
  if (typeof value !== 'number' || !(value > 0)) throw cannotImport(`its config.json has no valid ${key}`);
  return value;
}
