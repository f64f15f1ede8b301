import { join } from 'node:path';
import { requireWholeNumber } from '../../../core/errors.js';
import { readJsonFile } from '../hub/json-file.js';
import { writeOnnxFolder } from '../onnx/folder.js';
import type { WeightOptions } from '../onnx/weights.js';
import { encodeBertGraph, encodeDebertaGraph } from './graph.js';

export interface BertConfig {
  readonly vocabulary: number;
  readonly width: number;
  readonly innerWidth: number;
  readonly heads: number;
  readonly layers: number;
  readonly positions: number;
  readonly epsilon: number;
  /** DeBERTa's rows of distances in each direction. */
  readonly buckets: number;
  readonly labels: number;
}

/**
 * Imports the sentence encoder or the entailment model. Only the pinned checkpoints come here: the heads are fitted to
 * one, and the order of the labels is the other's.
 */
export async function importBert(sourceDir: string, outDir: string, options: WeightOptions): Promise<void> {
  const json = await readJsonFile(join(sourceDir, 'config.json'));
  const whole = (key: string, fallback?: number): number => {
    const value = json[key] ?? fallback;
    requireWholeNumber(`${key} in the model's config.json`, value, 1);
    return value as number;
  };
  const config: BertConfig = {
    vocabulary: whole('vocab_size'),
    width: whole('hidden_size'),
    innerWidth: whole('intermediate_size'),
    heads: whole('num_attention_heads'),
    layers: whole('num_hidden_layers'),
    positions: whole('max_position_embeddings'),
    epsilon: Number(json.layer_norm_eps),
    buckets: whole('position_buckets', 256),
    labels: 3,
  };
  const encode = json.model_type === 'bert' ? encodeBertGraph : encodeDebertaGraph;
  await writeOnnxFolder(sourceDir, outDir, options, (parts) => encode({ ...parts, config }));
}
