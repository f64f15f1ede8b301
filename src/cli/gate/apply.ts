import type { Judgment } from '../../core/judgment.js';
import { interruptSignal } from '../interrupt.js';
import { type PolicyFlags, policyOf } from '../policy-flags.js';
import type { Subject } from './context.js';

/** Judges once by the policy that the flags name, else by the workspace's. With a base, it is read from that commit. */
export async function applyPolicy(
  flags: PolicyFlags,
  { context, criteria }: Subject,
  base?: string,
): Promise<Judgment> {
  const signal = interruptSignal();
  // What a user's module prints would spoil the JSON or XML that a program is waiting for.
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    const policy = await policyOf(flags, { base, workspace: context.workspace, criteria, signal });
    try {
      return await (await policy.judge()).evaluate(context, { signal });
    } finally {
      await policy.close();
    }
  } finally {
    process.stdout.write = write;
  }
}
