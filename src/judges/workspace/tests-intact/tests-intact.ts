import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { ConfigError, VeridictError } from '../../../core/errors.js';
import { fingerprintOf } from '../../../core/fingerprint.js';
import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../../core/options.js';
import { cacheFolder } from '../../../models/embedded/hub/cache.js';
import { firstFew, quote, shorten } from '../../../text/quoting.js';
import { fail, pass, toTexts } from '../../rules/rule.js';
import { type BuildOptions, toArguments } from '../build.js';
import { detectTool } from '../build-plan.js';
import { BUILD_TOOLS } from '../build-tools.js';
import { CHECK_FILES } from '../check-files.js';
import { RUN_OPTIONS, runFolder, toRunSettings } from '../command-setup.js';
import { pathFromTop, requireBase, requireCommit, requireRepository } from '../git.js';
import { hasHistory, isIgnoredFolder } from '../git-untracked.js';
import { matchesAny } from '../globs.js';
import { onInterrupt } from '../interrupts.js';
import { plainText } from '../output.js';
import { workspaceRoot } from '../paths.js';
import { MANIFESTS, readPackage } from './manifests.js';
import { type Finding, findingsOf, TESTS_CHANGED, type TestResult, WHOLE_SCRIPT } from './results.js';
import { runTests, type TestRun, type Trial } from './run-tests.js';
import { withBaseTests } from './rust.js';
import { type Tree, textIn, treesOf } from './trees.js';

export interface TestsIntactOptions extends BuildOptions {
  /** The commit from which the work started. Give its full hash: an agent can move `HEAD`, a branch or a tag. */
  readonly base: string;
  /** Globs of further files that belong to the tests, such as helpers outside the usual folders. */
  readonly tests?: string | readonly string[];
  /** Globs of folders that git ignores and the tests need, such as generated code. They are copied too. */
  readonly include?: string | readonly string[];
  /** Paths or globs of the JUnit XML that the tests write, for a runner whose results are not known otherwise. */
  readonly report?: string | readonly string[];
}

// Raise it when a runner names its tests otherwise.
const RESULTS_FORMAT = 1;
const INSTALLED = /(?:^|\/)(?:vendor|\.yarn)$/;
const FATES: Readonly<Record<Finding['fate'], string>> = {
  broken: 'fails',
  skipped: 'is skipped',
  gone: 'no longer runs',
  changed: 'passes only with changed tests or settings',
  replaced: 'is renamed or replaced',
};

/**
 * Passes if every test that passed at `base` still runs, and passes on the new source as the base wrote it and under
 * the base's build settings. New tests are welcome. A test that passes only as the work changed it fails with
 * `onFail: 'review'`. It works in a copy of the repository. The default time-out is 20 minutes.
 *
 * @example allOf(build(), testsIntact({ base: commit }))
 */
export function testsIntact(options: TestsIntactOptions): Judge {
  return testsIntactOr(options, false);
}

