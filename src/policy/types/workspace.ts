import { z } from 'zod';
import { ConfigError } from '../../core/errors.js';
import { build } from '../../judges/workspace/build.js';
import { BUILD_TOOLS } from '../../judges/workspace/build-tools.js';
import { changedOnly } from '../../judges/workspace/changed-only.js';
import { command } from '../../judges/workspace/command.js';
import { correctness } from '../../judges/workspace/correctness.js';
import { coverage } from '../../judges/workspace/coverage.js';
import { COVERAGE_METRICS } from '../../judges/workspace/coverage-tally.js';
import { fileContent, fileExists } from '../../judges/workspace/files.js';
import { filesMatchAt } from '../../judges/workspace/files-match.js';
import { testReport } from '../../judges/workspace/test-report.js';
import { testsIntactOr } from '../../judges/workspace/tests-intact/tests-intact.js';
import { duration, fraction, text, texts } from '../fields.js';
import { type JudgeType, judgeType, type Resources } from '../judge-type.js';
import { JUDGING_FIELDS } from './criteria.js';

const base = text.optional().describe('The commit from which the work started. Default: --base.');
const running = {
  timeout: duration.optional(),
  cwd: text.optional(),
  env: z.record(z.string(), z.string()).optional(),
};

/** The commands under judgment get the key of no model, and only the policy knows where its servers' keys are. */
function withoutKeys<Options extends { env?: object }>(options: Options, { keyVariables = [] }: Resources): Options {
  if (keyVariables.length === 0) return options;
  return { ...options, env: { ...Object.fromEntries(keyVariables.map((name) => [name, undefined])), ...options.env } };
}

export const WORKSPACE_TYPES: Readonly<Record<string, JudgeType>> = {
  'file-exists': judgeType('The workspace has this file.', { path: text }, ({ path }) => fileExists(path)),
  'file-content': judgeType(
    "A file's text equals, contains or matches something.",
    {
      path: text,
      equals: z.string().optional(),
      contains: texts.optional(),
      matches: text.optional(),
      flags: text.optional(),
    },
    ({ path, ...rule }) => fileContent(path, rule),
  ),
  'files-match': judgeType(
    'The workspace has the files of a reference folder.',
    { reference: text, compare: z.enum(['bytes', 'text', 'json']).optional(), path: text.optional() },
    async ({ reference, ...options }, tools) => filesMatchAt(await tools.file(reference), reference, options),
  ),
  'changed-only': judgeType(
    'Every change since the base lies inside the globs.',
    { globs: texts, base, scope: z.enum(['repository', 'workspace']).optional(), timeout: duration.optional() },
    ({ globs, ...options }, tools) => {
      const commit = options.base ?? tools.base;
      if (!commit)
        throw new ConfigError('changed-only needs the commit where the work started: pass --base, or set "base".');
      return changedOnly(globs, { ...options, base: commit });
    },
  ),
  command: judgeType(
    'A command ends with the expected status.',
    {
      run: texts.describe('A shell line, or a program and its arguments.'),
      exitCode: z.union([z.int(), z.array(z.int()).min(1), z.literal('non-zero')]).optional(),
      ...running,
    },
    ({ run, ...options }, tools) => command(run, withoutKeys(options, tools)),
  ),
  build: judgeType(
    'The project builds, and its tests pass.',
    { tool: z.enum(BUILD_TOOLS).optional(), args: z.array(z.string()).optional(), ...running },
    (options, tools) => build(withoutKeys(options, tools)),
  ),
  'tests-intact': judgeType(
    'Every test that passed at the base still runs, and passes as the base wrote it.',
    {
      base: text.optional().describe('The commit from which the work started. Default: --base, else HEAD.'),
      tool: z.enum(BUILD_TOOLS).optional(),
      args: z.array(z.string()).optional(),
      tests: texts.optional().describe('Globs of further files that belong to the tests.'),
      include: texts.optional().describe('Globs of folders that git ignores and the tests need.'),
      report: texts.optional().describe('The JUnit XML of a runner whose results are not known otherwise.'),
      allowNoHistory: z.boolean().optional().describe('Pass, saying so, where no base is given and git has no commit.'),
      ...running,
    },
    ({ allowNoHistory = false, ...options }, tools) => {
      const commit = options.base ?? tools.base;
      return testsIntactOr({ ...options, base: commit ?? 'HEAD' }, allowNoHistory && commit === undefined);
    },
  ),
  'test-report': judgeType(
    'Fresh JUnit XML reports show tests, and no failure.',
    {
      path: texts,
      minTests: z.int().min(1).optional(),
      maxSkipped: z.int().min(0).optional(),
      acceptReruns: z.boolean().optional().describe('Of test cases that share a name, the last decides.'),
      maxAge: duration.optional(),
    },
    ({ path, ...options }) => testReport(path, options),
  ),
  coverage: judgeType(
    'A coverage report reaches a floor, or keeps a baseline.',
    {
      path: text,
      min: fraction.optional(),
      baseline: z.union([fraction, text]).optional(),
      tolerance: fraction.optional(),
      metric: z.enum(COVERAGE_METRICS).optional(),
      maxAge: duration.optional(),
    },
    ({ path, ...options }) => coverage(path, options),
  ),
  correctness: judgeType(
    "A model agrees that the workspace's changes reach the goal.",
    { base, exclude: texts.optional(), maxCharacters: z.int().min(1).optional(), ...JUDGING_FIELDS },
    async ({ model, ...options }, tools) =>
      correctness(await tools.model(model), { ...options, base: options.base ?? tools.base }),
  ),
};
