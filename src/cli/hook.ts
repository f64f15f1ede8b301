import { resolve } from 'node:path';
import { ConfigError, messageOf } from '../core/errors.js';
import { failureMark, type Judgment } from '../core/judgment.js';
import { workspaceRoot } from '../judges/workspace/paths.js';
import { shorten } from '../text/quoting.js';
import { EXIT, type ExitStatus } from './exit.js';
import { applyPolicy } from './gate/apply.js';
import { type Blocks, blocksOf } from './hook/blocks.js';
import { changedChecksWarning } from './hook/changed-checks.js';
import { type HookEvent, readEvent } from './hook/event.js';
import { pinBase } from './hook/pin.js';
import { notVerified, type Reply, sendReply } from './hook/reply.js';
import { stateFolder } from './hook/state.js';
import { readTranscript } from './hook/transcript.js';
import { folderWithPolicy, projectOf } from './hook/workspace.js';
import type { PolicyFlags } from './policy-flags.js';
import { printable } from './terminal.js';

export interface HookFlags extends PolicyFlags {
  readonly base?: string;
  readonly workspace?: string;
  readonly input?: string;
  readonly maxBlocks: string;
}

const FEEDBACK_LENGTH = 8000;
const MESSAGE_LENGTH = 1500;

/** Answers in JSON with status 0, whatever happens: that is the only reply which both agents show to the user. */
export async function hook(flags: HookFlags): Promise<ExitStatus> {
  let replied = false;
  // A user's module may end the process, and with status 2 that would block every stop.
  process.on('exit', () => {
    if (!replied) process.stderr.write(`${notVerified('The hook ended before its verdict.').systemMessage}\n`);
    process.exitCode = replied ? EXIT.passed : EXIT.couldNotJudge;
  });
  sendReply(await answer(flags).catch((thrown: unknown) => notVerified(brief(messageOf(thrown)))));
  replied = true;
  return EXIT.passed;
}

async function answer(flags: HookFlags): Promise<Reply> {
  const event = await readEvent();
  if (!/^\d{1,2}$/.test(flags.maxBlocks)) {
    throw new ConfigError(`--max-blocks must be a whole number from 0 to 99, not "${flags.maxBlocks}".`);
  }
  const blocks = event.name === 'Stop' ? await blocksOf(event, flags) : undefined;
  const start = await workspaceRoot(resolve(await projectOf(event), flags.workspace ?? '.'));
  const base = flags.base === undefined ? undefined : await pinBase(event, start, { ...flags, base: flags.base });
  if (!blocks) return {};
  if (event.planning) return notVerified('Nothing is judged in plan mode.');

  const { judgment, workspace } = await judgeWork(event, flags, start, base?.commit);
  if (judgment.status === 'FAIL') return onFailure(judgment, blocks, Number(flags.maxBlocks));
  if (judgment.status !== 'PASS') {
    return notVerified(`The work could not be judged (${judgment.status}). ${brief(judgment.reasoning)}`);
  }
  if (base?.trusted === false) {
    return notVerified(
      `The checks passed, but the agent could have committed their policy, since --base ${flags.base} moves with ` +
        "each commit: run the same command as a SessionStart hook too, or give a commit's hash.",
    );
  }
  const passed = `Veridict: verified. Passed: ${namesOf(judgment.checks)}.`;
  const warning = base && (await changedChecksWarning(workspace, base.commit));
  return { systemMessage: warning ? `${passed}\nWarning: ${brief(warning)}` : passed };
}

async function judgeWork(
  event: HookEvent,
  flags: HookFlags,
  start: string,
  base?: string,
): Promise<{ judgment: Judgment; workspace: string }> {
  const policy = flags.policy === undefined ? undefined : resolve(start, flags.policy);
  const found = policy === undefined ? await folderWithPolicy(start, base) : start;
  if (flags.workspace !== undefined && found !== start) {
    throw new ConfigError(`The --workspace ${flags.workspace} has no policy of its own: name one with --policy.`);
  }
  const { goal, lastMessage } = await readTranscript(event.transcript);
  const context = { input: flags.input ?? goal, output: event.lastMessage ?? lastMessage, workspace: found };
  return { judgment: await applyPolicy({ ...flags, policy }, { context, criteria: [] }, base), workspace: found };
}

async function onFailure(judgment: Judgment, blocks: Blocks, most: number): Promise<Reply> {
  // A check that erred or abstained is no fault of the agent's, so it hears only of these.
  const failed = judgment.checks.filter(({ status }) => status === 'FAIL');
  const mark = failureMark(judgment);
  const letGo = (why: string): Reply => notVerified(`${why}\n${reasonsOf(failed, MESSAGE_LENGTH)}`);
  if (mark === 'reject') return letGo('A check rejected the work.');
  if (mark === 'review') return letGo('A check asks for a person to review the work.');
  const { used = 0 } = blocks;
  if (used >= most) return letGo(`Checks fail, and the agent has been sent back ${used} of ${most} times.`);
  if (!(await blocks.add())) {
    return letGo(`Checks fail, and blocks cannot be counted in ${stateFolder()}: set VERIDICT_STATE_DIR.`);
  }
  const request = 'Mend the causes, and do not weaken the checks, the tests or the policy. If you cannot, say so.';
  return {
    decision: 'block',
    reason: `The work is not done: these checks failed.\n\n${reasonsOf(failed, FEEDBACK_LENGTH)}\n\n${request}`,
    systemMessage: `Veridict: sent the agent back (${used + 1} of ${most}). Failed: ${namesOf(failed)}.`,
  };
}

/** Each check gets its share of the length, so that one long log cannot crowd out the rest. */
function reasonsOf(checks: readonly Judgment[], length: number): string {
  const share = Math.floor(length / checks.length);
  return checks.map(({ name, reasoning }) => shorten(printable(`${name}: ${reasoning}`), share)).join('\n\n');
}

function namesOf(checks: readonly Judgment[]): string {
  return brief(checks.map(({ name }) => name).join(', '));
}

function brief(text: string): string {
  return shorten(printable(text), MESSAGE_LENGTH);
}
