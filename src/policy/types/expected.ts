import { z } from 'zod';
import { EXPECTED_MODES, matchesExpected } from '../../judges/expected/matches-expected.js';
import { CALL_ORDERS, toolsMatchExpected } from '../../judges/expected/tools-match-expected.js';
import { text } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';
import { JUDGING_FIELDS } from './criteria.js';

const { model, threshold, timeout } = JUDGING_FIELDS;

export const EXPECTED_TYPES: Readonly<Record<string, JudgeType>> = {
  'matches-expected': judgeType(
    "The output is, holds or means a test case's expected answer.",
    { mode: z.enum(EXPECTED_MODES).optional(), ignoreCase: z.boolean().optional(), model, threshold, timeout },
    async ({ model, ...options }, tools) => {
      const asksModel = options.mode === 'meaning' || model !== undefined;
      return matchesExpected({ ...options, model: asksModel ? await tools.model(model) : undefined });
    },
  ),
  'tools-match-expected': judgeType(
    "The tool calls are a test case's expected ones.",
    { order: z.union([z.enum(CALL_ORDERS), z.boolean()]).optional(), allow: z.array(text).optional() },
    (options) => toolsMatchExpected(options),
  ),
};
