import { spawnSync } from 'node:child_process';
import { listProcesses, type ProcessEntry, readProcess } from './process-table.js';

const MAX_ROUNDS = 20;

export interface ProcessTree {
  /** Asks every member to end, so that it can clean up. */
  terminate(): void;
  /** Ends every member, without yielding to the event loop. */
  kill(): void;
  isAlive(): boolean;
}

/**
 * All that the detached process `root` started. A signal to its group is not enough: a child may make a group or a
 * session of its own, and lose its parent too. So a member is also known by descent, or by the `mark` that it inherited
 * in its environment.
 */
export function processTree(root: number, mark: string): ProcessTree {
  if (process.platform === 'win32') return windowsTree(root);
  const born = readProcess(root)?.started ?? readProcess(process.pid)?.started ?? 0;
  // A member that is known only by descent must stay known once its parent has ended.
  const seen = new Set<string>();
  const identity = ({ pid, started }: ProcessEntry): string => `${pid}@${started}`;

  function members(): number[] {
    const younger = listProcesses().filter(({ started = born }) => started >= born);
    const found = new Set(
      younger.filter(
        (entry) => entry.group === root || entry.session === root || seen.has(identity(entry)) || entry.carries(mark),
      ),
    );
    for (const member of found) {
      seen.add(identity(member));
      for (const entry of younger) if (entry.parent === member.pid) found.add(entry);
    }
    return Array.from(found, ({ pid }) => pid);
  }

  function kill(): void {
    // Stopped processes cannot fork, so the list soon stands still.
    const stopped = new Set<number>();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const running = members().filter((pid) => !stopped.has(pid));
      if (running.length === 0) break;
      send(running, 'SIGSTOP');
      for (const pid of running) stopped.add(pid);
    }
    send([-root, ...stopped], 'SIGKILL');
  }
  return { terminate: () => void send(members(), 'SIGTERM'), kill, isAlive: () => members().length > 0 };
}

function windowsTree(root: number): ProcessTree {
  const isAlive = (): boolean => send([root], 0);
  const kill = (): void => {
    if (isAlive()) spawnSync('taskkill', ['/pid', String(root), '/t', '/f'], { windowsHide: true });
  };
  return { terminate: kill, kill, isAlive };
}

/** Whether any of these processes was there to take the signal. */
function send(pids: readonly number[], signal: NodeJS.Signals | 0): boolean {
  let reached = false;
  for (const pid of pids) {
    try {
      reached = process.kill(pid, signal);
    } catch {
      // It has ended already, or has become another user's.
    }
  }
  return reached;
}
