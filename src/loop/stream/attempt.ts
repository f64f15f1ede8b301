import type { Context } from '../../core/context.js';
import { stoppable } from '../../core/deadline.js';
import { stoppedShort } from '../../judges/rules/run-completed.js';
import { decide, evaluationOf, pointsOf } from '../decide.js';
import { nextDraft } from '../drafting.js';
import { type Ending, explained, fault, interruption, outOfTokens } from '../ending.js';
import { historyEntry, type JudgedDraft } from '../history.js';
import { type Ruling, withStatus } from '../ruling.js';
import type { Run } from '../run.js';
import { gatesOfNoAnswer } from '../settings.js';
import { type GrowingAnswer, growingAnswer } from './answer.js';
import {
  ask,
  earlyContext,
  type Finding,
  failedBefore,
  faultsIn,
  judgeBeginning,
  passed,
  release,
  releaseUpToFault,
  type Stream,
  sourcesOf,
  stops,
} from './release.js';

/** One attempt of a streamed run, in which judging overlaps writing. Gives no ending if another should follow. */
export async function streamAttempt(run: Run, stream: Stream): Promise<Ending | undefined> {
  const answer = growingAnswer(stream.released, stream.gap);
  const writing = stoppable(run.signal);
  const judging = judgeWhileWriting(run, stream, answer, writing.stop);
  let isWriting = true;
  let context: Context;
  try {
    context = await nextDraft(
      { ...run, signal: writing.signal },
      {
        released: stream.released || undefined,
        onText(text) {
          if (!isWriting || writing.signal.aborted) return;
          answer.write(text);
          judging.wake();
        },
        wholeText(output, isComplete) {
          answer.catchUp(output);
          if (isComplete) answer.close();
          return answer.text;
        },
      },
    );
  } catch (thrown) {
    isWriting = false;
    const wasStopped = writing.signal.aborted;
    const found = await judging.settled();
    if (found && wasStopped) {
      run.emit({ type: 'draft', attempt: run.state.attempts, draft: found.text });
      return mend(run, stream, answer, found);
    }
    if (found) await mend(run, stream, answer, found);
    return interruption(run) ?? fault('The generator failed', thrown);
  }
  isWriting = false;
  return judgeFinished(run, stream, answer, context, judging);
}

interface Judging {
  /** Starts on any new pieces, unless a judgment is under way. Those that pile up meanwhile share the next. */
  wake(): void;
  /** Gives the finding that stopped the attempt, if any, once no judgment is under way. */
  settled(): Promise<Finding | undefined>;
  /** As `settled`, but starts no further judgment. */
  last(): Promise<Finding | undefined>;
}

function judgeWhileWriting(run: Run, stream: Stream, answer: GrowingAnswer, stop: () => void): Judging {
  let judged = answer.text.length;
  let working: Promise<void> | undefined;
  let found: Finding | undefined;
  let isOver = stream.isAdding;
  const hasWork = (): boolean => !isOver && !found && answer.text.length > judged;

  async function work(): Promise<void> {
    do {
      judged = answer.text.length;
      const finding = await judgeBeginning(run, stream, answer, answer.text);
      if (passed(finding)) release(run, stream, finding.text);
      else if (stops(finding)) {
        found = finding;
        stop();
      }
    } while (hasWork());
    working = undefined;
  }
  const settled = async (): Promise<Finding | undefined> => {
    await working;
    return found;
  };
  return {
    wake() {
      if (hasWork()) working ??= work();
    },
    settled,
    last() {
      isOver = true;
      return settled();
    },
  };
}

