import { toMilliseconds } from '../core/duration.js';
import { findPolicy } from '../policy/find.js';
import { type LoadedPolicy, loadPolicy, type PolicyOptions } from '../policy/load.js';

/** The flags that every command with a policy shares. */
export interface PolicyFlags {
  readonly policy?: string;
  readonly model?: string;
  readonly judgeModel?: string;
  readonly timeout?: string;
  readonly json?: boolean;
}

/** The policy that the flags name, else the workspace's, else the current folder's, else the `support` preset. */
export async function policyOf(flags: PolicyFlags, options: PolicyOptions = {}): Promise<LoadedPolicy> {
  const { workspace = '.', base } = options;
  const path = flags.policy ?? (await findPolicy(workspace, base)) ?? (await findPolicy('.'));
  return loadPolicy(path, {
    model: flags.model,
    judgeModel: flags.judgeModel,
    timeout: flags.timeout === undefined ? undefined : toMilliseconds(flags.timeout, '--timeout'),
    ...options,
  });
}
