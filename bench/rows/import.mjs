// The time that importing each library takes in a fresh process, without Node's own start.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { labelOf, PEERS, VERIDICT } from '../peers/catalog.mjs';
import { median, notMeasured, whole } from '../peers/figures.mjs';
import { folderOf } from '../peers/install.mjs';
import { CONFINED, causeIn, environment, startMock } from '../peers/processes.mjs';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const ROUNDS = 7;

/** Each contender's `times` and `cpuTimes`, one a round, or its error. */
export async function importTimes(contenders, rounds = ROUNDS) {
  const entries = contenders.map((contender) => ({ contender, times: [], cpuTimes: [] }));
  const mock = await startMock();
  try {
    // Round 0 only fills the file cache.
    for (let round = 0; round <= rounds; round++) {
      console.error(round === 0 ? 'Warming up' : `Round ${round} of ${rounds}`);
      for (const entry of entries.filter(({ error }) => !error)) {
        try {
          const [ms, cpuMs] = timeImport(entry.contender, mock);
          if (round === 0) continue;
          entry.times.push(ms);
          entry.cpuTimes.push(cpuMs);
        } catch (error) {
          if (entry.contender === VERIDICT) throw error;
          entry.error = error;
        }
      }
    }
  } finally {
    await mock.stop();
  }
  return entries;
}

export async function measure() {
  const entries = await importTimes([VERIDICT, ...PEERS]);
  const [ours, ...peers] = entries.map(({ contender, times, error }) => ({
    measure: `Import: ${labelOf(contender)}`,
    result: error ? notMeasured(error) : `${whole(median(times))} ms`,
  }));
  const measured = entries.slice(1).filter(({ error }) => !error);
  if (measured.length === 0) return [ours, ...peers];
  const ratio = median(entries[0].times) / Math.min(...measured.map(({ times }) => median(times)));
  const result = `${ours.result}, ${ratio.toFixed(2)} of the quickest peer`;
  return [{ ...ours, result, target: 'at most a third', met: ratio <= 1 / 3 }, ...peers];
}

function timeImport(contender, mock) {
  const program = `const started = performance.now();
    const before = process.cpuUsage();
    await import(${JSON.stringify(contender.entry)});
    const ms = performance.now() - started;
    const { user, system } = process.cpuUsage(before);
    process.stdout.write('\\n' + ms + ' ' + (user + system) / 1000, () => process.exit());`;
  const { status, stdout, stderr } = spawnSync(process.execPath, [...CONFINED, '--input-type=module', '-e', program], {
    cwd: contender === VERIDICT ? ROOT : folderOf(contender),
    env: environment(mock.origin),
    encoding: 'utf8',
    timeout: 120_000,
  });
  const [ms, cpuMs] = (stdout?.split('\n').at(-1) ?? '').split(' ').map(Number);
  if (status !== 0 || !(ms > 0)) throw new Error(causeIn(stderr ?? ''));
  return [ms, cpuMs];
}
