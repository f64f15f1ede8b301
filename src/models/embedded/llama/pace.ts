import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

/** The system counts time in hundredths of a second, so less work than this measures nothing. */
const WINDOW_MS = 300;
/** The part of a core that others may use before a thread gives way to them. */
const TOLERANCE = 0.35;

/** Runs one step of the engine: a batch, or a token. */
export type Pace = <T>(step: () => Promise<T>) => Promise<T>;

export interface Machine {
  readonly cores: number;
  /** Running totals in milliseconds: the clock, and the processor time of all other programs. */
  clocks(): { readonly wall: number; readonly others: number };
}

/**
 * Gives each step as many of the `most` threads as other programs have lately left cores for. llama.cpp's threads
 * wait for each other by spinning, so a single one that has to share its core slows them all many times over.
 */
export function paceByLoad(engine: { maxThreads: number }, most: number, machine: Machine = thisMachine()): Pace {
  let threads = most;
  let wall = 0;
  let others = 0;
  return async (step) => {
    const before = machine.clocks();
    engine.maxThreads = threads;
    try {
      return await step();
    } finally {
      // A context keeps for good the limit under which it was created.
      engine.maxThreads = most;
      const after = machine.clocks();
      wall += after.wall - before.wall;
      others += after.others - before.others;
      if (wall >= WINDOW_MS) {
        threads = Math.max(1, Math.min(most, Math.floor(machine.cores - others / wall + TOLERANCE)));
        [wall, others] = [0, 0];
      }
    }
  };
}

function thisMachine(): Machine {
  return {
    cores: cpus().length || Number.POSITIVE_INFINITY,
    clocks() {
      const { user, system } = process.cpuUsage();
      return { wall: performance.now(), others: busyMs() - (user + system) / 1000 };
    },
  };
}

function busyMs(): number {
  try {
    // On Linux, `cpus` also asks each core for its frequency, which can take milliseconds.
    const [, user, nice, system] = readFileSync('/proc/stat', 'utf8').split(/\s+/, 4);
    return (Number(user) + Number(nice) + Number(system)) * 10 || 0;
  } catch {
    return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  }
}
