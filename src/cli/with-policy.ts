import type { Judgment } from '../core/judgment.js';
import type { Policy, PolicyOptions } from '../policy/load.js';
import { EXIT } from './exit.js';
import type { Subject } from './gate/context.js';
import { interruptSignal } from './interrupt.js';
import { type PolicyFlags, policyOf } from './policy-flags.js';
import { say } from './terminal.js';

const NO_VERDICT: readonly number[] = [EXIT.badInput, EXIT.couldNotJudge, EXIT.interrupted];

/** Loads the policy, uses it and frees it. Meanwhile its modules can neither print a result nor exit with one. */
export async function withPolicy<T>(
  flags: PolicyFlags,
  options: Omit<PolicyOptions, 'signal'>,
  use: (policy: Policy, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const signal = interruptSignal();
  return withModules(async () => {
    const policy = await policyOf(flags, { ...options, signal });
    try {
      return await use(policy, signal);
    } finally {
      await policy.close();
    }
  });
}

/** Does work in which a user's modules run. They can neither print a result nor exit with one. */
export async function withModules<T>(work: () => Promise<T>): Promise<T> {
  // What a module prints would spoil the answer, JSON or XML that a program is waiting for.
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.on('exit', refuseEarlyExit).on('uncaughtExceptionMonitor', explainStrayFault);
  try {
    return await work();
  } finally {
    process.off('exit', refuseEarlyExit).off('uncaughtExceptionMonitor', explainStrayFault);
    process.stdout.write = write;
  }
}

// A module, or the code under judgment that it imports, may call process.exit(0), which would read as a pass.
function refuseEarlyExit(status: number): void {
  if (NO_VERDICT.includes(status)) return;
  say('veridict: A module ended the process before the verdict: run such code with a "command" judge.');
  process.exitCode = EXIT.couldNotJudge;
}

function explainStrayFault(): void {
  say('veridict: Code failed in a timer, or in a promise that nothing awaits. VERIDICT_DEBUG=1 shows where.');
}

/** Judges once by the policy that the flags name, else by the workspace's. With a base, it is read from that commit. */
export function applyPolicy(flags: PolicyFlags, { context, criteria }: Subject, base?: string): Promise<Judgment> {
  return withPolicy(flags, { base, workspace: context.workspace, criteria }, async (policy, signal) =>
    (await policy.judge()).evaluate(context, { signal }),
  );
}
