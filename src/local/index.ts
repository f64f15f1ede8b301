export { type LocalModelOptions, loadLocalModel } from '../models/embedded/load.js';
export type { FetchProgress } from '../models/embedded/prepare.js';
