export { type LocalModelOptions, loadLocalModel } from './load.js';
export type { FetchProgress } from './prepare.js';
