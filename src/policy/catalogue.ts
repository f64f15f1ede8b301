import { incremental, text } from './fields.js';
import type { JudgeType } from './judge-type.js';
import { ACTION_TYPES } from './types/actions.js';
import { COMBINING_TYPES } from './types/combining.js';
import { MODEL_JUDGE_TYPE } from './types/criteria.js';
import { EXPECTED_TYPES } from './types/expected.js';
import { MODULE_TYPE } from './types/module.js';
import { PANEL_TYPE } from './types/panel.js';
import { RULE_TYPES } from './types/rules.js';
import { SEMANTIC_TYPES } from './types/semantic.js';
import { WORKSPACE_TYPES } from './types/workspace.js';

/** Every `type` that a policy may name. */
export const JUDGE_TYPES: Readonly<Record<string, JudgeType>> = {
  ...RULE_TYPES,
  ...ACTION_TYPES,
  ...COMBINING_TYPES,
  ...WORKSPACE_TYPES,
  ...SEMANTIC_TYPES,
  ...EXPECTED_TYPES,
  'model-judge': MODEL_JUDGE_TYPE,
  panel: PANEL_TYPE,
  module: MODULE_TYPE,
};

/** The keys that any entry may have. */
export const LABELS = { name: text.optional(), description: text.optional(), incremental };
