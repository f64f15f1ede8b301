import { relative } from 'node:path';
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

/** The policy that the flags name, else the current folder's, else the `support` preset. */
export function policyOf(flags: PolicyFlags, options: PolicyOptions = {}): Promise<Policy> {
  const found = flags.policy === undefined ? findPolicy(process.cwd()) : undefined;
  return loadPolicy(flags.policy ?? (found && relative(process.cwd(), found)), {
    model: flags.model,
    judgeModel: flags.judgeModel,
    timeout: flags.timeout === undefined ? undefined : toMilliseconds(flags.timeout, '--timeout'),
    ...options,
  });
}
