import type { Judgment } from '../../core/judgment.js';
import type { PolicyFlags } from '../policy-flags.js';
import { withPolicy } from '../with-policy.js';
import type { Subject } from './context.js';

/** Judges once by the policy that the flags name, else by the workspace's. With a base, it is read from that commit. */
export function applyPolicy(flags: PolicyFlags, { context, criteria }: Subject, base?: string): Promise<Judgment> {
  return withPolicy(flags, { base, workspace: context.workspace, criteria }, async (policy, signal) =>
    (await policy.judge()).evaluate(context, { signal }),
  );
}
