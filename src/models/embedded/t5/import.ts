import { join } from 'node:path';
import { ConfigError } from '../../../core/errors.js';
import { readJsonFile } from '../hub/json-file.js';
import { writeOnnxFolder } from '../onnx/folder.js';
import { ONNX_FILES } from '../onnx/session.js';
import type { WeightOptions } from '../onnx/weights.js';
import { parseT5Config, type T5Config } from './config.js';
import { encodeT5Graph } from './graph.js';
import { loadT5Tokenizer } from './tokenizer.js';

/** All of a folder but its weights. Throws if the model cannot be imported. */
export async function readT5Source(sourceDir: string): Promise<{ config: T5Config; yes: number[]; no: number[] }> {
  const config = parseT5Config(await readJsonFile(join(sourceDir, 'config.json')));
  const tokenizer = await loadT5Tokenizer(join(sourceDir, ONNX_FILES.tokenizer));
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
  await writeOnnxFolder(sourceDir, outDir, options, (parts) => encodeT5Graph({ ...parts, config }, yes, no));
}
