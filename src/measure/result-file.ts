import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { ComparedResult } from './baseline.js';
import { openText, wholeText } from './data/text.js';
import type { RowResult } from './row.js';

const FORMAT = 'veridict-eval';
const VERSION = 1;
const MAX_MIB = 400;

/** What `veridict eval --out` wrote. A file of the first release lacks the texts and the names. */
export interface StoredResult {
  readonly generator?: string;
  readonly cost?: number;
  readonly results: readonly RowResult[];
}

/** A result as one JSON document, in pieces, with a row on each line. */
export function* resultFile(summary: object, results: readonly RowResult[], withText = false): Generator<string> {
  yield `${JSON.stringify({ format: FORMAT, version: VERSION, ...summary }, null, 2).slice(0, -2)},\n  "results": [`;
  for (const [at, { input, output, context, ...result }] of results.entries()) {
    const { evidence, messages, expected } = context ?? {};
    const text = withText
      ? { input, output, context: { evidence, messages, expected } }
      : { run: result.run && { ...result.run, draft: undefined } };
    yield `${at === 0 ? '' : ','}\n    ${JSON.stringify({ ...result, ...text })}`;
  }
  yield '\n  ]\n}\n';
}

/** The rows of a result that `veridict eval --out` wrote, for `compareResults`. */
export async function readBaseline(path: string): Promise<ComparedResult[]> {
  const { results } = await readResult(path, 'The baseline');
  return results.map(({ id, label, group, status, hash, requestHash }) => ({
    id,
    label,
    group,
    status,
    hash,
    requestHash,
  }));
}

/** `what` says in a fault's message what the file is for. */
export async function readResult(path: string, what: string): Promise<StoredResult> {
  const source = await wholeText(await openText(path, what), MAX_MIB, 'write it with --no-text, or compare fewer rows');
  const notResult = new ConfigError(`${what} ${path} is not a whole result of eval: write one with --out.`);
  let file: unknown;
  try {
    file = JSON.parse(source);
  } catch {
    throw notResult;
  }
  if (!isRecord(file) || file.format !== FORMAT) throw notResult;
  if (file.version !== VERSION) {
    throw new ConfigError(
      `${what} ${path} has version ${JSON.stringify(file.version)} of the format, and this Veridict reads ${VERSION}: upgrade Veridict, or write it again with --out.`,
    );
  }
  if (!Array.isArray(file.results) || !file.results.every(isResult)) throw notResult;
  return file as unknown as StoredResult;
}

function isResult(value: unknown): value is ComparedResult {
  if (!isRecord(value) || !['PASS', 'FAIL', 'ABSTAIN', 'ERROR'].includes(value.status as string)) return false;
  return [value.id, value.hash, value.requestHash].every((field) => typeof field === 'string');
}
