// Runs one contender, whose module has `prepare({ baseURL, criteria })`: a function from a case to whether it passed.
import { pathToFileURL } from 'node:url';
import { asOneText, CRITERIA, longCase, shortCase } from './cases.mjs';

const [file, criteriaCount] = process.argv.slice(2);
const { prepare } = await import(pathToFileURL(file));
const criteria = CRITERIA.slice(0, Number(criteriaCount));
const judge = await prepare({ baseURL: process.env.OPENAI_BASE_URL, criteria, asOneText });

async function verify({ passes, ...texts }) {
  const verdict = await judge(texts);
  if (verdict !== passes) throw new Error(`its verdict was ${verdict} where the model said ${passes}`);
}

let next = 0;

async function load({ durationMs, atOnce }) {
  const first = next;
  const started = performance.now();
  const cpuBefore = process.cpuUsage();
  async function work() {
    while (performance.now() - started < durationMs) await verify(shortCase(next++));
  }
  await Promise.all(Array.from({ length: atOnce }, work));
  const { user, system } = process.cpuUsage(cpuBefore);
  return { judgments: next - first, elapsedMs: performance.now() - started, cpuMs: (user + system) / 1000 };
}

process.on('message', (order) => {
  (order.longCase === undefined ? load(order) : verify(longCase(order.longCase))).then(
    (result) => process.send({ ...result }),
    (error) => process.send({ error: String(error?.message ?? error) }),
  );
});
process.on('disconnect', () => process.exit());
process.send({});
