import { readdir, readFile } from 'node:fs/promises';
import { delimiter, join, relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { BuildTool } from '../build-tools.js';
import type { Environment } from '../environment.js';
import type { TestResult } from './results.js';
import { BASE_EXAMPLE } from './rust.js';

/** Where one run takes place. All are absolute paths. */
export interface Stage {
  /** The top of the agent's repository, and of its copy. */
  readonly original: string;
  readonly copy: string;
  /** An empty folder for the runner's results. */
  readonly results: string;
  /** A folder that outlasts the run, for compiled dependencies. */
  readonly kept: string;
  /** Whether a path from the top is a test's or a setting's. */
  readonly isCheck: (path: string) => boolean;
}

/** How to make a tool say what became of each test. */
export interface Runner {
  /** Added to the command that runs the tests. They also keep one failure from sparing the other tests. */
  readonly flags?: readonly string[];
  /** `given` holds the variables that it would have had. */
  env?(stage: Stage, given: Environment): Environment;
  /** Globs of the JUnit XML that it writes. */
  readonly reports?: readonly string[];
  readOutput?(stdout: string): TestResult[];
}

/** What the files in `reporters/` write for one test. */
interface Reported extends Pick<TestResult, 'name' | 'outcome' | 'message'> {
  readonly file?: string;
  /** A `script` is a file that ran with no runner, and a `suite` one that could not be loaded. An `exit` is no test. */
  readonly kind?: 'script' | 'suite' | 'exit';
  /** The file that called `process.exit()`. */
  readonly endedBy?: string;
  readonly inSource?: boolean;
}

interface JestReport {
  readonly testResults: readonly {
    readonly name: string;
    readonly status: string;
    readonly message?: string;
    readonly assertionResults: readonly { fullName: string; status: string; failureMessages?: string[] | null }[];
  }[];
}

type MochaReport = Record<
  'passes' | 'failures' | 'pending',
  readonly { fullTitle: string; file?: string; err?: { message?: string } }[]
>;

interface GoEvent {
  readonly Action?: string;
  readonly Package?: string;
  readonly Test?: string;
  readonly Output?: string;
}

const REPORTERS = fileURLToPath(new URL('../../../../reporters', import.meta.url));
const OUTCOMES: Readonly<Record<string, TestResult['outcome']>> = {
  ...{ pass: 'passed', passed: 'passed', passes: 'passed', ok: 'passed' },
  ...{ fail: 'failed', failed: 'failed', failures: 'failed', FAILED: 'failed' },
};
const outcomeOf = (word: string): TestResult['outcome'] => OUTCOMES[word] ?? 'skipped';

const SCRIPTS: Runner = {
  env: ({ copy, results }, { NODE_OPTIONS = '' }) => ({
    TESTS_INTACT_RESULTS: results,
    TESTS_INTACT_COPY: copy,
    TESTS_INTACT_NODE_OPTIONS: NODE_OPTIONS,
    NODE_OPTIONS: [
      NODE_OPTIONS,
      `--require ${JSON.stringify(join(REPORTERS, 'node-preload.cjs'))}`,
      `--test-reporter=${pathToFileURL(join(REPORTERS, 'node-test.mjs'))} --test-reporter-destination=stdout`,
    ].join(' '),
  }),
};

export const RUNNERS: Readonly<Record<BuildTool, Runner>> = {
  maven: { flags: ['-Dmaven.test.failure.ignore=true'], reports: ['**/target/{sure,failsafe}*-reports/TEST-*.xml'] },
  gradle: { flags: ['--continue'], reports: ['**/build/test-results/**/TEST-*.xml'] },
  npm: SCRIPTS,
  pnpm: SCRIPTS,
  yarn: SCRIPTS,
  cargo: { flags: ['--no-fail-fast'], env: ({ kept }) => ({ CARGO_TARGET_DIR: kept }), readOutput: readCargo },
  go: { flags: ['-json', '-count=1'], readOutput: readGo },
  pytest: {
    flags: ['-p', 'veridict_pytest', '--continue-on-collection-errors', '--maxfail=0'],
    env: ({ original, copy, results }, { PYTHONPATH }) => ({
      TESTS_INTACT_RESULTS: results,
      TESTS_INTACT_ORIGINAL: original,
      TESTS_INTACT_COPY: copy,
      PYTHONPATH: [REPORTERS, PYTHONPATH].filter(Boolean).join(delimiter),
    }),
  },
};

/** What the files in `reporters/` wrote, or had a runner write. `undefined` if none of them was used. */
export async function readReported({ results, copy, isCheck }: Stage): Promise<TestResult[] | undefined> {
  const lines: Reported[][] = [];
  for (const name of await readdir(results)) {
    const text = await readFile(join(results, name), 'utf8');
    if (name.endsWith('.jest.json')) lines.push(fromJest(JSON.parse(text)));
    else if (name.endsWith('.mocha.json')) lines.push(fromMocha(JSON.parse(text)));
    else lines.push(jsonLines(text));
  }
  if (lines.length === 0) return undefined;
  const fromTop = (path = copy): string => relative(copy, path).split(sep).join('/');
  const all = lines.flat();
  const withTests = new Set(all.flatMap(({ kind, file }) => (kind ? [] : [file])));
  const isSource = (path: string): boolean => !isCheck(fromTop(path)) && !path.includes('node_modules');
  const cutShort = new Map(
    all.flatMap(({ file, endedBy }) => (endedBy && endedBy !== file && isSource(endedBy) ? [[file, endedBy]] : [])),
  );
  return all.flatMap(({ kind, file: path, name, outcome, message, inSource }): TestResult[] => {
    const file = fromTop(path);
    const test = { suite: file, name, outcome, message, file: inSource ? undefined : file };
    if (kind === undefined) return [test];
    if (kind === 'exit') return [];
    // Beside a runner, a script that is no test is a step of the build.
    if (kind === 'script' && (withTests.has(path) || (withTests.size > 0 && !isCheck(file)))) return [];
    if (kind === 'suite') return [{ ...test, file: undefined, standsFor: 'suite' }];
    if (!cutShort.has(path)) return [{ ...test, standsFor: outcome === 'failed' ? 'suite' : undefined }];
    return [{ ...test, outcome: 'skipped', message: `${fromTop(cutShort.get(path))} ends the process` }];
  });
}

function jsonLines<T>(text: string): T[] {
  return text.split('\n').flatMap((line) => (/^\{.*\}\r?$/s.test(line) ? [JSON.parse(line) as T] : []));
}

function fromJest({ testResults }: JestReport): Reported[] {
  return testResults.flatMap(({ name: file, status, message, assertionResults }): Reported[] => {
    if (assertionResults.length === 0 && status === 'failed') {
      return [{ kind: 'suite', file, name: 'as a module', outcome: 'failed', message }];
    }
    return assertionResults.map(({ fullName, status, failureMessages }) => ({
      file,
      name: fullName.trim(),
      outcome: outcomeOf(status),
      message: failureMessages?.[0],
    }));
  });
}

function fromMocha(report: MochaReport): Reported[] {
  return (['passes', 'failures', 'pending'] as const).flatMap((list) =>
    report[list].map(({ fullTitle, file, err }) => ({
      kind: /"(?:before|after) (?:all|each)" hook/.test(fullTitle) ? ('suite' as const) : undefined,
      file,
      name: fullTitle,
      outcome: outcomeOf(list),
      message: err?.message,
    })),
  );
}

function readGo(stdout: string): TestResult[] {
  const printed = new Map<string, string>();
  const withTests = new Set<string>();
  return jsonLines<GoEvent>(stdout).flatMap(
    ({ Action = '', Package: suite = '', Test: name, Output }): TestResult[] => {
      const id = `${suite} ${name}`;
      if (Output && !/^\s*(?:===|---) /.test(Output))
        printed.set(id, ((printed.get(id) ?? '') + Output).slice(0, 2000));
      if (!['pass', 'fail', 'skip'].includes(Action)) return [];
      const test = { suite, outcome: outcomeOf(Action), message: printed.get(id) };
      if (name === undefined) {
        return Action === 'fail' && !withTests.has(suite)
          ? [{ ...test, name: 'as a package', standsFor: 'suite' }]
          : [];
      }
      withTests.add(suite);
      return [{ ...test, name }];
    },
  );
}

function readCargo(stdout: string): TestResult[] {
  const failures = stdout.matchAll(/^---- (.+) stdout ----\r?\n([\s\S]*?)(?=^---- |^note: |^failures:)/gm);
  const printed = new Map(Array.from(failures, ([, name, text]) => [name, text]));
  const lines = stdout.matchAll(/^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)/gm);
  return Array.from(lines, ([, id = '', word = '']) => {
    // An example in the documentation is named by its file, its item and its line, which moves.
    const [, file, item] = /^(.+?) - (.*?) ?\(line \d+\)$/.exec(id) ?? [];
    const path = id.split('::');
    return {
      suite: file ?? path.slice(0, -1).join('::'),
      name: item ?? path.at(-1) ?? id,
      outcome: outcomeOf(word),
      message: printed.get(id),
      standsFor: id.includes(BASE_EXAMPLE) ? 'example' : undefined,
    };
  });
}
