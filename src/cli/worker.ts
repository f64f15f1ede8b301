import { work } from '../server/worker.js';
import type { ExitStatus } from './exit.js';
import { runUntilStopped, type ServiceFlags } from './service-process.js';

export function worker(flags: ServiceFlags): Promise<ExitStatus> {
  return runUntilStopped(flags, work);
}
