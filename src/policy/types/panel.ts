import { z } from 'zod';
import { ConfigError } from '../../core/errors.js';
import { modelJudge } from '../../judges/criteria/model-judge.js';
import { panel } from '../../judges/criteria/panel.js';
import type { Member } from '../../judges/jury/seats.js';
import { duration, entries, model } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';
import { buildAll, VOTING_FIELDS, votingOptions } from './combining.js';
import { criteriaField } from './criteria.js';

export const PANEL_TYPE: JudgeType = judgeType(
  'Several models, or several samples of one, vote on each criterion.',
  {
    criteria: criteriaField,
    models: z.array(model).min(1).optional().describe("Default: the policy's judge."),
    members: entries('member').optional().describe('Whole judges, in place of criteria and models.'),
    samples: z.int().min(1).optional(),
    temperature: z.number().min(0).optional(),
    ...VOTING_FIELDS,
    parallel: z.boolean().optional(),
    timeout: duration.optional(),
  },
  async ({ criteria, models, members, samples, temperature, parallel, timeout, ...voting }, tools) => {
    if (members && (criteria || models)) {
      throw new ConfigError('A panel takes "members", or else "criteria" and "models": remove one or the other.');
    }
    // Only a chat model's replies differ from one sample to the next.
    const as = (samples ?? 1) > 1 ? 'chat' : undefined;
    const judges: Member[] = await buildAll(members ?? [], 'members', 'member', tools);
    for (const name of members ? [] : (models ?? [undefined]))
      judges.push(modelJudge(await tools.model(name), { criteria, as }));
    return panel(judges, { samples, temperature, parallel, timeout, ...votingOptions(voting) });
  },
);
