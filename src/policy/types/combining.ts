import { z } from 'zod';
import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import { withoutAbsent } from '../../core/record.js';
import { cascade } from '../../judges/jury/cascade.js';
import { jury } from '../../judges/jury/jury.js';
import { allOf, anyOf, not } from '../../judges/jury/logic.js';
import { average, consensus, majority, median, minimum } from '../../judges/jury/strategies.js';
import type { VotingOptions } from '../../judges/jury/voting.js';
import { duration, entries, entry, fraction, type Place } from '../fields.js';
import { type BuildTools, type JudgeType, judgeType, type Placed } from '../judge-type.js';

export const VOTING_FIELDS = {
  strategy: z.enum(['majority', 'consensus', 'average', 'median', 'minimum']).optional(),
  tie: z.enum(['FAIL', 'PASS', 'ABSTAIN']).optional().describe('For the majority strategy.'),
  threshold: fraction.optional().describe('For the average, median and minimum strategies.'),
  onError: z.enum(['error', 'abstain', 'fail']).optional(),
  quorum: fraction.optional(),
};

const BY_FIGURE = { average, median, minimum };

export function votingOptions(fields: z.output<z.ZodObject<typeof VOTING_FIELDS>>): VotingOptions {
  const { strategy: name = 'majority', tie, threshold, onError, quorum } = fields;
  const counts = name === 'majority' || name === 'consensus';
  if (tie !== undefined && name !== 'majority') throw new ConfigError(`The ${name} strategy has no tie: remove "tie".`);
  if (threshold !== undefined && counts) {
    throw new ConfigError(`The ${name} strategy has no threshold: remove it, or use average, median or minimum.`);
  }
  const strategy = counts ? (name === 'majority' ? majority({ tie }) : consensus()) : BY_FIGURE[name]({ threshold });
  return withoutAbsent({ strategy, onError, quorum });
}

export async function buildAll(
  values: readonly unknown[],
  key: string,
  place: Place,
  tools: BuildTools,
): Promise<Placed[]> {
  const built: Placed[] = [];
  for (const [index, value] of values.entries()) built.push(await tools.nested(value, [key, index], place));
  return built;
}

function sequence(description: string, combine: (...judges: Judge[]) => Judge, length?: number): JudgeType {
  const members = length ? entries('plain').min(length).max(length) : entries('plain');
  return judgeType(description, { members }, async (fields, tools) =>
    combine(...(await buildAll(fields.members, 'members', 'plain', tools)).map(({ judge }) => judge)),
  );
}

export const COMBINING_TYPES: Readonly<Record<string, JudgeType>> = {
  'all-of': sequence('Every member passes. They are asked in order.', allOf),
  and: sequence('Both members pass.', allOf, 2),
  'any-of': sequence('Some member passes. They are asked in order.', anyOf),
  or: sequence('Either member passes.', anyOf, 2),
  not: judgeType('Swaps the PASS and FAIL of a judge.', { judge: entry('plain') }, async ({ judge }, tools) =>
    not((await tools.nested(judge, ['judge'], 'plain')).judge),
  ),
  jury: judgeType(
    'The members vote.',
    { members: entries('member'), ...VOTING_FIELDS, parallel: z.boolean().optional(), timeout: duration.optional() },
    async ({ members, parallel, timeout, ...voting }, tools) =>
      jury({
        members: await buildAll(members, 'members', 'member', tools),
        parallel,
        timeout,
        ...votingOptions(voting),
      }),
  ),
  cascade: judgeType(
    'The tiers are asked in order, until one ends the cascade.',
    { tiers: entries('tier'), timeout: duration.optional() },
    async ({ tiers, ...options }, tools) => cascade(await buildAll(tiers, 'tiers', 'tier', tools), options),
  ),
};
