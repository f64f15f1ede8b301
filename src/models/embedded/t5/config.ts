import { ConfigError, requireWholeNumber } from '../../../core/errors.js';

export interface T5Config {
  readonly vocabulary: number;
  readonly width: number;
  readonly heads: number;
  readonly headWidth: number;
  readonly innerWidth: number;
  readonly encoderLayers: number;
  readonly decoderLayers: number;
  readonly buckets: number;
  readonly maxDistance: number;
  readonly epsilon: number;
  readonly gated: boolean;
  readonly tied: boolean;
  readonly scalesOutput: boolean;
  readonly startToken: number;
}

/** What the graph needs from a `config.json`. Absent fields take the defaults of Hugging Face Transformers. */
export function parseT5Config(json: Readonly<Record<string, unknown>>): T5Config {
  const whole = (key: string, fallback?: number, min = 1): number => {
    const value = json[key] ?? fallback;
    requireWholeNumber(`${key} in the model's config.json`, value, min);
    return value as number;
  };
  const feedForward = json.feed_forward_proj ?? 'relu';
  if (feedForward !== 'relu' && feedForward !== 'gated-gelu') {
    throw new ConfigError(
      `The model's feed_forward_proj is ${JSON.stringify(feedForward)}: use a T5 model with "relu" or "gated-gelu".`,
    );
  }
  const tied = json.tie_word_embeddings !== false;
  return {
    vocabulary: whole('vocab_size'),
    width: whole('d_model'),
    heads: whole('num_heads'),
    headWidth: whole('d_kv'),
    innerWidth: whole('d_ff'),
    encoderLayers: whole('num_layers'),
    decoderLayers: whole('num_decoder_layers', whole('num_layers')),
    buckets: whole('relative_attention_num_buckets', 32, 4),
    maxDistance: whole('relative_attention_max_distance', 128),
    epsilon: typeof json.layer_norm_epsilon === 'number' ? json.layer_norm_epsilon : 1e-6,
    gated: feedForward === 'gated-gelu',
    tied,
    // Transformers 5 saves this apart from the tying, which used to imply it.
    scalesOutput: typeof json.scale_decoder_outputs === 'boolean' ? json.scale_decoder_outputs : tied,
    startToken: whole('decoder_start_token_id', 0, 0),
  };
}
