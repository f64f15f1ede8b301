import type { EngineName } from './architecture.js';
import type { Snapshot } from './listing.js';

/** A default model. Its files are checked against these sums, whatever a hub or a mirror says. */
export interface DefaultModel extends Snapshot {
  readonly name: string;
  readonly engine: EngineName;
  /** It serves the judges, and only under its own name: its repository's name gives the model as any other is imported. */
  readonly isPart?: boolean;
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
  {
    name: 'local:entailment',
    engine: 'deberta',
    isPart: true,
    repo: 'MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli',
    commit: 'b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7',
    files: [
      { path: 'config.json', size: 1056, sum: '4132f0331b3d94b85de11ade18e48e0dae07d2d2' },
      { path: 'tokenizer.json', size: 8_648_889, sum: '08e1fd9af8a65c4ab19cb0b3f6e1a83ee911f8fb' },
      {
        path: 'model.safetensors',
        size: 870_182_606,
        sum: 'c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b',
      },
    ],
  },
  {
    name: 'local:quick-checker',
    engine: 't5',
    isPart: true,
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
  {
    name: 'local:encoder',
    engine: 'bert',
    isPart: true,
    repo: 'sentence-transformers/all-MiniLM-L6-v2',
    commit: '1110a243fdf4706b3f48f1d95db1a4f5529b4d41',
    files: [
      { path: 'config.json', size: 612, sum: '72b987fd805cfa2b58c4c8c952b274a11bfd5a00' },
      { path: 'tokenizer.json', size: 466_247, sum: 'cb202bfe2e3c98645018a6d12f182a434c9d3e02' },
      {
        path: 'model.safetensors',
        size: 90_868_376,
        sum: '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db',
      },
    ],
  },
];
