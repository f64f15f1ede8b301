import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { VeridictError } from '../../../core/errors.js';
import { isRecord } from '../../../core/record.js';
import { readBuildLog } from '../build-log.js';
import { planBuild } from '../build-plan.js';
import { type BuildTool, TOOLCHAINS } from '../build-tools.js';
import { describeEnd, describeOutput, describeRun, inconclusive, type RunSettings } from '../command-setup.js';
import { readTestCases } from '../junit.js';
import { runProcess } from '../process.js';
import { findReports, readReport } from '../report-files.js';
import { readPackage } from './manifests.js';
import { type TestResult, WHOLE_BUILD, WHOLE_SCRIPT } from './results.js';
import { RUNNERS, readReported, type Stage } from './runners.js';
import { type CopyPlan, type Tree, writeCopy } from './trees.js';

/** All that the runs of one judgment share. */
export interface Trial extends CopyPlan {
  readonly tool: BuildTool;
  readonly args?: readonly string[];
  /** Globs of JUnit XML that take the place of the tool's own results. */
  readonly reports?: readonly string[];
  readonly settings: RunSettings;
  /** The workspace and the folder to run in, from the top of the repository. */
  readonly workspace: string;
  readonly folder: string;
  readonly isCheck: Stage['isCheck'];
  /** A temporary folder. */
  readonly scratch: string;
  /** When time is up, by `performance.now()`. */
  readonly endsAt: number;
}

export interface TestRun {
  readonly results: readonly TestResult[];
  /** Why the run went wrong, if no failed test says. */
  readonly trouble?: string;
}

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
// Before it runs a script, pnpm may install. Through the copy's links, that would reach the agent's packages.
const NO_INSTALL = { npm_config_verify_deps_before_run: 'false', pnpm_config_verify_deps_before_run: 'false' };
// Inside a git hook, these would lead a test's git to the agent's repository.
const NO_REPOSITORY = { GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined };

/** Builds and tests a tree in a fresh copy. Throws if time runs out or a program is missing. */
export async function runTests(tree: Tree, trial: Trial): Promise<TestRun> {
  const { tool, settings, scratch, signal } = trial;
  // Each copy has the same path, so that compilers keep what they know of the dependencies.
  const [copy, results, kept] = [join(scratch, 'copy'), join(scratch, 'results'), join(scratch, 'kept')];
  const stage = { original: trial.repository.top, copy, results, kept, isCheck: trial.isCheck };
  for (const folder of [copy, results]) await rm(folder, { recursive: true, force: true });
  await mkdir(results);
  await writeCopy(tree, copy, trial);
  const cwd = join(copy, trial.folder);
  await mkdir(cwd, { recursive: true });
  const plan = await planBuild(tool, trial.args, join(copy, trial.workspace), cwd);
  if ('lacks' in plan) return { results: [], trouble: plan.lacks };

  const runner = trial.reports
    ? { reports: trial.reports, flags: RUNNERS[tool].reports && RUNNERS[tool].flags }
    : RUNNERS[tool];
  const findAll = async () =>
    (await Promise.all((runner.reports ?? []).map((glob) => findReports(cwd, glob, signal)))).flat();
  for (const { path } of await findAll()) await rm(path);
  const isScript = TOOLCHAINS[tool].args === undefined;
  if (isScript && runner.env) await dropReporters(tree, copy);

  const env = { ...TOOLCHAINS[tool].env, ...(isScript && NO_INSTALL), ...NO_REPOSITORY, ...settings.env };
  const stdout: Buffer[] = [];
  let bytes = 0;
  let trouble: string | undefined;
  for (const step of plan.steps) {
    const isLast = step === plan.steps.at(-1);
    const log = readBuildLog(TOOLCHAINS[tool], cwd);
    const end = step.includes('--') ? step.indexOf('--') : step.length;
    const result = await runProcess(step.toSpliced(end, 0, ...(runner.flags ?? [])), {
      cwd,
      signal,
      env: { ...env, ...(isLast && runner.env?.(stage, { ...process.env, ...env })) },
      timeoutMs: Math.max(1, trial.endsAt - performance.now()),
      onOutput(chunk, stream) {
        log.add(chunk, stream);
        if (stream !== 'stdout' || !runner.readOutput) return;
        bytes += chunk.length;
        if (bytes > MAX_OUTPUT_BYTES)
          throw new VeridictError('too_large', 'The tests print over 256 MiB: quieten them.');
        stdout.push(chunk);
      },
    });
    const error = inconclusive(step, result, settings.timeoutMs);
    if (error) throw new VeridictError(error.code ?? 'failed', error.reasoning ?? '');
    if (result.exitCode === 0) continue;
    const { problems } = log.finish();
    trouble = `${describeRun(step)} ${describeEnd(result)}.${problems ? `\n${problems}` : describeOutput(result)}`;
    if (!isLast) break;
  }

  const reported = await readReported(stage);
  const found = [reported ?? [], runner.readOutput?.(String(Buffer.concat(stdout))) ?? []];
  for (const report of await findAll()) {
    const cases = await readReport(report, readTestCases);
    found.push(
      cases.map(({ name, outcome, message }) => {
        const [suite = '', ...rest] = name.split(' > ');
        return { suite, name: rest.join(' > '), outcome, message };
      }),
    );
  }
  const tests = found.flat().map((test) => withoutPath(test, copy));
  if (tests.some(({ outcome, standsFor }) => outcome === 'failed' && !standsFor)) return { results: tests };
  const script = isScript && !reported && !trial.reports ? await testScript(cwd) : undefined;
  if (trouble)
    tests.push({
      ...(script ? { suite: WHOLE_SCRIPT, name: script } : WHOLE_BUILD),
      outcome: 'failed',
      standsFor: 'suite',
    });
  else if (script) tests.push({ suite: WHOLE_SCRIPT, name: script, outcome: 'passed' });
  return { results: tests, trouble };
}

// A test may have its file's path in its name, and the copy's differs from one judgment to the next.
function withoutPath(test: TestResult, copy: string): TestResult {
  const local = (text: string): string => text.replaceAll(`${copy}/`, '');
  const message = test.outcome === 'passed' ? undefined : local(test.message ?? '').slice(0, 2000);
  return { ...test, suite: local(test.suite), name: local(test.name), message };
}

/** `node --test` refuses to start unless each reporter has a destination, so the scripts' own make way. */
async function dropReporters(tree: Tree, copy: string): Promise<void> {
  for (const path of [...tree.keys()].filter((each) => posix.basename(each) === 'package.json')) {
    const text = await readFile(join(copy, path), 'utf8').catch(() => '');
    const plain = text.replace(/ --test-reporter(?:-destination)?[= ](?:\\"[^"]*"|[^\s"\\]+)/g, '');
    if (plain === text) continue;
    // It may be a link.
    await rm(join(copy, path));
    await writeFile(join(copy, path), plain);
  }
}

async function testScript(folder: string): Promise<string | undefined> {
  const { scripts } = readPackage(await readFile(join(folder, 'package.json'), 'utf8').catch(() => ''));
  return isRecord(scripts) && typeof scripts.test === 'string' ? scripts.test : undefined;
}
