import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const { env } = process;

export const MODEL = env.BENCH_MODEL || 'local';
export const CHECKER = env.BENCH_CHECKER || 'local:checker';
export const THREADS = count('BENCH_THREADS') ?? availableParallelism();
/** At most this many cases in each part of a row. */
export const MOST_CASES = count('BENCH_CASES') ?? Number.POSITIVE_INFINITY;

const CLOCKS = { wall: () => performance.now() / 1000, cpu: processorSeconds };
const clock = CLOCKS[env.BENCH_CLOCK || 'wall'];
if (!clock) throw new Error(`BENCH_CLOCK must be wall or cpu, not "${env.BENCH_CLOCK}".`);

export const SECONDS = clock === CLOCKS.cpu ? 's of CPU' : 's';

export async function timed(work) {
  const start = clock();
  const value = await work();
  return { value, seconds: clock() - start };
}

function count(name) {
  if (!env[name]) return undefined;
  if (!/^[1-9]\d*$/.test(env[name])) throw new Error(`${name} must be a whole number from 1, not "${env[name]}".`);
  return Number(env[name]);
}

/** Of this process and its engine processes, on Linux, which counts in hundredths of a second. */
export function processorSeconds() {
  const { user, system } = process.cpuUsage();
  let seconds = (user + system) / 1e6;
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const fields = statusOf(pid);
    if (Number(fields[1]) === process.pid) seconds += (Number(fields[11]) + Number(fields[12])) / 100;
  }
  return seconds;
}

/** The fields after a process's name, or none if it has just ended. */
function statusOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}
