import { defineJudge } from '../../src/core/judge.js';

const STATUS = { P: 'PASS', F: 'FAIL', A: 'ABSTAIN', E: 'ERROR' };
let made = 0;

/** A judge that gives the status with this initial, and counts its calls. */
export function member(initial, verdict = {}, traits = {}) {
  const name = `m${++made}`;
  const answer = () => {
    judge.calls++;
    return { status: STATUS[initial], reasoning: `${name} says ${initial}`, ...verdict };
  };
  const judge = Object.assign(defineJudge(name, answer, traits), { calls: 0 });
  return judge;
}

export const members = (initials) => [...initials].map((initial) => member(initial));

export const scored = (initial, value, min = 0, max = 1) =>
  member(initial, { score: { kind: 'numerical', value, min, max } });

/** Fails on a criterion with this mark, as a model judge does. */
export const marked = (onFail) => member('F', { checks: [{ status: 'FAIL', onFail }] });

/** A judge that never answers. `started` resolves to its signal. */
export function hanging(traits = {}) {
  let start: (signal: AbortSignal) => void;
  const started = new Promise((resolve) => {
    start = resolve;
  });
  const judge = defineJudge(`m${++made}`, (_, { signal }) => new Promise(() => start(signal)), traits);
  return Object.assign(judge, { started });
}

export const statusOf = async (judge) => (await judge.evaluate({})).status;
