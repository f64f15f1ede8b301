import { open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfigError } from '../../../core/errors.js';
import { readJsonFile } from '../hub/json-file.js';
import { openSafetensors } from '../safetensors.js';
import { parseT5Config, T5_FILES, type T5Config } from './config.js';
import { encodeT5Graph } from './graph.js';
import { onnxGraph } from './onnx.js';
import { loadT5Tokenizer } from './tokenizer.js';
import { planWeights, type WeightOptions } from './weights.js';

/** All of a folder but its weights. Throws if the model cannot be imported. */
export async function readT5Source(sourceDir: string): Promise<{ config: T5Config; yes: number[]; no: number[] }> {
  const config = parseT5Config(await readJsonFile(join(sourceDir, 'config.json')));
  const tokenizer = await loadT5Tokenizer(join(sourceDir, T5_FILES.tokenizer));
  const yes = tokenizer.spellingsOf('yes');
  const no = tokenizer.spellingsOf('no');
  if (yes.length === 0 || no.length === 0) {
    throw new ConfigError('The model has no single token for "yes" and for "no": use one such as google/flan-t5-base.');
  }
  if (tokenizer.size > config.vocabulary) {
    throw new ConfigError("tokenizer.json has more tokens than the model's vocab_size: use the model's own tokenizer.");
  }
  return { config, yes, no };
}

/** Turns a folder of T5 safetensors into an ONNX graph, its weights and its tokenizer, in the folder `outDir`. */
export async function importT5(sourceDir: string, outDir: string, options: WeightOptions): Promise<void> {
  const { config, yes, no } = await readT5Source(sourceDir);
  const source = await openSafetensors(sourceDir);
  try {
    const graph = onnxGraph();
    const weights = planWeights(graph, source, options);
    await writeFile(join(outDir, T5_FILES.graph), await encodeT5Graph({ graph, weights, source, config }, yes, no));
    // Not `copyFile`, which would carry over a read-only mode.
    await writeFile(join(outDir, T5_FILES.tokenizer), await readFile(join(sourceDir, T5_FILES.tokenizer)));
    const file = await open(join(outDir, T5_FILES.weights), 'w');
    await weights.write(file).finally(() => file.close());
  } finally {
    await source.close();
  }
}
