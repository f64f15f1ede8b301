import { join } from 'node:path';
import { ConfigError } from '../../../core/errors.js';
import type { Job } from './job.js';

export const ENGINES = ['llama', 't5', 'bert', 'deberta'] as const;
export type EngineName = (typeof ENGINES)[number];

/** Raise one whenever that importer would write a model that answers differently. */
const IMPORTER_VERSIONS = { llama: 1, t5: 1, bert: 1, deberta: 1 } as const;
/** A T5 model above this many weights is stored in 8 bits, so that it fits in memory beside the chat model. */
const MAX_32_BIT_WEIGHTS = 400e6;

/** The files beside the weights that an importer needs, and those that it reads if they are there. */
const REQUIRED_FILES = ['config.json', 'tokenizer.json'];
const OPTIONAL_FILES = {
  llama: ['tokenizer_config.json', 'chat_template.jinja'],
  t5: [],
  bert: [],
  deberta: [],
} as const;

/** How one model's safetensors become something that its engine opens. */
export interface Importer {
  readonly engine: EngineName;
  /** The name of the result's folder in the cache. */
  readonly format: string;
  /** What the engine opens, within that folder. */
  readonly entry: string;
  /** All that decides the result, apart from the source files. */
  readonly settings: string;
  readonly estimatedBytes: number;
  /** Refuses a variant or a tokenizer that `run` would, without needing the weights. */
  check(sourceDir: string): Promise<void>;
  run(sourceDir: string, outDir: string, job: Job): Promise<void>;
}

/** The folders in which this version may find a model. Other versions of the importers keep theirs beside them. */
export function formatsFor(env: NodeJS.ProcessEnv): { readonly gguf: string } & Record<EngineName, string> {
  const bits = env.VERIDICT_T5_BITS;
  if (bits && bits !== '8' && bits !== '32') {
    throw new ConfigError(`VERIDICT_T5_BITS must be 8 or 32, not ${JSON.stringify(bits)}.`);
  }
  return {
    gguf: 'gguf',
    llama: `llama-v${IMPORTER_VERSIONS.llama}`,
    t5: `t5-v${IMPORTER_VERSIONS.t5}${bits ? `-${bits}bit` : ''}`,
    bert: `bert-v${IMPORTER_VERSIONS.bert}`,
    deberta: `deberta-v${IMPORTER_VERSIONS.deberta}`,
  };
}

/** The engine for a `config.json`, or `undefined` for an architecture that has no importer. */
export function engineFor(config: Readonly<Record<string, unknown>>): EngineName | undefined {
  return config.model_type === 'llama' || config.model_type === 't5' ? config.model_type : undefined;
}

export function unsupported(place: string, config: Readonly<Record<string, unknown>>): ConfigError {
  const type = JSON.stringify(config.model_type ?? 'unknown');
  return new ConfigError(
    `${place} has the architecture ${type}, and only llama and t5 are imported: use a GGUF of it.`,
  );
}

/** The files beside the weights to import, out of those that a repository or folder has. */
export function sideFiles(engine: EngineName, available: readonly string[], place: string): string[] {
  const missing = REQUIRED_FILES.find((file) => !available.includes(file));
  if (missing) throw new ConfigError(`${place} lacks ${missing}: use a model that has it, or a GGUF file.`);
  return [...REQUIRED_FILES, ...OPTIONAL_FILES[engine].filter((file) => available.includes(file))];
}

export function importerFor(
  engine: EngineName,
  config: Readonly<Record<string, unknown>>,
  sourceBytes: number,
  env: NodeJS.ProcessEnv,
): Importer {
  const format = formatsFor(env)[engine];
  const weights = sourceBytes / (/16$/.test(String(config.dtype ?? config.torch_dtype)) ? 2 : 4);
  const hooks = ({ signal, report }: Job): { signal: AbortSignal; onProgress(done: number, total: number): void } => ({
    signal,
    onProgress: (done, total) => report('import', done, total),
  });
  if (engine === 'llama') {
    const entry = 'model.gguf';
    const run: Importer['run'] = async (sourceDir, outDir, job) => {
      const { importLlama } = await import('../llama/import.js');
      await importLlama(sourceDir, join(outDir, entry), hooks(job));
    };
    const check: Importer['check'] = async (sourceDir) => {
      const { readArchitecture } = await import('../llama/architecture.js');
      const { readVocabulary } = await import('../llama/vocabulary.js');
      await readVocabulary(sourceDir, readArchitecture(config).vocabularySize);
    };
    return { engine, format, entry, settings: format, estimatedBytes: weights * 1.1, check, run };
  }
  if (engine !== 't5') {
    const run: Importer['run'] = async (sourceDir, outDir, job) => {
      const { importBert } = await import('../bert/import.js');
      await importBert(sourceDir, outDir, { bits: engine === 'bert' ? 32 : 8, ...hooks(job) });
    };
    // Only pinned files come here, so there is nothing to refuse.
    return { engine, format, entry: '.', settings: format, estimatedBytes: weights * 4, check: async () => {}, run };
  }
  const isLarge = weights > MAX_32_BIT_WEIGHTS;
  const bits = (env.VERIDICT_T5_BITS ? env.VERIDICT_T5_BITS === '8' : isLarge) ? 8 : 32;
  const run: Importer['run'] = async (sourceDir, outDir, job) => {
    const { importT5 } = await import('../t5/import.js');
    await importT5(sourceDir, outDir, { bits, ...hooks(job) });
  };
  const check: Importer['check'] = async (sourceDir) => {
    const { readT5Source } = await import('../t5/import.js');
    await readT5Source(sourceDir);
  };
  const settings = `t5-v${IMPORTER_VERSIONS.t5}-${bits}bit`;
  return { engine, format, entry: '.', settings, estimatedBytes: weights * (bits === 8 ? 2 : 4), check, run };
}
