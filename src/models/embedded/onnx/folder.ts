import { open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { openSafetensors, type Safetensors } from '../safetensors.js';
import { type OnnxGraph, onnxGraph } from './graph.js';
import { ONNX_FILES } from './session.js';
import { planWeights, type WeightOptions, type Weights } from './weights.js';

/** What the layers of a model are written with. */
export interface Parts {
  readonly graph: OnnxGraph;
  readonly weights: Weights;
  readonly source: Safetensors;
}

/** Turns a folder of safetensors into the graph that `encode` writes, its weights and its tokenizer, in `outDir`. */
export async function writeOnnxFolder(
  sourceDir: string,
  outDir: string,
  options: WeightOptions,
  encode: (parts: Parts) => Promise<Uint8Array> | Uint8Array,
): Promise<void> {
  const source = await openSafetensors(sourceDir);
  try {
    const graph = onnxGraph();
    const weights = planWeights(graph, source, options);
    await writeFile(join(outDir, ONNX_FILES.graph), await encode({ graph, weights, source }));
    // Not `copyFile`, which would carry over a read-only mode.
    await writeFile(join(outDir, ONNX_FILES.tokenizer), await readFile(join(sourceDir, ONNX_FILES.tokenizer)));
    const file = await open(join(outDir, ONNX_FILES.weights), 'w');
    await weights.write(file).finally(() => file.close());
  } finally {
    await source.close();
  }
}
