import { Q8_BLOCK, Q8_BLOCK_BYTES } from './quantize.js';

const ALIGNMENT = 32;
const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 } as const;
const TENSOR_TYPE = { f32: 0, q8: 8 } as const;

/** A value as GGUF stores it, after the number of its type. */
export type Field = Uint8Array;
export type Metadata = Record<string, Field>;

/** Makers of GGUF's typed values. */
export const field = {
  text: (value: string): Field => typed(VALUE_TYPE.string, [text(value)]),
  count: (value: number): Field => typed(VALUE_TYPE.uint32, [uint32(value)]),
  real: (value: number): Field => typed(VALUE_TYPE.float32, [new Uint8Array(Float32Array.of(value).buffer)]),
  flag: (value: boolean): Field => typed(VALUE_TYPE.bool, [Uint8Array.of(Number(value))]),
  texts: (values: string[]): Field => list(VALUE_TYPE.string, values.map(text)),
  integers: (values: number[]): Field => list(VALUE_TYPE.int32, values.map(uint32)),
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
  const fields = Object.entries(metadata);
  const parts = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(fields.length)];
  for (const [key, value] of fields) parts.push(text(key), value);
  let offset = 0;
  for (const tensor of tensors) {
    const type = isQuantized(tensor) ? TENSOR_TYPE.q8 : TENSOR_TYPE.f32;
    parts.push(text(tensor.name), uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(type), uint64(offset));
    offset += storedBytes(tensor) + padding(storedBytes(tensor)).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}

function typed(type: number, parts: readonly Uint8Array[]): Field {
  return Buffer.concat([uint32(type), ...parts]);
}

function list(type: number, items: readonly Uint8Array[]): Field {
  return typed(VALUE_TYPE.array, [uint32(type), uint64(items.length), ...items]);
}

function text(value: string): Uint8Array {
  return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function uint32(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer);
}

function uint64(value: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
}
