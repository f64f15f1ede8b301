import { type FileHandle, open, readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ConfigError, messageOf } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';

export const SAFETENSORS_INDEX = 'model.safetensors.index.json';

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
/** Small enough that work on one block keeps the event loop waiting for a few milliseconds at most. */
const BLOCK_VALUES = 1 << 18;
const BYTES_PER_VALUE = new Map([
  ['F32', 4],
  ['F16', 2],
  ['BF16', 2],
]);

export interface TensorInfo {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  /** A row is the last dimension, so a vector has one row. */
  readonly rows: number;
  readonly columns: number;
}

/** The weights of a folder, read from disk as they are asked for. */
export interface Safetensors {
  readonly tensors: ReadonlyMap<string, TensorInfo>;
  /** Throws unless the tensor exists, with that shape if one is given. */
  info(name: string, shape?: readonly number[]): TensorInfo;
  /** `count` rows from row `start`, by default all, as 32-bit floats. */
  readRows(name: string, start?: number, count?: number): Promise<Float32Array>;
  /** The whole tensor in order, as blocks of whole rows, about a megabyte each. */
  blocks(name: string): AsyncGenerator<Float32Array>;
  close(): Promise<void>;
}

interface StoredTensor extends TensorInfo {
  readonly path: string;
  readonly handle: FileHandle;
  readonly offset: number;
}

/** Opens a folder's safetensors, sharded or not. The caller closes it. */
export async function openSafetensors(folder: string): Promise<Safetensors> {
  const handles: FileHandle[] = [];
  const tensors = new Map<string, StoredTensor>();
  const close = async (): Promise<void> => {
    await Promise.all(handles.map((handle) => handle.close()));
  };
  try {
    for (const file of await weightFilesIn(folder)) {
      const path = join(folder, file);
      const handle = await open(path).catch((error: unknown) => {
        throw malformed(path, messageOf(error));
      });
      handles.push(handle);
      for (const tensor of await readHeader(path, handle)) {
        if (tensors.has(tensor.name)) throw malformed(path, `another file holds ${tensor.name} too`);
        tensors.set(tensor.name, tensor);
      }
    }
  } catch (error) {
    await close();
    throw error;
  }

  const info = (name: string, shape?: readonly number[]): StoredTensor => {
    const tensor = tensors.get(name);
    if (!tensor) throw new ConfigError(`The weights in ${folder} lack the tensor ${name}: use a complete model.`);
    if (shape && String(shape) !== String(tensor.shape)) {
      throw malformed(tensor.path, `${name} has the shape [${tensor.shape}], where config.json implies [${shape}]`);
    }
    return tensor;
  };
  return {
    tensors,
    info,
    close,
    readRows: async (name, start, count) => readRows(info(name), start, count),
    async *blocks(name) {
      const tensor = info(name);
      const step = Math.max(1, Math.floor(BLOCK_VALUES / tensor.columns));
      for (let row = 0; row < tensor.rows; row += step) yield readRows(tensor, row, Math.min(step, tensor.rows - row));
    },
  };
}

/** The files that hold a folder's weights: `model.safetensors`, else those that its index names, else all. */
export async function weightFilesIn(folder: string): Promise<string[]> {
  const files = await readdir(folder).catch((error: unknown) => {
    throw new ConfigError(`Cannot read the model's folder (${messageOf(error)}): check the path.`);
  });
  if (files.includes('model.safetensors')) return ['model.safetensors'];
  if (files.includes(SAFETENSORS_INDEX)) {
    const path = join(folder, SAFETENSORS_INDEX);
    return shardsOf(await readFile(path, 'utf8'), path);
  }
  const found = files.filter((file) => file.endsWith('.safetensors')).sort();
  if (found.length > 0) return found;
  throw new ConfigError(`${folder} holds no .safetensors file: save the weights in that format, or use a GGUF file.`);
}

