import type { EngineName } from './architecture.js';
import type { Snapshot } from './listing.js';

/** A default model. Its files are checked against these sums, whatever a hub or a mirror says. */
export interface DefaultModel extends Snapshot {
  readonly name: string;
  readonly engine: EngineName;
}

export const DEFAULT_MODELS: readonly DefaultModel[] = [
  {
    name: 'local',
    engine: 'llama',
    repo: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    commit: '31b70e2e869a7173562077fd711b654946d38674',
    files: [
      { path: 'config.json', size: 908, sum: '207e75b189e8d8b72a8966dddcce5502f653e5ba' },
      { path: 'tokenizer.json', size: 2_104_556, sum: 'f922b1797f0c88e71addc8393787831f2477a4bd' },
      { path: 'tokenizer_config.json', size: 3764, sum: '8c7b22013909450429303ed10be4398bd63f5457' },
      {
        path: 'model.safetensors',
        size: 3_422_777_952,
        sum: 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
      },
    ],
  },
  {
    name: 'local:checker',
    engine: 't5',
    repo: 'google/flan-t5-large',
    commit: '0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a',
    files: [
      { path: 'config.json', size: 662, sum: '52d6c53a0bc88c7d1fe251e9643ce8aaf1c13e2e' },
      { path: 'tokenizer.json', size: 2_424_064, sum: 'fc669fbad1a6a82119ca3e1fa75db33ee22ca47d' },
      {
        path: 'model.safetensors',
        size: 3_132_668_804,
        sum: 'a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e',
      },
    ],
  },
];
