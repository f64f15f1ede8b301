import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ConfigError, messageOf } from '../core/errors.js';
import type { Judgment } from '../core/judgment.js';
import { judgmentOfThrow } from '../core/verdict.js';
import { movesWithCommits } from '../judges/workspace/git.js';
import { findPolicy } from '../policy/find.js';
import { EXIT, type ExitStatus } from './exit.js';
import { type ContextFlags, missingFlags, subjectOf } from './gate/context.js';
import { renderJUnit } from './gate/junit.js';
import type { PolicyFlags } from './policy-flags.js';
import { printJson, say } from './terminal.js';
import { renderTree } from './tree.js';
import { applyPolicy } from './with-policy.js';

export interface JudgeFlags extends PolicyFlags, ContextFlags {
  readonly base?: string;
  readonly junit?: string | true;
}

export async function judge(flags: JudgeFlags): Promise<ExitStatus> {
  const printsJUnit = flags.junit === true || flags.junit === '-';
  const reportFile = flags.junit === true || printsJUnit ? undefined : flags.junit;
  if (printsJUnit && flags.json) throw new ConfigError('--json and --junit would both print: give --junit a file.');

  const judgment = await judgmentOf(flags).catch(async (thrown: unknown) => {
    // CI would otherwise publish an earlier run's report, or none.
    const fault = judgmentOfThrow('policy', thrown);
    if (printsJUnit) process.stdout.write(renderJUnit(fault));
    if (reportFile !== undefined) await writeReport(reportFile, fault).catch((also) => say(messageOf(also)));
    throw thrown;
  });
  if (flags.json) printJson(judgment);
  else process.stdout.write(printsJUnit ? renderJUnit(judgment) : renderTree(judgment, { stream: process.stdout }));
  for (const remedy of missingFlags(judgment)) say(`veridict: ${remedy}`);
  if (reportFile !== undefined) await writeReport(reportFile, judgment);

  if (judgment.status === 'PASS') return EXIT.passed;
  if (judgment.status === 'FAIL') return EXIT.notPassed;
  return judgment.code === 'cancelled' ? EXIT.interrupted : EXIT.couldNotJudge;
}

async function judgmentOf(flags: JudgeFlags): Promise<Judgment> {
  const { base, policy } = flags;
  const subject = await subjectOf(flags);
  const { output, workspace } = subject.context;
  // Without a policy only text can be judged, and saying so must not wait for a model's download.
  if ((output ?? policy ?? base ?? (await findPolicy(workspace)) ?? (await findPolicy('.'))) === undefined) {
    throw new ConfigError(
      'There is nothing to judge: give --output or --output-file, or write a policy for this folder with "veridict init".',
    );
  }
  const judgment = await applyPolicy(flags, subject, base);
  if (base !== undefined && (await movesWithCommits(workspace, base))) {
    say(`Warning: --base ${base} moves with each commit, so a committed policy is trusted: give a commit's hash.`);
  }
  return judgment;
}

async function writeReport(path: string, judgment: Judgment): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, renderJUnit(judgment));
  } catch (thrown) {
    throw new ConfigError(`The --junit file cannot be written (${messageOf(thrown)}): name another.`, {
      cause: thrown,
    });
  }
}