async function judgeFinished(
  run: Run,
  stream: Stream,
  answer: GrowingAnswer,
  context: Context,
  judging: Judging,
): Promise<Ending | undefined> {
  const { text } = answer;
  if (stoppedShort(context.execution)) {
    const found = await judging.settled();
    if (found) return mend(run, stream, answer, found);
    stream.isCutOff = true;
    stream.gap = undefined;
    return conclude(run, { text, ...(await ask(run, run.settings.completion, context)) });
  }
  const noAnswer = gatesOfNoAnswer(run.settings, context);
  if (noAnswer) return conclude(run, { text, ...(await ask(run, noAnswer, context)) });
  if (stream.isCutOff && stream.released !== '' && answer.ends.length === 0) {
    const { rulings } = await ask(run, run.settings.completion, { ...context, execution: { status: 'FAILED' } });
    return conclude(run, { text, rulings, unpaid: false, isRepeat: true });
  }
  const repeated = failedBefore(run, stream, answer, text);
  if (repeated) return mend(run, stream, answer, (await judging.last()) ?? repeated);

  // The end waits for one judgment and not for two, so it starts beside any that is under way. Builds take turns.
  const underWay = judging.last();
  if (stream.early.some(({ cost }) => cost === 'compute')) await underWay;
  const sparing = stoppable(run.signal);
  const spareable = { ...run, signal: sparing.signal };
  const cheap = stream.early.filter(({ cost }) => cost !== 'model');
  const dear = stream.early.filter(({ cost }) => cost === 'model');
  const first = await ask(run, cheap, earlyContext(context));
  const isSpared = stops(first) && run.settings.shortCircuit;
  const second = ask(spareable, isSpared ? [] : dear, earlyContext(context));
  const late = ask(spareable, isSpared ? [] : stream.late, context);
  const windUp = async (found: Finding): Promise<Ending | undefined> => {
    sparing.stop();
    await Promise.all([second, late]);
    return mend(run, stream, answer, found);
  };

  const earlier = await underWay;
  if (earlier) return windUp(earlier);
  const { rulings, unpaid } = await second;
  const early = { text, rulings: [...first.rulings, ...rulings], unpaid };
  if (stops(early)) return windUp(early);
  if (passed(early)) release(run, stream, text);

  const whole = await late;
  const finding = { text, rulings: withoutPassedParts(early.rulings, whole.rulings), unpaid: whole.unpaid };
  if (passed(finding)) return conclude(run, finding, (await ask(run, run.settings.preferred, context)).rulings);
  stream.isAdding = stream.released !== '' && passed(early);
  stream.isCutOff = false;
  stream.gap = undefined;
  stream.failed.push({ ...finding, upTo: text, isWhole: true, sources: sourcesOf(run) });
  return conclude(run, finding);
}

/** A judge that was asked both early and late stands once, unless its early part has something to say. */
function withoutPassedParts(early: readonly Ruling[], late: readonly Ruling[]): Ruling[] {
  const askedAgain = new Set(late.map(({ judgment }) => judgment.name));
  return [...early.filter(({ judgment }) => judgment.status !== 'PASS' || !askedAgain.has(judgment.name)), ...late];
}

async function mend(run: Run, stream: Stream, answer: GrowingAnswer, found: Finding): Promise<Ending | undefined> {
  const isFailure = withStatus(found.rulings, 'FAIL').length > 0;
  if (isFailure && !found.isRepeat) await releaseUpToFault(run, stream, answer, found);
  const ending = conclude(run, found);
  if (ending || !faultsIn(found.rulings).some(({ end }) => end <= stream.released.length)) return ending;
  return { reason: 'no_progress', message: 'A judge failed text that was already shown, which no revision can mend.' };
}

/** Records the attempt, and applies the table of decisions to it. */
function conclude(run: Run, finding: Finding, preferred: readonly Ruling[] = []): Ending | undefined {
  const { state, settings, emit } = run;
  const { text: draft, rulings: mandatory, unpaid, isRepeat } = finding;
  const attempt = state.attempts;
  const row = decide(mandatory);
  const evaluation = unpaid ? undefined : row.decision && evaluationOf(row.decision, mandatory, preferred);
  const judged: JudgedDraft = { draft, mandatory, preferred, evaluation };
  state.history.push(historyEntry(attempt, judged));
  if (isRepeat) return { reason: 'no_progress' };
  for (const { judgment } of mandatory) emit({ type: 'judgment', attempt, mandatory: true, judgment });
  for (const { judgment } of preferred) emit({ type: 'judgment', attempt, mandatory: false, judgment });
  if (unpaid) return outOfTokens(run);
  if (!evaluation) return interruption(run) ?? explained(row);
  emit({ type: 'evaluation', attempt, evaluation });
  if (row.decision === 'ACCEPT') state.best = judged;
  if (row.decision !== 'RETRY' || attempt >= settings.maxAttempts) return explained(row);
  for (const point of pointsOf(mandatory)) state.points.add(point);
  return undefined;
}
