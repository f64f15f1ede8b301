import { z } from 'zod';
import { modelJudge } from '../../judges/criteria/model-judge.js';
import { duration, fraction, incremental, model, onFail, text } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';

const definition = {
  id: text.optional(),
  satisfiedWhen: text.optional(),
  notSatisfiedWhen: text.optional(),
  onFail: onFail.optional(),
  incremental,
};

export const JUDGING_FIELDS = {
  model: model.optional(),
  threshold: fraction.optional(),
  failBelow: fraction.optional(),
  as: z.enum(['chat', 'decision']).optional(),
  promptVersion: z.int().min(1).optional(),
  timeout: duration.optional(),
};

const explain = z.boolean().optional();

/** The short form of an entry: one criterion, and no `type`. */
export const CRITERION_FIELDS = {
  criterion: text.describe('What the output must satisfy, in plain words.'),
  ...definition,
  ...JUDGING_FIELDS,
  explain,
};

export const criteriaField = z.array(z.union([text, z.strictObject({ text, ...definition })])).optional();

export const MODEL_JUDGE_TYPE: JudgeType = judgeType(
  "A model judges the output by these criteria, and by the request's own.",
  { criteria: criteriaField, ...JUDGING_FIELDS, explain },
  async ({ model: name, ...options }, tools) => modelJudge(await tools.model(name), options),
);

/** A short entry's keys, as a criterion and the settings of the call that judges it. */
export function splitCriterion(entry: z.output<z.ZodObject<typeof CRITERION_FIELDS>>): {
  criterion: object;
  settings: object;
} {
  const { criterion: text, id, satisfiedWhen, notSatisfiedWhen, onFail, incremental, ...settings } = entry;
  return { criterion: { text, id, satisfiedWhen, notSatisfiedWhen, onFail, incremental }, settings };
}
