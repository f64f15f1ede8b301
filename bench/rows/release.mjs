// Import time and judgments a second, over those of an earlier commit. BENCH_RELEASE names it: by default the first release.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VERIDICT } from '../peers/catalog.mjs';
import { median, whole } from '../peers/figures.mjs';
import { INSTALLED, npm } from '../peers/install.mjs';
import { importTimes } from './import.mjs';
import { judgingRates } from './throughput.mjs';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const FIRST_RELEASE = '1fafa06';
// More than the other rows take, since the two differ by little.
const ROUNDS = 21;

export async function measure() {
  const commit = git('rev-parse', '--short', `${process.env.BENCH_RELEASE || FIRST_RELEASE}^{commit}`);
  const earlier = { ...VERIDICT, name: 'veridict', packages: { veridict: `file:../${packed(commit)}` } };
  const [imports, earlierImports] = measured(await importTimes([VERIDICT, earlier], ROUNDS));
  const [{ rounds }, { rounds: earlierRounds }] = measured(await judgingRates([VERIDICT, earlier], ROUNDS));
  const of = (list, key) => list.map((round) => round[key]);
  const time = compared(imports.times, earlierImports.times, (ms) => `${whole(ms)} ms`);
  const importCpu = compared(imports.cpuTimes, earlierImports.cpuTimes, (ms) => `${whole(ms)} ms`);
  const rate = compared(of(rounds, 'rate'), of(earlierRounds, 'rate'), whole);
  const cpu = compared(of(rounds, 'cpuMs'), of(earlierRounds, 'cpuMs'), (ms) => `${ms.toFixed(3)} ms`);
  return [
    { measure: `Import, over ${commit}`, result: time.result, target: 'at most 1', met: time.ratio <= 1 },
    { measure: `CPU for the import, over ${commit}`, result: importCpu.result },
    { measure: `Judgments a second, over ${commit}`, result: rate.result, target: 'at least 1', met: rate.ratio >= 1 },
    { measure: `CPU for each judgment, over ${commit}`, result: cpu.result },
  ];
}

function git(...args) {
  return execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' }).trim();
}

/** The name of the file that `npm pack` writes at that commit. It is made once, beside the peers. */
function packed(commit) {
  const name = `veridict-${commit}.tgz`;
  const file = join(INSTALLED, name);
  if (existsSync(file)) return name;
  console.error(`Packing ${commit}`);
  const scratch = mkdtempSync(join(tmpdir(), 'veridict-release-'));
  try {
    git('clone', '--quiet', '--shared', '--no-checkout', ROOT, scratch);
    git('-C', scratch, 'checkout', '--quiet', commit);
    npm(scratch, 'ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline');
    mkdirSync(INSTALLED, { recursive: true });
    const [{ filename }] = JSON.parse(npm(scratch, 'pack', '--json', '--pack-destination', INSTALLED));
    renameSync(join(INSTALLED, filename), file);
    return name;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function measured(entries) {
  const { error } = entries.find((entry) => entry.error) ?? {};
  if (error) throw error;
  return entries;
}

function compared(ours, theirs, shown) {
  const ratio = median(ours.map((figure, round) => figure / theirs[round]));
  return { ratio, result: `${ratio.toFixed(2)} (${shown(median(ours))} against ${shown(median(theirs))})` };
}
