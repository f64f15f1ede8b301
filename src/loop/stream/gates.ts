import { streamJudgesOf } from '../../core/incremental.js';
import { type Judge, named } from '../../core/judge.js';
import { type Gate, gatesOf } from '../gate.js';
import { type LoopOptions, mandatoryGates } from '../settings.js';

/** The mandatory judges of one stream, by when they are asked. */
export interface StreamGates {
  /** Asked before each sentence is shown. */
  readonly early: readonly Gate[];
  /** Asked about the finished text. A judge that is incremental in part stands in both lists. */
  readonly late: readonly Gate[];
}

/** `hasCriteria`: the request brings criteria for the end, which any model judge may be the one to answer. */
export function streamGates(mandatory: readonly Gate[], hasCriteria = false): StreamGates {
  const early: Gate[] = [];
  const late: Gate[] = [];
  for (const gate of mandatory) {
    const { judge, onFail } = gate;
    const parts = judge && streamJudgesOf(judge);
    if (!parts) {
      late.push(gate);
      continue;
    }
    const inPlace = (part: Judge): Gate[] =>
      part === judge ? [gate] : gatesOf([{ judge: named(part, judge.name), onFail }], 'mandatory');
    early.push(...inPlace(parts.beginning));
    if (parts.whole || (hasCriteria && gate.cost !== 'free')) late.push(...inPlace(parts.whole ?? parts.beginning));
  }
  return { early, late };
}

/** What a stream under these options cannot promise, if anything. */
export function lateWarning(options: Omit<LoopOptions<unknown>, 'generate'>): string | undefined {
  const remedy =
    'Mark a judge or a criterion "incremental: true" if what follows cannot save a beginning that it fails.';
  if (options.schema !== undefined) return 'With a schema, a stream shows nothing until all is accepted.';
  const { early, late } = streamGates(mandatoryGates(options));
  if (early.length === 0) return `No judge is incremental, so a stream shows nothing until all is accepted. ${remedy}`;
  if (late.length === 0) return undefined;
  const names = late.map(({ judge }) =>
    judge === undefined
      ? 'the evaluator'
      : `${early.some((gate) => gate.judge?.name === judge.name) ? 'part of ' : ''}"${judge.name}"`,
  );
  return `A stream shows sentences before these judges have seen them: ${names.join(', ')}. ${remedy}`;
}
