import { getLlama, LlamaLogLevel, type LlamaModel } from 'node-llama-cpp';
import { type Pace, paceByLoad } from './pace.js';
import { type PromptWriter, promptWriter } from './prompt.js';
import { promptReader, type Reader } from './reader.js';

export interface LlamaSettings {
  /** The most tokens in a prompt and its reply. The model's own limit is the default, and the most. */
  readonly contextSize?: number;
  /** Exactly this many. By default their number follows the cores that are free. */
  readonly threads?: number;
  /** The cores that this process may use, which caps the default number of threads. */
  readonly cores?: number;
}

export interface LoadedLlama {
  readonly model: LlamaModel;
  readonly writePrompt: PromptWriter;
  readonly reader: Reader;
  readonly pace: Pace;
}

/** Loads a GGUF with the prebuilt llama.cpp, onto the GPU as far as it fits. */
export async function loadLlama(path: string, settings: LlamaSettings = {}): Promise<LoadedLlama> {
  const llama = await getLlama({
    build: 'never',
    skipDownload: true,
    progressLogs: false,
    logLevel: LlamaLogLevel.error,
    logger: (_level, message) => console.error(message),
  });
  // Efficiency cores and second hardware threads slow llama.cpp down, and `cpuMathCores` leaves them out.
  const threads = settings.threads ?? Math.max(1, Math.min(llama.cpuMathCores, settings.cores ?? Infinity));
  llama.maxThreads = threads;
  const model = await llama.loadModel({ modelPath: path });
  const limit = Math.min(settings.contextSize ?? Infinity, model.trainContextSize);
  const pace: Pace = settings.threads === undefined ? paceByLoad(llama, threads) : (step) => step();
  return { model, pace, writePrompt: promptWriter(model), reader: promptReader(model, limit, pace) };
}
