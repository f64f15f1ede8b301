import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Tensor } from 'onnxruntime-node';
import { abortError } from '../../../core/deadline.js';
import { type DecisionAnswer, ModelError } from '../../model.js';
import type { Engine } from '../engine/engine.js';
import { T5_FILES } from './config.js';
import { promptsOf } from './prompt.js';
import { loadT5Tokenizer } from './tokenizer.js';

/** Matrices this small gain nothing from more. */
const MAX_THREADS = 8;

export interface T5Settings {
  readonly threads?: number;
  /** The cores that this process may use, which caps the default number of threads. */
  readonly cores?: number;
}

/** Loads the folder that `importT5` wrote. */
export async function openT5(
  path: string,
  { threads, cores = availableParallelism() }: T5Settings = {},
): Promise<Engine> {
  const { default: ort } = await import('onnxruntime-node');
  const tokenizer = await loadT5Tokenizer(join(path, T5_FILES.tokenizer));
  const session = await ort.InferenceSession.create(join(path, T5_FILES.graph), {
    intraOpNumThreads: threads ?? Math.min(cores, MAX_THREADS),
    // An arena would keep the memory of the longest prompt for good.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 3,
    // Idle threads must not spin on the cores that the chat model needs next.
    extra: { session: { force_spinning_stop: '1' } },
  });
  return {
    async decide(request, signal) {
      const answers: DecisionAnswer[] = [];
      let inputTokens = 0;
      for (const { id, tokens } of promptsOf(request, tokenizer)) {
        if (signal.aborted) throw abortError(signal);
        const { yes, no } = await session.run({ tokens: new ort.Tensor('int64', BigInt64Array.from(tokens, BigInt)) });
        const probability = 1 / (1 + Math.exp(logSumExp(no) - logSumExp(yes)));
        if (Number.isNaN(probability)) {
          throw new ModelError('invalid_reply', `The model in ${path} gave no probability: its weights are damaged.`);
        }
        answers.push({ id, probability });
        inputTokens += tokens.length;
      }
      return { answers, usage: { inputTokens, outputTokens: answers.length } };
    },
  };
}

function logSumExp(tensor: Tensor | undefined): number {
  const logits = tensor?.data as Float32Array;
  const largest = Math.max(...logits);
  return largest + Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit - largest), 0));
}
