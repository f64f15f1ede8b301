import { type Judge, requireJudge, type StreamJudges } from './judge.js';

/** The judges that stand for `judge` during one stream. None, if it cannot judge a beginning. */
export function streamJudgesOf(judge: Judge): StreamJudges | undefined {
  const { incremental } = judge;
  if (typeof incremental !== 'function') return incremental === true ? { beginning: judge } : undefined;
  const made = incremental();
  requireJudge(made?.beginning, `The beginning that incremental() of "${judge.name}" gave`);
  if (made.whole !== undefined) requireJudge(made.whole, `The whole that incremental() of "${judge.name}" gave`);
  return made;
}

/** The trait of a judge that stands in for `judge`, with `wrap` put around each part as it is around the judge. */
export function wrapIncremental(judge: Judge, wrap: (part: Judge) => Judge): Judge['incremental'] {
  if (typeof judge.incremental !== 'function') return judge.incremental;
  return () => {
    const { beginning, whole } = streamJudgesOf(judge) as StreamJudges;
    return { beginning: wrap(beginning), whole: whole && wrap(whole) };
  };
}
