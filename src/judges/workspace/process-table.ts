import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Linux only, where the system tells it. */
  readonly session?: number;
  /** Linux only: the start in clock ticks, which tells a process from a later one with its id. */
  readonly started?: number;
  /** Whether the process was started with this text in its environment. */
  carries(mark: string): boolean;
}

/** The living processes. It is synchronous, because it must also work while this process exits. */
export function listProcesses(): ProcessEntry[] {
  if (!existsSync('/proc/self/stat')) return listWithPs();
  return readdirSync('/proc').flatMap((name) => {
    const entry = /^\d+$/.test(name) ? readProcess(Number(name)) : undefined;
    return entry ? [entry] : [];
  });
}

/** One process from Linux's /proc, unless it has ended. */
export function readProcess(pid: number): ProcessEntry | undefined {
  const stat = readProcFile(pid, 'stat');
  // The name in parentheses may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (stat === '' || fields[0] === 'Z') return undefined;
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    started: Number(fields[19]),
    carries: (mark) => readProcFile(pid, 'environ').includes(mark),
  };
}

function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    // It has just ended, or it is another user's.
    return '';
  }
}

function listWithPs(): ProcessEntry[] {
  const withEnvironment = process.platform === 'darwin' ? ['-E'] : [];
  const { stdout } = spawnSync('ps', ['-A', '-ww', ...withEnvironment, '-o', 'pid=,ppid=,pgid=,command='], {
    encoding: 'latin1',
    maxBuffer: 2 ** 26,
    timeout: 5000,
  });
  return Array.from((stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm), ([, pid, parent, group, line = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    carries: (mark) => line.includes(mark),
  }));
}