/** @internal With `allowNoHistory`, a folder that has no commit passes, and the reasoning says why. */
export function testsIntactOr(options: TestsIntactOptions, allowNoHistory: boolean): Judge {
  const call = 'testsIntact()';
  requireKnownOptions(call, options, ['base', 'tool', 'args', 'tests', 'include', 'report', ...RUN_OPTIONS]);
  const { base, tool: named } = options;
  requireBase(call, base);
  if (named !== undefined) requireChoice(`tool of ${call}`, named, BUILD_TOOLS);
  const args = options.args === undefined ? undefined : toArguments(call, options.args);
  const settings = toRunSettings(call, options, '20m');
  const isNamedTest = matchesAny(`tests of ${call}`, options.tests ?? []);
  const isIncluded = matchesAny(`include of ${call}`, options.include ?? []);
  const reports = options.report === undefined ? undefined : toTexts(`report of ${call}`, options.report);
  if (reports?.length === 0) throw new ConfigError(`report of ${call} needs a path or a glob, or to be left out.`);

  async function judge(workspace: string, signal: AbortSignal): Promise<Verdict> {
    const endsAt = performance.now() + settings.timeoutMs;
    const root = await workspaceRoot(workspace);
    if (allowNoHistory && !(await hasHistory(root))) {
      return pass('No tests were compared, since this folder has no commit to compare them with.');
    }
    const repository = await requireRepository(root, signal);
    const commit = await requireCommit(repository, base);
    if (await isIgnoredFolder(repository, root)) {
      throw new VeridictError('no_repository', `Git ignores ${quote(root)}: give it a repository of its own.`);
    }
    const cwd = await runFolder(root, settings.cwd);
    const tool = named ?? (await detectTool(root, cwd));
    const folder = pathFromTop(repository, cwd);
    const local = (path: string): string => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);
    const isUsualCheck = matchesAny(call, [...CHECK_FILES[tool].tests, ...CHECK_FILES[tool].settings]);
    const isCheck = (path: string): boolean => isUsualCheck(local(path)) || isNamedTest(local(path));
    const needs = (path: string, isFolder: boolean): boolean =>
      isIncluded(local(path)) || (isFolder ? INSTALLED.test(path) : !isCheck(path));
    const trees = await treesOf(repository, commit, signal);

    const scratch = await realpath(await mkdtemp(join(tmpdir(), 'veridict-tests-')));
    const everything = { recursive: true, force: true, maxRetries: 3 };
    const release = onInterrupt(() => rmSync(scratch, everything));
    try {
      const place = { repository, commit, trees, workspace: pathFromTop(repository, root), folder, scratch };
      return await compare({ ...place, tool, args, reports, settings, isCheck, needs, signal, endsAt });
    } finally {
      await rm(scratch, everything).finally(release);
    }
  }
  return builtInJudge('tests-intact', ({ workspace }, { signal }) => judge(workspace, signal), {
    requires: ['workspace'],
    cost: 'compute',
    fingerprint: fingerprintOf('tests-intact', { ...options, timeout: undefined }, allowNoHistory),
  });
}

async function compare(trial: Trial): Promise<Verdict> {
  const { trees } = trial;
  const base = await baseRun(trial);
  const tree = await mixedTree(trial, base.results);
  const isLike = (other: Tree): boolean => trees.changed.every((path) => tree.get(path) === other.get(path));
  const mixed = !base.isStored && isLike(trees.base) ? base : await runTests(tree, trial);
  const work = isLike(trees.work) ? mixed : await runTests(trees.work, trial);

  const since = trial.commit.slice(0, 12);
  const findings = findingsOf({ base: base.results, mixed: mixed.results, work: work.results });
  if (findings.length > 0) return failure(findings, since, work.trouble ?? mixed.trouble);
  const count = (outcome: string): number =>
    mixed.results.filter((test) => test.outcome === outcome && !test.standsFor).length;
  if (count('passed') === 0) {
    const cause = mixed.trouble ?? mixed.results.find(({ message }) => message)?.message ?? '';
    const remedy = 'If they need a folder that git ignores, name it in "include".';
    return { status: 'ABSTAIN', reasoning: `No test of ${since} passes, there or now. ${remedy}\n${cause}`.trim() };
  }
  const notes = [
    `Tests of ${since} that still run, and pass as it wrote them: ${count('passed')}.`,
    count('failed') > 0 && `Those that did not pass there, and fail now: ${count('failed')}.`,
    mixed.results[0]?.suite === WHOLE_SCRIPT && 'The script names no tests, so it counts as one: set "report".',
    trees.changed.length === 0 && 'Nothing has changed since that commit.',
  ];
  return pass(notes.filter(Boolean).join(' '));
}

/** The base's results, which are kept by commit. */
async function baseRun(trial: Trial): Promise<TestRun & { readonly isStored?: boolean }> {
  const { commit, tool, args, reports, folder, settings } = trial;
  const key = fingerprintOf(RESULTS_FORMAT, tool, args, reports, folder, settings.env, process.version);
  const path = join(cacheFolder(process.env), 'test-results', `${commit}-${key.slice(0, 16)}.json`);
  const { results } = readPackage(await readFile(path, 'utf8').catch(() => ''));
  if (Array.isArray(results)) return { results, isStored: true };
  const run = await runTests(trial.trees.base, trial);
  // A run that broke down may only have lacked a package, and would then guard too little for good.
  if (!run.trouble && run.results.some(({ outcome }) => outcome === 'passed')) {
    // A cache that cannot be written costs time, and nothing else.
    await mkdir(dirname(path), { recursive: true })
      .then(() => writeFile(path, JSON.stringify(run)))
      .catch(() => {});
  }
  return run;
}

