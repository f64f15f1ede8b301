// Times `veridict eval` with free judges on generated data sets, and reads the process's peak memory.
// Usage: npm run build && node bench/eval.mjs [ROWS] [jsonl|csv]. It exits with 1 if a limit is broken.
import { spawnSync } from 'node:child_process';
import { createWriteStream, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const ROWS = Number(process.argv[2] ?? 100_000);
const MAX_MB = 250;
const MAX_GROWTH = 13;
const POLICY = `mandatory:
  - { type: max-length, max: 5000 }
  - { type: facts-match }
`;
const PROBE = `import { writeSync } from 'node:fs';
process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Every other row has a wrong amount of its own, so that reasons differ from row to row. */
function rowAt(index) {
  const terms = 'Unused items can be returned after delivery, and refunds go to the original payment method. '.repeat(
    8,
  );
  return {
    id: `row-${index}`,
    input: `What will I get back for order ${index}?`,
    evidence: `${terms}The refund for this order is $${index + 10}.`,
    output: `You will get a refund of $${index + 10 + (index % 2)}, paid to the original payment method.`,
    label: index % 2 === 0 || index % 25 === 0 ? 'pass' : 'fail',
  };
}

const csvLine = (cells) => `${cells.map((cell) => `"${cell}"`).join(',')}\r\n`;
const FORMATS = {
  'JSON Lines': { file: 'rows.jsonl', line: (row) => `${JSON.stringify(row)}\n` },
  'CSV in UTF-16': {
    file: 'rows.csv',
    header: Buffer.from(`\ufeff${csvLine(Object.keys(rowAt(0)))}`, 'utf16le'),
    line: (row) => Buffer.from(csvLine(Object.values(row)), 'utf16le'),
  },
};

async function measure(folder, { file, header, line }, rows) {
  await pipeline(
    function* () {
      if (header) yield header;
      for (let index = 0; index < rows; index++) yield line(rowAt(index));
    },
    createWriteStream(join(folder, file)),
  );
  const args = ['--import', `data:text/javascript,${encodeURIComponent(PROBE)}`, MAIN, 'eval', file];
  const started = performance.now();
  const { status, output } = spawnSync(process.execPath, [...args, '--json', '--quiet', '--out', 'result.json'], {
    cwd: folder,
    env: { ...process.env, VERIDICT_CACHE_DIR: folder },
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`eval ended with status ${status}.`);
  const { counts } = JSON.parse(output[1]);
  if (counts.PASS + counts.FAIL !== rows || counts.FAIL === 0)
    throw new Error(`Wrong counts: ${JSON.stringify(counts)}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(output[3]);
  const fileMB = statSync(join(folder, file)).size / 1e6;
  return { rows, fileMB, seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMB: (maxRSS * 1024) / 1e6 };
}

const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
try {
  writeFileSync(join(folder, 'veridict.yaml'), POLICY);
  console.log(`Node ${process.version}, ${cpus()[0]?.model}`);
  for (const [name, format] of Object.entries(FORMATS)) {
    if (!format.file.endsWith(process.argv[3] ?? '')) continue;
    const [small, large] = [await measure(folder, format, Math.ceil(ROWS / 10)), await measure(folder, format, ROWS)];
    for (const { rows, fileMB, seconds, cpuSeconds, peakMB } of [small, large]) {
      const time = `${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s of CPU)`;
      console.log(`${name}: ${rows} rows, ${fileMB.toFixed(0)} MB file: ${time}, peak ${peakMB.toFixed(0)} MB`);
    }
    // CPU time, which other work on the machine disturbs less.
    const growth = large.cpuSeconds / small.cpuSeconds;
    const holds = large.peakMB < MAX_MB && growth < MAX_GROWTH;
    console.log(
      `${name}: ten times the rows took ${growth.toFixed(1)} times the CPU: ${holds ? 'ok' : 'LIMIT BROKEN'}`,
    );
    if (!holds) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