/** The files that the text of an index names. */
export function shardsOf(index: string, path: string): string[] {
  const map = parseObject(index, path).weight_map;
  const shards = [...new Set(isRecord(map) ? Object.values(map) : [])];
  const isBeside = (file: unknown): file is string => typeof file === 'string' && file === basename(file);
  if (shards.length === 0 || !shards.every(isBeside)) throw malformed(path, 'weight_map must name files beside it');
  return shards.sort();
}

async function readHeader(path: string, handle: FileHandle): Promise<StoredTensor[]> {
  const { size } = await handle.stat();
  const prefix = Buffer.from(await readBytes(path, handle, 0, 8));
  const length = Number(prefix.readBigUInt64LE());
  if (length > Math.min(MAX_HEADER_BYTES, size - 8)) {
    const isPointer = prefix.toString() === 'version ';
    throw malformed(path, isPointer ? 'it is a Git LFS pointer' : 'it does not start with a safetensors header');
  }
  const { __metadata__: _, ...entries } = parseObject(
    Buffer.from(await readBytes(path, handle, 8, length)).toString(),
    path,
  );
  return Object.entries(entries).map(([name, entry]) => {
    const { dtype, shape, data_offsets: range } = isRecord(entry) ? entry : ({} as Record<string, unknown>);
    if (typeof dtype !== 'string' || !areCounts(shape) || !areCounts(range) || range.length !== 2) {
      throw malformed(path, `the entry of ${name} is invalid`);
    }
    const [begin, end] = range as [number, number];
    const columns = shape.at(-1) ?? 1;
    const rows = shape.slice(0, -1).reduce((product, extent) => product * extent, 1);
    const width = BYTES_PER_VALUE.get(dtype);
    if (width && end - begin !== rows * columns * width) throw malformed(path, `${name} does not fit its shape`);
    if (8 + length + end > size) throw malformed(path, 'it is cut short');
    return { name, dtype, shape, rows, columns, path, handle, offset: 8 + length + begin };
  });
}

async function readRows(tensor: StoredTensor, start = 0, count = tensor.rows - start): Promise<Float32Array> {
  const { name, dtype, columns, path } = tensor;
  const width = BYTES_PER_VALUE.get(dtype);
  if (!width) throw new ConfigError(`${name} in ${path} is stored as ${dtype}: use F32, F16 or BF16 weights.`);
  if (!areCounts([start, count]) || start + count > tensor.rows) {
    throw new RangeError(`${name} has ${tensor.rows} rows, so ${count} cannot be read from row ${start}.`);
  }
  const bytes = await readBytes(path, tensor.handle, tensor.offset + start * columns * width, count * columns * width);
  if (dtype === 'F32') return new Float32Array(bytes);
  return dtype === 'BF16' ? fromBfloat16(new Uint16Array(bytes)) : fromFloat16(new Uint16Array(bytes));
}

function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
  return new Float32Array(bits.buffer);
}

let float16Table: Float32Array | undefined;

function fromFloat16(halves: Uint16Array): Float32Array {
  float16Table ??= Float32Array.from({ length: 1 << 16 }, (_, half) => {
    const exponent = (half >> 10) & 31;
    const fraction = (half & 1023) / 1024;
    const sign = half >> 15 ? -1 : 1;
    if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
    return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
  });
  const values = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) values[i] = float16Table[halves[i] as number] as number;
  return values;
}

async function readBytes(path: string, handle: FileHandle, position: number, length: number): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  for (let done = 0; done < length; ) {
    const { bytesRead } = await handle.read(bytes, done, length - done, position + done);
    if (bytesRead === 0) throw malformed(path, 'it is cut short');
    done += bytesRead;
  }
  return bytes.buffer;
}

function parseObject(text: string, path: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {
    // Reported below, like any other value that is no object.
  }
  throw malformed(path, 'its list of tensors is not a JSON object');
}

function areCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);
}

function malformed(path: string, reason: string): ConfigError {
  return new ConfigError(`Cannot read the weights in ${path} (${reason}): download or save the model again.`);
}
