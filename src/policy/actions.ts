import { isRecord } from '../core/record.js';
import type { ToolRules } from '../loop/guard/check.js';
import { type ActionGuard, actionGuard } from '../loop/guard/guard.js';
import { buildList, located, type Scope } from './entries.js';
import { type PolicySettings, TOOL_FIELDS } from './settings.js';
import type { Source } from './source.js';
import { readFields } from './validate.js';

/** Reads each tool's entry by itself, so that a mistyped key in it gets its line and the nearest valid key. */
export function checkActionKeys(source: Source): void {
  const { actions } = source.value as { actions?: unknown };
  for (const [name, rules] of Object.entries(isRecord(actions) ? actions : {})) {
    const path = ['actions', name];
    if (rules === null) {
      throw source.error(path, `The tool ${name} has no rules: give it "readOnly: true" or a "mandatory" list.`);
    }
    readFields(TOOL_FIELDS, rules, { source, path, subject: `the tool ${name}` });
  }
}

/** The guard that a policy's `actions` describe. */
export async function buildGuard(actions: NonNullable<PolicySettings['actions']>, scope: Scope): Promise<ActionGuard> {
  const tools: [string, ToolRules][] = [];
  for (const [name, { mandatory, ...flags }] of Object.entries(actions)) {
    const path = ['actions', name, 'mandatory'];
    const rules = { ...flags, ...(mandatory && { mandatory: await buildList(mandatory, path, 'mandatory', scope) }) };
    await located(scope.source, path, () => actionGuard({ [name]: rules }));
    tools.push([name, rules]);
  }
  return actionGuard(Object.fromEntries(tools));
}
