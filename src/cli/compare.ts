import PQueue from 'p-queue';
import { abortError } from '../core/deadline.js';
import { toMilliseconds } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import { defaultConcurrency } from '../measure/methods.js';
import { type Preference, preferenceOf } from '../measure/preference.js';
import { figuresOf, findingsOf, sideBySideReport } from '../measure/report/side-by-side.js';
import { readResult } from '../measure/result-file.js';
import { answerOf, type RowResult } from '../measure/row.js';
import {
  differenceOf,
  mostDifferent,
  type NamedResult,
  pairsOf,
  type SideBySide,
  sideBySide,
} from '../measure/side-by-side.js';
import { loadModel } from '../models/load-model.js';
import { toChatModel } from '../models/to-model.js';
import { loadPolicy } from '../policy/load.js';
import { cut, table } from './eval-text.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { requireWritable, writeOutput } from './output-file.js';
import { printJson, say } from './terminal.js';

export interface CompareFlags {
  readonly judgeModel?: string;
  readonly policy?: string;
  readonly criterion?: readonly string[];
  readonly timeout?: string;
  readonly report?: string;
  readonly json?: boolean;
}

const MAX_ROWS = 10;

export async function compare(first: string, second: string, flags: CompareFlags): Promise<ExitStatus> {
  const { judgeModel, report } = flags;
  if (judgeModel === undefined && (flags.criterion ?? flags.policy ?? flags.timeout) !== undefined) {
    throw new ConfigError('--criterion, --policy and --timeout are for a judge: name one with --judge-model.');
  }
  requireWritable({ '--report': report }, [first, second, flags.policy]);
  const [a, b] = [await named(first), await named(second)];
  const pairs = pairsOf(a, b);
  if (pairs.length === 0)
    throw new ConfigError(
      `No row is in both ${first} and ${second}: run eval twice on one data set, and with --column id= if its ids change.`,
    );
  const compared = sideBySide(a, b, judgeModel === undefined ? undefined : await preferences(pairs, judgeModel, flags));
  if (flags.json) printJson(compared);
  else process.stdout.write(render(compared));
  if (report !== undefined) await writeOutput(report, [sideBySideReport(compared)]);
  const failed = compared.rows.find(({ preference }) => preference?.preferred === 'error');
  if (!failed) return EXIT.passed;
  say(`veridict: The judge could not compare ${compared.preferences?.error} rows. ${failed.preference?.reasoning}`);
  return EXIT.couldNotJudge;
}

async function named(path: string): Promise<NamedResult> {
  const { generator, cost, results } = await readResult(path, 'The file');
  if (!results.every(({ usage, parts, models }) => usage && Array.isArray(parts) && Array.isArray(models))) {
    throw new ConfigError(`The rows of ${path} lack their figures: write it again with eval --out.`);
  }
  return { name: path, generator, cost, results };
}

async function preferences(
  pairs: readonly [RowResult, RowResult][],
  name: string,
  flags: CompareFlags,
): Promise<(Preference | undefined)[]> {
  if (!pairs.some((pair) => pair.every((result) => answerOf(result) !== undefined))) {
    throw new ConfigError('The results hold no answers to compare: write them with eval --out, without --no-text.');
  }
  const timeoutMs = flags.timeout === undefined ? undefined : toMilliseconds(flags.timeout, '--timeout');
  const signal = interruptSignal();
  const options = flags.policy === undefined ? {} : (await loadPolicy(flags.policy)).outline.optionsFor(name);
  const loaded = await loadModel(name, { ...options, signal });
  try {
    const model = toChatModel(loaded, 'The judge of compare');
    const queue = new PQueue({ concurrency: defaultConcurrency([], [name]) });
    const found = await queue.addAll(
      pairs.map(([a, b]) => async () => {
        const [first, second] = [answerOf(a), answerOf(b)];
        if (first === undefined || second === undefined || signal.aborted) return undefined;
        // Each bot may have retrieved its own evidence, and an answer is not wrong for resting on it.
        const pieces = [a, b].flatMap(({ context }) => context?.evidence ?? []);
        const evidence = [...new Map(pieces.map((piece) => [JSON.stringify(piece), piece])).values()];
        const context = { ...b.context, input: b.input, evidence: evidence.length > 0 ? evidence : undefined };
        return preferenceOf(model, { context, answers: [first, second], criteria: flags.criterion, signal, timeoutMs });
      }),
    );
    if (signal.aborted) throw abortError(signal);
    return found;
  } finally {
    await loaded.close?.();
  }
}

function render(compared: SideBySide): string {
  const differing = mostDifferent(compared.rows).filter((row) => differenceOf(row) > 0);
  const rows = differing.slice(0, MAX_ROWS).map((row) => [
    `${cut(row.id, 60)} ${cut(row.input ?? '', 100)}`.trim(),
    ...(['a', 'b'] as const).map((side) => {
      const mark = row.preference?.preferred === side ? ' (preferred)' : '';
      return `  ${side.toUpperCase()} ${row[side].status}${mark}: ${cut(row[side].output ?? row[side].reasoning, 100)}`;
    }),
  ]);
  const more =
    differing.length > rows.length
      ? [[`and ${differing.length - rows.length} more: --report and --json list every row`]]
      : [];
  const figures = [['', `A: ${compared.a.name}`, `B: ${compared.b.name}`], ...figuresOf(compared)];
  const sections = [
    table(figures.map((cells) => cells.map((cell) => cut(cell, 60)))),
    findingsOf(compared),
    ...rows,
    ...more,
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
