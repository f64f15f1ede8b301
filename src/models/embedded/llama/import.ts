import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { abortError } from '../../../core/deadline.js';
import { openSafetensors, type Safetensors } from '../safetensors.js';
import { type Architecture, type CopiedTensor, readArchitecture } from './architecture.js';
import { ggufHeader, isQuantized, type Metadata, padding, storedBytes } from './gguf.js';
import { quantizeQ8 } from './quantize.js';
import { cannotImport, readSourceJson } from './source.js';
import { readVocabulary } from './vocabulary.js';

/** Weights that a checkpoint may hold though the model does not use them: a cached table, and a tied copy. */
const REDUNDANT = /\.rotary_emb\.inv_freq$|^lm_head\.weight$/;

export interface ImportOptions {
  readonly signal?: AbortSignal;
  /** Bytes written, of all that the file will hold. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Writes a Transformers folder of the Llama architecture as a Q8_0 GGUF, a block at a time. A failure leaves no file. */
export async function importLlama(sourceDir: string, outFile: string, options: ImportOptions = {}): Promise<void> {
  const { signal, onProgress } = options;
  const architecture = readArchitecture(await readSourceJson(sourceDir, 'config.json'));
  const weights = await openSafetensors(sourceDir);
  try {
    requireExactly(architecture.tensors, weights);
    const vocabulary = await readVocabulary(sourceDir, architecture.vocabularySize);
    const file = createWriteStream(outFile);
    const closed = new Promise<void>((resolve) => file.once('close', () => resolve()));
    try {
      await pipeline(ggufBytes(architecture, vocabulary, weights, onProgress), file, { signal });
    } catch (error) {
      await closed;
      await rm(outFile, { force: true });
      throw signal?.aborted ? abortError(signal) : error;
    }
  } finally {
    await weights.close();
  }
}

function requireExactly(tensors: readonly CopiedTensor[], weights: Safetensors): void {
  for (const { source, shape } of tensors) weights.info(source, shape);
  const known = new Set(tensors.map(({ source }) => source));
  const extra = [...weights.tensors.keys()].find((name) => !known.has(name) && !REDUNDANT.test(name));
  if (extra) throw cannotImport(`it has weights that a plain Llama model lacks, such as ${extra}`);
}

async function* ggufBytes(
  { metadata, tensors, ropeFactors }: Architecture,
  vocabulary: Metadata,
  weights: Safetensors,
  onProgress: ImportOptions['onProgress'],
): AsyncGenerator<Uint8Array> {
  const derived = ropeFactors ? [{ name: 'rope_freqs.weight', shape: [ropeFactors.length] }] : [];
  yield ggufHeader({ ...metadata, ...vocabulary }, [...derived, ...tensors]);
  if (ropeFactors) yield Buffer.concat([new Uint8Array(ropeFactors.buffer), padding(ropeFactors.byteLength)]);

  const total = tensors.reduce((sum, tensor) => sum + storedBytes(tensor), 0);
  let done = 0;
  for (const tensor of tensors) {
    for await (const rows of tensor.headSize
      ? pairedHeads(tensor, tensor.headSize, weights)
      : weights.blocks(tensor.source)) {
      const bytes = isQuantized(tensor) ? quantizeQ8(rows) : rows.every(Number.isFinite) && new Uint8Array(rows.buffer);
      if (!bytes) throw cannotImport(`${tensor.source} holds a weight that is not a number, or too large`);
      yield bytes;
      done += bytes.length;
      onProgress?.(done, total);
    }
    yield padding(storedBytes(tensor));
  }
}

/** Transformers rotates row i of a head with row i + half; llama.cpp wants those two side by side. */
async function* pairedHeads(
  tensor: CopiedTensor,
  headSize: number,
  weights: Safetensors,
): AsyncGenerator<Float32Array> {
  const { rows, columns } = weights.info(tensor.source);
  for (let first = 0; first < rows; first += headSize) {
    const head = await weights.readRows(tensor.source, first, headSize);
    const paired = new Float32Array(head.length);
    for (let row = 0; row < headSize; row++) {
      const from = (row >> 1) + (row & 1) * (headSize / 2);
      paired.set(head.subarray(from * columns, (from + 1) * columns), row * columns);
    }
    yield paired;
  }
}
