import type { FileHandle } from 'node:fs/promises';
import { abortError } from '../../../core/deadline.js';
import type { Safetensors } from '../safetensors.js';
import type { ExternalData, OnnxGraph } from './graph.js';
import { ONNX_FILES } from './session.js';

/** Weights that share one scale when stored in 8 bits. */
const BLOCK = 32;
/** Tensors start on a page, so that the runtime can map them instead of copying. */
const ALIGNMENT = 4096;

export interface WeightOptions {
  readonly bits: 8 | 32;
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Puts a model's tensors into a graph at once, and their bytes into the weights file afterwards. */
export interface Weights {
  /** A 32-bit tensor that is stored with `shape`, and that the graph sees with `dims`. */
  tensor(name: string, shape: readonly number[], dims?: readonly number[]): string;
  /** The rows of `input` through the matrix `name`. */
  linear(input: string, name: string, outputs: number, inputs: number): string;
  /** The same for a matrix that serves several inputs. */
  matrix(name: string, outputs: number, inputs: number): (input: string) => string;
  write(file: FileHandle): Promise<void>;
}

interface Copy {
  readonly name: string;
  readonly values: ExternalData;
  /** Set for a tensor in 8 bits. */
  readonly scales?: ExternalData;
}

export function planWeights(graph: OnnxGraph, source: Safetensors, options: WeightOptions): Weights {
  const copies: Copy[] = [];
  let end = 0;
  const reserve = (length: number): ExternalData => {
    const offset = Math.ceil(end / ALIGNMENT) * ALIGNMENT;
    end = offset + length;
    return { location: ONNX_FILES.weights, offset, length };
  };
  const tensor: Weights['tensor'] = (name, shape, dims = shape) => {
    const { rows, columns } = source.info(name, shape);
    const values = reserve(rows * columns * 4);
    copies.push({ name, values });
    return graph.external('float32', dims, values);
  };
  const matrix: Weights['matrix'] = (name, outputs, inputs) => {
    if (options.bits === 32 || inputs % BLOCK !== 0) {
      const values = tensor(name, [outputs, inputs]);
      return (input) => graph.op('Gemm', [input, values], { transB: 1 });
    }
    source.info(name, [outputs, inputs]);
    const blocks = inputs / BLOCK;
    const copy = { name, values: reserve(outputs * inputs), scales: reserve(outputs * blocks * 4) };
    copies.push(copy);
    const values = graph.external('uint8', [outputs, blocks, BLOCK], copy.values);
    const scales = graph.external('float32', [outputs, blocks], copy.scales);
    const attributes = { K: inputs, N: outputs, bits: 8, block_size: BLOCK, accuracy_level: 4 };
    return (input) => graph.op('com.microsoft:MatMulNBits', [input, values, scales], attributes);
  };
  return {
    tensor,
    matrix,
    linear: (input, name, outputs, inputs) => matrix(name, outputs, inputs)(input),
    async write(file) {
      for (const { name, values, scales } of copies) {
        let valuesAt = values.offset;
        let scalesAt = scales?.offset ?? 0;
        for await (const block of source.blocks(name)) {
          if (options.signal?.aborted) throw abortError(options.signal);
          const packed = scales && quantize(block);
          valuesAt += await writeAt(file, packed?.codes ?? block, valuesAt);
          if (packed) scalesAt += await writeAt(file, packed.scales, scalesAt);
          options.onProgress?.(Math.max(valuesAt, scalesAt), end);
        }
      }
    },
  };
}

/** Symmetric codes around 128, which is the operator's default zero point. */
function quantize(values: Float32Array): { codes: Uint8Array; scales: Float32Array } {
  const codes = new Uint8Array(values.length);
  const scales = new Float32Array(values.length / BLOCK);
  for (let start = 0; start < values.length; start += BLOCK) {
    let largest = 0;
    for (let i = start; i < start + BLOCK; i++) largest = Math.max(largest, Math.abs(values[i] as number));
    scales[start / BLOCK] = largest / 127;
    const factor = largest > 0 ? 127 / largest : 0;
    for (let i = start; i < start + BLOCK; i++) codes[i] = (values[i] as number) * factor + 128.5;
  }
  return { codes, scales };
}

/** A nearly full disk takes part of a write without an error, and reports one only for the rest. */
async function writeAt(file: FileHandle, data: Uint8Array | Float32Array, position: number): Promise<number> {
  for (let done = 0; done < data.byteLength; ) {
    done += (await file.write(data, done, data.byteLength - done, position + done)).bytesWritten;
  }
  return data.byteLength;
}
