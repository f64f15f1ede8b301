import { z } from 'zod';
import { promptJudge } from '../../judges/criteria/prompt-judge.js';
import { grounded } from '../../judges/v1/grounded/grounded.js';
import { contextRelevant } from '../../judges/v1/relevant/context-relevant.js';
import { relevant } from '../../judges/v1/relevant/relevant.js';
import { text } from '../fields.js';
import { type JudgeType, judgeType, type Resources } from '../judge-type.js';
import { JUDGING_FIELDS } from './criteria.js';

const { model, as, threshold, timeout, promptVersion } = JUDGING_FIELDS;
const narrow = { model, as, threshold, promptVersion, timeout };
const status = z.enum(['PASS', 'FAIL', 'ABSTAIN']);

/** Narrow questions are the checker's job, unless the entry asks for a chat model. */
function narrowModel(
  tools: Resources,
  name: string | undefined,
  kind: string | undefined,
): ReturnType<Resources['model']> {
  return tools.model(name, kind === 'chat' ? undefined : 'checker');
}

export const SEMANTIC_TYPES: Readonly<Record<string, JudgeType>> = {
  grounded: judgeType(
    'The evidence supports each sentence of the output.',
    { ...narrow, chunkSize: z.int().min(500).optional() },
    async ({ model, ...options }, tools) => grounded(await narrowModel(tools, model, options.as), options),
  ),
  relevant: judgeType(
    'The output addresses each question of the request.',
    narrow,
    async ({ model, ...options }, tools) => relevant(await narrowModel(tools, model, options.as), options),
  ),
  'context-relevant': judgeType('The evidence bears on the request.', narrow, async ({ model, ...options }, tools) =>
    contextRelevant(await narrowModel(tools, model, options.as), options),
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
