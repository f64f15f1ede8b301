import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ModelError } from '../../model.js';

/** The files of an imported model. */
export const ONNX_FILES = { graph: 'model.onnx', weights: 'weights.bin', tokenizer: 'tokenizer.json' } as const;

/** Matrices this small gain nothing from more. */
const MAX_THREADS = 8;

export interface SessionSettings {
  readonly threads?: number;
  /** The cores that this process may use, which caps the default number of threads. */
  readonly cores?: number;
}

/** Runs a graph on some tokens, and gives its outputs by name. */
export type Session<Output extends string> = (tokens: readonly number[]) => Promise<Record<Output, Float32Array>>;

/** Loads the folder that `writeOnnxFolder` wrote. */
export async function openSession<Output extends string>(
  path: string,
  { threads, cores = availableParallelism() }: SessionSettings = {},
): Promise<Session<Output>> {
  const { default: ort } = await import('onnxruntime-node');
  const session = await ort.InferenceSession.create(join(path, ONNX_FILES.graph), {
    intraOpNumThreads: threads ?? Math.min(cores, MAX_THREADS),
    // An arena would keep the memory of the longest prompt for good.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 3,
    // Idle threads must not spin on the cores that another model needs next.
    extra: { session: { force_spinning_stop: '1' } },
  });
  return async (tokens) => {
    const tensors = await session.run({ tokens: new ort.Tensor('int64', BigInt64Array.from(tokens, BigInt)) });
    const outputs = Object.entries(tensors).map(([name, { data }]) => [name, data as Float32Array] as const);
    if (outputs.some(([, values]) => values.some(Number.isNaN))) {
      throw new ModelError('invalid_reply', `The model in ${path} gave no probability: its weights are damaged.`);
    }
    return Object.fromEntries(outputs) as Record<Output, Float32Array>;
  };
}

/** The logarithm of the summed exponentials, which pools logits. */
export function logSumExp(logits: readonly number[] | Float32Array): number {
  const largest = Math.max(...logits);
  return largest + Math.log([...logits].reduce((sum, logit) => sum + Math.exp(logit - largest), 0));
}