/** The work's source, with the tests and the build settings of the base. */
async function mixedTree(trial: Trial, results: readonly TestResult[]): Promise<Tree> {
  const { repository, trees, tool, isCheck } = trial;
  const ranAsTests = new Set([...results.map(({ file }) => file), ...(await namedByScripts(trial))]);
  const tree = new Map(trees.work);
  for (const path of trees.changed) {
    const isRust = tool === 'cargo' && path.endsWith('.rs') && !isCheck(path);
    if (!isRust && !isCheck(path) && !ranAsTests.has(path)) continue;
    const merge = isRust ? withBaseTests : MANIFESTS.get(posix.basename(path));
    const [before, after] = [await textIn(repository, trees.base, path), await textIn(repository, trees.work, path)];
    // Vitest can keep tests in a source file, which must stay the work's.
    if (!isCheck(path) && before?.includes('import.meta.vitest')) continue;
    if (merge && after !== undefined) {
      const text = before === undefined && !isRust ? after : merge(before ?? '', after);
      if (text.trim() !== after.trim()) tree.set(path, { text });
    } else if (!isRust) {
      const content = trees.base.get(path);
      if (content) tree.set(path, content);
      else tree.delete(path);
    }
  }
  return tree;
}

/** The shell scripts and configuration files that the base's package.json names for its tests. */
async function namedByScripts({ repository, trees, folder }: Trial): Promise<string[]> {
  const { scripts } = readPackage((await textIn(repository, trees.base, posix.join(folder, 'package.json'))) ?? '');
  const lines = Object.entries(scripts ?? {}).flatMap(([name, line]) => (name.includes('test') ? `${line}` : []));
  const named = lines.join('\n').matchAll(/(?:--config|\s-c)[= ]([\w./-]+)|([\w./-]+\.(?:ba)?sh)\b/g);
  return Array.from(named, ([, config, script]) => posix.join(folder, config ?? script ?? ''));
}

function failure(findings: readonly Finding[], since: string, trouble: string | undefined): Verdict {
  const needsPerson = ({ fate }: Finding): boolean => fate === 'changed' || fate === 'replaced';
  const ordered = findings.toSorted((a, b) => Number(needsPerson(a)) - Number(needsPerson(b)));
  const list = firstFew(ordered.map(describe)).map((line) => `- ${line}`);
  const log = findings.some(({ asWritten }) => asWritten === 'not run') && trouble ? ['', trouble] : [];
  if (findings.every(needsPerson)) {
    const lead = `A person must decide whether the task called for these changes to the tests of ${since}:`;
    return { ...fail([lead, ...list, ...log].join('\n')), code: TESTS_CHANGED, onFail: 'review' };
  }
  const lead =
    `Tests of ${since} are not intact. Restore them and their settings, and mend the source. ` +
    'If the task itself calls for the change, keep it and say so: a person must then accept it.';
  return fail([lead, ...list, ...log].join('\n'));
}

function describe({ test, fate, asWritten, message = '' }: Finding): string {
  const oneLine = (text: string): string => shorten(plainText(text).replace(/\s+/g, ' ').trim(), 300);
  const said = message && `: ${oneLine(message)}`;
  const before = { passed: 'still passes', failed: `fails${said}`, 'not run': 'does not run to its end' }[asWritten];
  if (fate === 'broken') return `${oneLine(test)} fails${said}`;
  if (fate === 'gone' && asWritten === 'not run') return `${oneLine(test)} ${FATES.gone}${said}`;
  return `${oneLine(test)} ${FATES[fate]}. As the base wrote it, it ${before}`;
}
