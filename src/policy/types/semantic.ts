import { z } from 'zod';
import { actionsVerified } from '../../judges/actions/actions-verified.js';
import { promptJudge } from '../../judges/criteria/prompt-judge.js';
import { grounded } from '../../judges/grounding/grounded.js';
import { contextRelevant, relevant } from '../../judges/grounding/relevant.js';
import { text, texts } from '../fields.js';
import { type JudgeType, judgeType, type Resources } from '../judge-type.js';
import { JUDGING_FIELDS } from './criteria.js';

const { model, as, threshold, timeout, promptVersion } = JUDGING_FIELDS;
const asking = { model, as, threshold, promptVersion, timeout };
const status = z.enum(['PASS', 'FAIL', 'ABSTAIN']);

/** These questions are the checker's job, unless the entry asks for a chat model. */
function checkingModel(
  tools: Resources,
  name: string | undefined,
  options: { readonly as?: string; readonly promptVersion?: number },
): ReturnType<Resources['model']> {
  return tools.model(name, options.as === 'chat' ? undefined : { promptVersion: options.promptVersion });
}

export const SEMANTIC_TYPES: Readonly<Record<string, JudgeType>> = {
  grounded: judgeType(
    'The evidence supports each sentence of the output.',
    { ...asking, chunkSize: z.int().min(500).optional(), weights: text.optional() },
    async ({ model, ...given }, tools) => {
      const options =
        given.weights === undefined ? given : { promptVersion: 2, ...given, weights: await tools.file(given.weights) };
      return grounded(await checkingModel(tools, model, options), options);
    },
  ),
  relevant: judgeType(
    'The output addresses each question of the request.',
    asking,
    async ({ model, ...options }, tools) => relevant(await checkingModel(tools, model, options), options),
  ),
  'context-relevant': judgeType('The evidence bears on the request.', asking, async ({ model, ...options }, tools) =>
    contextRelevant(await checkingModel(tools, model, options), options),
  ),
  'actions-verified': judgeType(
    'Each claim of action has a tool call that succeeded. With a model, in any wording.',
    { tools: z.record(z.string(), texts).optional(), model, as, threshold, timeout },
    async ({ model, ...options }, tools) =>
      actionsVerified({
        ...options,
        model: model === undefined ? undefined : await checkingModel(tools, model, { ...options, promptVersion: 2 }),
      }),
  ),
  'prompt-judge': judgeType(
    "A model picks one of your labels for your own question, and the label's meaning decides.",
    {
      template: text,
      labels: z.record(z.string(), z.union([status, z.strictObject({ status, description: text.optional() })])),
      ...{ model, timeout, promptVersion },
    },
    async ({ model, ...options }, tools) => promptJudge(await tools.model(model), options),
  ),
};
