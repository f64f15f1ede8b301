import type { Context } from '../core/context.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { type PolicyFlags, policyOf } from './policy-flags.js';
import { printJson } from './terminal.js';
import { renderTree } from './tree.js';

export async function judge(flags: PolicyFlags & Pick<Context, 'input' | 'output' | 'evidence'>): Promise<ExitStatus> {
  const { input, output, evidence } = flags;
  const signal = interruptSignal();
  const policy = await policyOf(flags, { signal });
  try {
    const judgment = await (await policy.judge()).evaluate({ input, output, evidence, workspace: '.' }, { signal });
    if (flags.json) printJson(judgment);
    else process.stdout.write(renderTree(judgment, { stream: process.stdout }));
    if (judgment.status === 'PASS') return EXIT.passed;
    return judgment.status === 'FAIL' ? EXIT.notPassed : EXIT.couldNotJudge;
  } finally {
    await policy.close();
  }
}
