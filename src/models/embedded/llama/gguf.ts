import { GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';
import { Q8_BLOCK, Q8_BLOCK_BYTES } from './quantize.js';

const ALIGNMENT = 32;

export interface Field {
  readonly type: GGUFValueType;
  readonly subType?: GGUFValueType;
  readonly value: unknown;
}
export type Metadata = Record<string, Field>;

/** Makers of GGUF's typed values. */
export const field = {
  text: (value: string): Field => ({ type: GGUFValueType.STRING, value }),
  count: (value: number): Field => ({ type: GGUFValueType.UINT32, value }),
  real: (value: number): Field => ({ type: GGUFValueType.FLOAT32, value }),
  flag: (value: boolean): Field => ({ type: GGUFValueType.BOOL, value }),
  texts: (value: string[]): Field => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.STRING, value }),
  integers: (value: number[]): Field => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.INT32, value }),
};

export interface TensorLayout {
  readonly name: string;
  /** Rows first, as PyTorch has it. GGUF lists the sizes the other way round. */
  readonly shape: readonly number[];
}

/** Matrices are stored as Q8_0 where their rows divide into its blocks. All else stays 32-bit. */
export function isQuantized({ shape }: TensorLayout): boolean {
  return shape.length === 2 && (shape[1] as number) % Q8_BLOCK === 0;
}

export function storedBytes(tensor: TensorLayout): number {
  const weights = tensor.shape.reduce((product, size) => product * size, 1);
  return isQuantized(tensor) ? (weights / Q8_BLOCK) * Q8_BLOCK_BYTES : weights * 4;
}

/** The zeros that follow the header, or a tensor, of this many bytes. */
export function padding(bytes: number): Uint8Array {
  return new Uint8Array((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

/** All of a GGUF file that comes before the weights of its first tensor. */
export function ggufHeader(metadata: Metadata, tensors: readonly TensorLayout[]): Uint8Array {
  const typed = { version: { value: 3 }, tensor_count: { value: BigInt(tensors.length) }, ...metadata };
  // The library writes no table of tensors, so it must not pad before ours.
  const parts = [serializeGgufMetadata(typed as unknown as GGUFTypedMetadata, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    const type = isQuantized(tensor) ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
    parts.push(uint64(name.length), name, uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(type), uint64(offset));
    offset += storedBytes(tensor) + padding(storedBytes(tensor)).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}

function uint32(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer);
}

function uint64(value: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
}
