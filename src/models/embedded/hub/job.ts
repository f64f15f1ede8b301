import type { EngineName } from './architecture.js';
import type { FetchProgress } from './progress.js';

/** What every step of preparing one model shares. */
export interface Job {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  report(phase: FetchProgress['phase'], done?: number, total?: number): void;
  beforeFetch(engine: EngineName): void;
}
