import { ConfigError, VeridictError } from '../core/errors.js';
import { type Miss, type ProbeResult, probeResult, seededRows } from '../measure/probe/probe.js';
import type { Row, RowResult } from '../measure/row.js';
import type { Rate } from '../measure/statistics/rate.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
import { type DataFlags, rateFlag } from './data-flags.js';
import { cut, rateRow, table } from './eval-text.js';
import { EXIT, type ExitStatus } from './exit.js';
import { judgeData, type OpenData, openData } from './judge-data.js';
import { requireWritable, writeOutput } from './output-file.js';
import { printJson, say } from './terminal.js';

export interface ProbeFlags extends DataFlags {
  readonly rows: string;
  readonly minCaught?: string;
  readonly out?: string;
}

const EXAMPLES = 2;

export async function probe(data: string, flags: ProbeFlags): Promise<ExitStatus> {
  if (!/^[1-9]\d*$/.test(flags.rows))
    throw new ConfigError(`--rows must be a whole number above 0, not "${flags.rows}".`);
  const least = flags.minCaught === undefined ? undefined : rateFlag('--min-caught', flags.minCaught);
  requireWritable({ '--out': flags.out }, [data, flags.policy, ...POLICY_FILE_NAMES]);
  const opened = await openData(data, flags);
  const taken = await spreadOver(opened, Number(flags.rows));
  const first = await judged(opened, taken, flags);
  const passed = taken.flatMap((row, at): Row[] => {
    const { status, output, context } = first[at] as RowResult;
    return status === 'PASS' ? [{ ...row, output, evidence: context?.evidence, toolCalls: context?.toolCalls }] : [];
  });
  if (passed.length === 0) {
    const erred = first.find(({ status }) => status === 'ERROR');
    const message = `No answer passes, so there is none to seed faults into. ${(erred ?? first[0])?.reasoning}`;
    throw erred ? new VeridictError('judge_error', message) : new ConfigError(message);
  }
  const seeded = seededRows(passed);
  const results = await judged(opened, seeded, flags);
  const result = probeResult(seeded, results);
  const errors = [...first, ...results].filter(({ status }) => status === 'ERROR');
  const counts = { rows: opened.dataSet.size, tried: taken.length, passed: passed.length, errors: errors.length };
  if (flags.json) printJson({ ...counts, ...result });
  else process.stdout.write(render(counts, result));
  if (flags.out !== undefined) {
    const lines = seeded.map(
      ({ original, kind, tags = [], ...row }) => `${JSON.stringify({ ...row, tags: [kind, ...tags] })}\n`,
    );
    await writeOutput(flags.out, lines);
  }
  if (errors[0]) {
    say(`veridict: ${errors.length} rows could not be judged, and count as not caught. ${errors[0].reasoning}`);
    return EXIT.couldNotJudge;
  }
  const weak = Object.entries(result.kinds).flatMap(([kind, { rate }]) =>
    rate !== null && rate < (least ?? 0) ? kind : [],
  );
  if (weak.length > 0) say(`FAIL --min-caught: fewer than ${flags.minCaught} were caught of ${weak.join(', ')}.`);
  return weak.length > 0 ? EXIT.notPassed : EXIT.passed;
}

/** At most so many rows, evenly spread over those that are not known to be bad. */
async function spreadOver({ dataSet }: OpenData, most: number): Promise<Row[]> {
  let size = 0;
  for await (const { label } of dataSet) if (label !== 'fail') size++;
  if (size === 0) throw new ConfigError(`Every row of ${dataSet.name} is labelled fail: add answers that are good.`);
  const rows: Row[] = [];
  let seen = 0;
  for await (const row of dataSet) if (row.label !== 'fail' && (seen++ * most) / size >= rows.length) rows.push(row);
  return rows;
}

async function judged(opened: OpenData, list: readonly Row[], flags: DataFlags): Promise<readonly RowResult[]> {
  const rows = {
    size: list.length,
    async *[Symbol.asyncIterator]() {
      yield* list;
    },
  };
  return (await judgeData(opened, flags, { rows, keepText: true })).results;
}

function render({ rows, tried, passed }: Record<'rows' | 'tried' | 'passed', number>, result: ProbeResult): string {
  const rates = (title: string, verb: string, kinds: Readonly<Record<string, Rate>>): string[] =>
    table([
      [title, verb, '95% interval', ''],
      ...Object.entries(kinds).map(
        ([kind, rate]) => rateRow(kind, rate)[0] ?? [kind, '-', '', 'no answer has a place for it'],
      ),
    ]);
  const sections = [
    [`${passed} of ${tried} answers pass, and were changed.${tried < rows ? ` The file has ${rows} rows.` : ''}`],
    rates('Fault', 'Caught', result.kinds),
    rates('Harmless change', 'Still passes', result.harmless),
    examples('Slipped through', result.slipped, changedPart),
    examples('Refused, though harmless', result.refused, ({ reasoning }) => cut(reasoning, 120)),
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

function examples(title: string, misses: readonly Miss[], describe: (miss: Miss) => string): string[] {
  if (misses.length === 0) return [];
  const kinds = [...new Set(misses.map(({ kind }) => kind))];
  const shown = kinds.flatMap((kind) => misses.filter((miss) => miss.kind === kind).slice(0, EXAMPLES));
  const more =
    misses.length > shown.length ? [`  and ${misses.length - shown.length} more: --json lists them all`] : [];
  return [`${title}:`, ...table(shown.map((miss) => [`  ${miss.kind}`, cut(miss.id, 40), describe(miss)])), ...more];
}

/** The changed answer, from a little before where it parts from the original. */
function changedPart({ original = '', output = '' }: Miss): string {
  let at = 0;
  while (at < output.length && output[at] === original[at]) at++;
  const start = at <= 40 ? 0 : output.lastIndexOf(' ', at - 30) + 1;
  return cut(`${start > 0 ? '…' : ''}${output.slice(start)}`, 100);
}
