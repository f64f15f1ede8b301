import { text } from './fields.js';
import type { JudgeType } from './judge-type.js';
import { MODEL_JUDGE_TYPE } from './types/criteria.js';
import { MODULE_TYPE } from './types/module.js';
import { RULE_TYPES } from './types/rules.js';

/** Every `type` that a policy may name. */
export const JUDGE_TYPES: Readonly<Record<string, JudgeType>> = {
  ...RULE_TYPES,
  'model-judge': MODEL_JUDGE_TYPE,
  module: MODULE_TYPE,
};

/** The keys that any entry may have. */
export const LABELS = { name: text.optional(), description: text.optional() };
