import { resolve } from 'node:path';
import type { Context } from '../core/context.js';
import { ConfigError, messageOf } from '../core/errors.js';
import { failureMark, type Judgment } from '../core/judgment.js';
import { workspaceRoot } from '../judges/workspace/paths.js';
import { TESTS_CHANGED } from '../judges/workspace/tests-intact/results.js';
import { shorten } from '../text/quoting.js';
import { EXIT, type ExitStatus } from './exit.js';
import { changedChecksWarning } from './hook/changed-checks.js';
import { readEvent } from './hook/event.js';
import { type PinnedBase, pinBase } from './hook/pin.js';
import { notVerified, type Reply, sendReply } from './hook/reply.js';
import { stateFolder } from './hook/state.js';
import { readTranscript } from './hook/transcript.js';
import { type Blocks, blocksOf, turnOf } from './hook/turn.js';
import { folderWithPolicy, projectOf } from './hook/workspace.js';
import type { PolicyFlags } from './policy-flags.js';
import { printable } from './terminal.js';
import { applyPolicy } from './with-policy.js';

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
  const turn = turnOf(event, start, flags, base);
  if (!blocks) {
    if (!event.compacted) await turn.begin();
    return {};
  }
  const conversation = await readTranscript(event.transcript);
  if (event.planning || conversation.planning) return notVerified('Nothing is judged in plan mode.');
  if (event.workers > 0) {
    await turn.suspend();
    return notVerified(`The work is judged when its background agents have finished (${event.workers} at work).`);
  }

  const isUnchanged = await turn.isUnchanged();
  const { judge, workspace } = await gateOf(flags, start, base?.commit);
  const judgment = await judge({
    input: flags.input ?? conversation.goal,
    output: event.lastMessage ?? conversation.lastMessage,
  });
  const reply =
    isUnchanged && (await failsByItself(judgment, judge))
      ? notVerified(
          `This turn changed nothing, and the checks already failed before it.\n${reasonsOf(failedIn(judgment), MESSAGE_LENGTH)}`,
        )
      : await replyTo(judgment, { blocks, flags, workspace, base });
  // What an agent leaves when it is let go is what its next turn begins with.
  await (reply.decision === 'block' ? turn.suspend() : turn.end());
  return reply;
}

interface Stop {
  readonly blocks: Blocks;
  readonly flags: HookFlags;
  readonly workspace: string;
  readonly base?: PinnedBase;
}

async function replyTo(judgment: Judgment, { blocks, flags, workspace, base }: Stop): Promise<Reply> {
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

type Gate = (said: Pick<Context, 'input' | 'output'>) => Promise<Judgment>;

async function gateOf(flags: HookFlags, start: string, base?: string): Promise<{ judge: Gate; workspace: string }> {
  const policy = flags.policy === undefined ? undefined : resolve(start, flags.policy);
  const found = policy === undefined ? await folderWithPolicy(start, base) : start;
  if (flags.workspace !== undefined && found !== start) {
    throw new ConfigError(`The --workspace ${flags.workspace} has no policy of its own: name one with --policy.`);
  }
  return {
    workspace: found,
    judge: (said) => applyPolicy({ ...flags, policy }, { context: { ...said, workspace: found }, criteria: [] }, base),
  };
}

/** Whether the files alone fail, whatever was asked and answered. An answer that fails is this turn's own doing. */
async function failsByItself(judgment: Judgment, judge: Gate): Promise<boolean> {
  if (judgment.status !== 'FAIL') return false;
  const failed = failedIn(judgment);
  // These read no text, and are too slow to ask again.
  if (failed.every(({ name }) => /^(?:build|tests-intact)(?:-\d+)?$/.test(name))) return true;
  const alone = failedIn(await judge({})).map(({ name }) => name);
  return failed.every(({ name }) => alone.includes(name));
}

// A check that erred or abstained is no fault of the agent's, so it hears only of these.
function failedIn(judgment: Judgment): Judgment[] {
  return judgment.checks.filter(({ status }) => status === 'FAIL');
}

async function onFailure(judgment: Judgment, blocks: Blocks, most: number): Promise<Reply> {
  const all = failedIn(judgment);
  // Changed tests wait for a person until the agent has mended what it can.
  const mendable = all.filter(({ code }) => code !== TESTS_CHANGED);
  const failed = mendable.length > 0 ? mendable : all;
  const mark = failureMark({ ...judgment, checks: failed });
  const letGo = (why: string): Reply => notVerified(`${why}\n${reasonsOf(all, MESSAGE_LENGTH)}`);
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
