import { toMilliseconds } from '../core/duration.js';
import { findPolicy } from '../policy/find.js';
import { loadPolicy, type Policy, type PolicyOptions } from '../policy/load.js';

/** The flags that every command with a policy shares. */
export interface PolicyFlags {
  readonly policy?: string;
  readonly model?: string;
  readonly judgeModel?: string;
  readonly timeout?: string;
  readonly json?: boolean;
}

/** The policy that the flags name, else the workspace's, else the current folder's, else the `support` preset. */
export async function policyOf(flags: PolicyFlags, options: PolicyOptions = {}): Promise<Policy> {
  const { workspace = '.', base } = options;
  const path = flags.policy ?? (await findPolicy(workspace, base)) ?? (await findPolicy('.'));
  return loadPolicy(path, { ...policyOptionsOf(flags), ...options });
}

export function policyOptionsOf({ model, judgeModel, timeout }: PolicyFlags): PolicyOptions {
  return { model, judgeModel, timeout: timeout === undefined ? undefined : toMilliseconds(timeout, '--timeout') };
}
