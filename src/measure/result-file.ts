import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { ComparedResult } from './baseline.js';
import { openText, wholeText } from './data/text.js';
import type { RowResult } from './row.js';

const FORMAT = 'veridict-eval';
const VERSION = 1;
const MAX_MIB = 400;

/** A result as one JSON document, in pieces, with a row on each line. It holds no row's own text. */
export function* resultFile(summary: object, results: readonly RowResult[]): Generator<string> {
  yield `${JSON.stringify({ format: FORMAT, version: VERSION, ...summary }, null, 2).slice(0, -2)},\n  "results": [`;
  for (const [at, { input, output, ...result }] of results.entries()) {
    yield `${at === 0 ? '' : ','}\n    ${JSON.stringify(result)}`;
  }
  yield '\n  ]\n}\n';
}

/** The rows of a result that `veridict eval --out` wrote, for `compareResults`. */
export async function readBaseline(path: string): Promise<ComparedResult[]> {
  const source = await wholeText(await openText(path, 'The baseline'), MAX_MIB, 'compare fewer rows');
  const notResult = new ConfigError(`The baseline ${path} is not a whole result of eval: write one with --out.`);
  let file: unknown;
  try {
    file = JSON.parse(source);
  } catch {
    throw notResult;
  }
  if (!isRecord(file) || file.format !== FORMAT) throw notResult;
  if (file.version !== VERSION) {
    throw new ConfigError(
      `The baseline ${path} has version ${JSON.stringify(file.version)} of the format, and this Veridict reads ${VERSION}: upgrade Veridict, or write it again with --out.`,
    );
  }
  if (!Array.isArray(file.results) || !file.results.every(isResult)) throw notResult;
  return file.results.map(({ id, label, group, status, hash, requestHash }) => ({
    id,
    label,
    group,
    status,
    hash,
    requestHash,
  }));
}

function isResult(value: unknown): value is ComparedResult {
  if (!isRecord(value) || !['PASS', 'FAIL', 'ABSTAIN', 'ERROR'].includes(value.status as string)) return false;
  return [value.id, value.hash, value.requestHash].every((field) => typeof field === 'string');
}
