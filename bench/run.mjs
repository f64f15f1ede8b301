// Measures the rows of the speed table, one after another. Usage: node bench/run.mjs [NAME...]
// A row is a module in rows/ whose `measure()` gives a list of { measure, result, target?, met? }.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';

const FOLDER = new URL('rows/', import.meta.url);
// The table's order. A row that is not listed here follows these.
const ORDER = [
  'throughput',
  'prompt',
  'import',
  'size',
  'release',
  'service',
  'embedded-judge',
  'embedded-engine',
  'preset',
];

const rank = (name) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
const known = readdirSync(FOLDER)
  .filter((file) => file.endsWith('.mjs'))
  .map((file) => file.slice(0, -'.mjs'.length))
  .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}": use ${known.join(', ')}.`);
  process.exit(2);
}

console.log(
  `${cpus()[0]?.model ?? 'Unknown processor'}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB; ` +
    `${process.platform} ${process.arch}; Node ${process.versions.node}; load ${loadavg()[0].toFixed(1)} at the start\n`,
);

const lines = [];
let failed = false;
for (const name of asked.length > 0 ? asked : known) {
  console.error(`== ${name}`);
  try {
    const { measure } = await import(new URL(`${name}.mjs`, FOLDER));
    for (const { measure: what, result, target = '', met } of await measure()) {
      lines.push([what, result, target, met === undefined ? '' : met ? 'met' : 'missed']);
    }
  } catch (error) {
    console.error(error);
    lines.push([name, String(error?.message ?? error).split('\n')[0], '', 'failed']);
    failed = true;
  }
}

const cell = (text) => String(text).replaceAll('|', '\\|').replaceAll('\n', ' ');
const table = [['Measure', 'Result', 'Target', 'Status'], ['---', '---', '---', '---'], ...lines]
  .map((cells) => `| ${cells.map(cell).join(' | ')} |\n`)
  .join('');
// A row that failed may have left something open that would keep the process alive.
process.stdout.write(table, () => process.exit(failed ? 1 : 0));
