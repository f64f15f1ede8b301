import { type Context, toContext } from '../core/context.js';
import type { Criterion } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import { askJudge, type Judge, requireJudge } from '../core/judge.js';
import type { Judgment, Status } from '../core/judgment.js';
import { isRecord } from '../core/record.js';
import { modelJudge } from '../judges/criteria/model-judge.js';
import { type ModelLike, toModel } from '../models/to-model.js';
import { type Answer, answersTo, toCriteria } from './answers.js';
import { JudgeError } from './judge-error.js';

/** What a test hopes for: `FAIL` under `.not`. Nothing else meets it, so neither an error nor a doubt does. */
export type Wanted = 'PASS' | 'FAIL';

export interface Finding {
  readonly judgment: Judgment;
  /** Why the expectation is not met, if it is not. */
  readonly failure?: string;
}

const WORDS: Readonly<Record<Status, string>> = { PASS: 'passed', FAIL: 'failed', ABSTAIN: 'unsure', ERROR: 'error' };
const SHOWN_CHARACTERS = 600;

/** A judge as it is, or a model as a `modelJudge`. */
export function toJudge(given: Judge | ModelLike): Judge {
  const value: unknown = given;
  const isModel =
    isRecord(value) &&
    !('evaluate' in value) &&
    ['chat', 'decide', 'doGenerate', 'doDecide', 'then'].some((port) => port in value);
  if (isModel || typeof value === 'string') return modelJudge(toModel(given as ModelLike));
  requireJudge(value, 'The first argument');
  return value;
}

export function requireText(text: unknown): asserts text is string {
  if (typeof text === 'string') return;
  if (isRecord(text) && typeof text.then === 'function')
    throw new ConfigError('The text to judge is a promise: await it.');
  const what = text === null ? 'null' : typeof text;
  throw new ConfigError(`The text to judge must be a string, not ${what}: pass the answer's text.`);
}

/** Asks for the judge's verdict as a whole. Throws `JudgeError` if it erred. */
export async function judgeWhole(judge: Judge, context: Context, wanted: Wanted): Promise<Finding> {
  const judgment = await ask(judge, context);
  if (judgment.status === wanted) return { judgment };
  const heading = `Expected the text to ${wanted === 'PASS' ? 'pass' : 'fail'} the judge "${judge.name}".`;
  return { judgment, failure: report(heading, [line(judgment)], context) };
}

/** Asks about each criterion. Every one, and the judgment as a whole, must be as wanted. */
export async function judgeCriteria(
  judge: Judge,
  context: Context,
  given: readonly (string | Criterion)[],
  wanted: Wanted,
): Promise<Finding> {
  const criteria = toCriteria(given);
  const judgment = await ask(judge, { ...context, criteria });
  const heading = `Expected the text to satisfy ${wanted === 'PASS' ? 'every' : 'no'} criterion.`;
  if (judgment.status === 'ABSTAIN' && judgment.checks.length === 0) {
    return { judgment, failure: report(heading, [line(judgment)], context) };
  }
  const unmet = answersTo(criteria, judgment).filter(({ check }) => check.status !== wanted);
  requireNoErrors(unmet, judgment);
  if (unmet.length > 0) {
    return {
      judgment,
      failure: report(
        heading,
        unmet.map(({ criterion, check }) => line(check, criterion.text)),
        context,
      ),
    };
  }
  if (judgment.status === wanted) return { judgment };
  const overruled = `Each criterion ${WORDS[wanted]}, but the judge "${judge.name}" as a whole did not.`;
  return { judgment, failure: report(overruled, [line(judgment)], context) };
}

async function ask(judge: Judge, context: Context): Promise<Judgment> {
  const judgment = await askJudge(judge, toContext(context));
  if (judgment.status !== 'ERROR') return judgment;
  throw new JudgeError(
    judgment.code ?? 'judge_error',
    `The judge "${judge.name}" could not judge: ${judgment.reasoning}`,
    judgment,
  );
}

// Beside a definite miss, an error is one more line of the failure.
function requireNoErrors(unmet: readonly Answer[], judgment: Judgment): void {
  const erred = unmet.find(({ check }) => check.status === 'ERROR');
  if (!erred || unmet.some(({ check }) => check.status === 'PASS' || check.status === 'FAIL')) return;
  const message = `The judge "${judgment.name}" could not judge "${erred.criterion.text}": ${erred.check.reasoning}`;
  throw new JudgeError(erred.check.code ?? 'judge_error', message, judgment);
}

function line({ status, reasoning, probability }: Judgment, criterion?: string): string {
  const figure =
    probability === undefined || /probability/i.test(reasoning)
      ? ''
      : ` (probability ${Number(probability.toPrecision(3))})`;
  return `  ${WORDS[status]}: ${criterion === undefined ? '' : `"${criterion}"\n    `}${reasoning}${figure}`;
}

function report(heading: string, lines: readonly string[], { output = '' }: Context): string {
  const rest = output.length > SHOWN_CHARACTERS ? ` and ${output.length - SHOWN_CHARACTERS} more characters` : '';
  return [heading, ...lines, `Text: ${JSON.stringify(output.slice(0, SHOWN_CHARACTERS))}${rest}`].join('\n');
}
