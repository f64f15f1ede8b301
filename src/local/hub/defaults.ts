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
    repo: 'google/flan-t5-base',
    commit: '7bcac572ce56db69c1ea7c8af255c5d7c9672fc2',
    files: [
      { path: 'config.json', size: 1404, sum: 'd41e16cd4cd58621695da4f94132f516d07251af' },
      { path: 'tokenizer.json', size: 2_424_064, sum: 'fc669fbad1a6a82119ca3e1fa75db33ee22ca47d' },
      {
        path: 'model.safetensors',
        size: 990_345_061,
        sum: '1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8',
      },
    ],
  },
];
