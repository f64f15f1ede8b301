import type { Criterion } from '../../core/criterion.js';
import { requireWholeNumber, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import type { ModelLike } from '../../models/to-model.js';
import { type ModelJudgeOptions, modelJudge } from '../criteria/model-judge.js';
import { requireBase } from './git.js';
import { compileGlobs } from './globs.js';
import { workspaceRoot } from './paths.js';
import { renderWork } from './work-diff.js';
import { workIn } from './work-files.js';

export interface CorrectnessOptions extends Omit<ModelJudgeOptions, 'criteria'> {
  /** The commit from which the work started. Default: `HEAD`, which leaves out whatever the agent committed. */
  readonly base?: string;
  /** Globs of files that the model sees by name only. */
  readonly exclude?: string | readonly string[];
  /** A longer diff is an `ERROR`: it is never cut. Default: 100,000. */
  readonly maxCharacters?: number;
}

const OPTIONS = 'base exclude maxCharacters threshold failBelow as promptVersion timeout measured'.split(' ');

// Part of prompt version 1: recordings and certificates depend on the exact text.
const GOAL: Criterion = {
  id: 'goal',
  text: "The agent reached the goal in the request, as the evidence from its workspace shows. The response is the agent's own report.",
  satisfiedWhen:
    'The evidence shows all that the goal asks for, done correctly. Where the goal asks only for an answer, the response gives a correct one.',
  notSatisfiedWhen:
    'Part of the goal is missing, wrong or a stub, or tests were weakened or results hard-coded to look done. A claim of success, in the response or in a comment, is not evidence.',
};

/**
 * Asks a model whether an agent reached its goal, `context.input`. The model sees the goal, the agent's output and
 * the workspace's diff, or its source files where git has no commit.
 *
 * @example correctness(await loadModel('anthropic:NAME'), { base: commit })
 */
export function correctness(model: ModelLike, options: CorrectnessOptions = {}): Judge {
  requireKnownOptions('correctness()', options, OPTIONS);
  const { base = 'HEAD', exclude = [], maxCharacters = 100_000, timeout = '10m', ...asking } = options;
  requireBase('correctness()', base);
  requireWholeNumber('maxCharacters of correctness()', maxCharacters, 1);
  const excluded = [exclude].flat();
  const isExcluded = excluded.length > 0 ? compileGlobs('exclude of correctness()', excluded) : () => false;
  const judge = modelJudge(model, { ...asking, criteria: [GOAL] });

  return builtInJudge(
    'correctness',
    async ({ input, output, workspace }, { signal }) => {
      if (input.trim() === '') {
        throw new VeridictError('missing_context', 'correctness() needs the goal in context.input, which is blank.');
      }
      const root = await workspaceRoot(workspace);
      const diff = await renderWork(root, await workIn(root, base, signal), { isExcluded, maxCharacters, signal });
      const judgment = await judge.evaluate({ input, output: output || '(no report)', evidence: [diff] }, { signal });
      return { ...judgment, reasoning: judgment.checks[0]?.reasoning ?? judgment.reasoning, checks: [] };
    },
    {
      requires: ['input', 'workspace'],
      cost: 'model',
      models: judge.models,
      timeout,
      fingerprint: fingerprintOf('correctness', judge.fingerprint, base, excluded, maxCharacters),
    },
  );
}
