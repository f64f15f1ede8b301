import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';

/**
 * The cores that this process may keep busy. Node 20 does not see a container's CPU quota, and an engine with more
 * threads than that spends its share waiting for the ones that were put to sleep.
 */
export function usableCores(read: (path: string) => string = readOrEmpty, cores = availableParallelism()): number {
  const quotas: number[] = [];
  for (const line of read('/proc/self/cgroup').split('\n')) {
    const [, controllers, group] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    if (group === undefined || (controllers && !controllers.split(',').includes('cpu'))) continue;
    // A limit may be set on any group above ours, and inside a container only the root is visible.
    for (let path = group; ; path = posix.dirname(path)) {
      const file = (name: string): string => read(posix.join('/sys/fs/cgroup', controllers ? 'cpu' : '', path, name));
      const limit = controllers ? [file('cpu.cfs_quota_us'), file('cpu.cfs_period_us')] : file('cpu.max').split(' ');
      quotas.push(Number(limit[0]) / Number(limit[1]));
      if (path === '/') break;
    }
  }
  return Math.max(1, Math.floor(Math.min(cores, ...quotas.filter((quota) => quota > 0))));
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
