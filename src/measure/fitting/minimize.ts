/** A loss at a point, with its slope there. */
export type Objective = (point: Float64Array) => { readonly loss: number; readonly gradient: Float64Array };

const REMEMBERED_STEPS = 10;
const MOST_HALVINGS = 30;

/** The lowest point that L-BFGS finds from `start`. A step is taken only if it lowers the loss, so it cannot diverge. */
export function minimize(start: Float64Array, steps: number, objective: Objective): Float64Array {
  const history: { readonly move: Float64Array; readonly change: Float64Array; readonly curve: number }[] = [];
  let point = start;
  let here = objective(point);
  for (let step = 0; step < steps; step++) {
    let direction = here.gradient;
    const pulls: number[] = [];
    for (const { move, change, curve } of history.toReversed()) {
      pulls.unshift(dot(move, direction) / curve);
      direction = plus(direction, change, -(pulls[0] as number));
    }
    const last = history.at(-1);
    const reach = last ? last.curve / dot(last.change, last.change) : 1 / Math.sqrt(dot(direction, direction) || 1);
    direction = direction.map((value) => value * reach);
    for (const [at, { move, change, curve }] of history.entries()) {
      direction = plus(direction, move, (pulls[at] as number) - dot(change, direction) / curve);
    }

    let next = plus(point, direction, -1);
    let there = objective(next);
    for (let halvings = 1; !(there.loss < here.loss); halvings++) {
      if (halvings > MOST_HALVINGS) return point;
      next = plus(point, direction, -(0.5 ** halvings));
      there = objective(next);
    }
    const move = plus(next, point, -1);
    const change = plus(there.gradient, here.gradient, -1);
    const curve = dot(move, change);
    if (curve > 0 && history.push({ move, change, curve }) > REMEMBERED_STEPS) history.shift();
    point = next;
    here = there;
  }
  return point;
}

function dot(a: Float64Array, b: Float64Array): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] as number), 0);
}

function plus(a: Float64Array, b: Float64Array, times: number): Float64Array {
  return a.map((value, at) => value + times * (b[at] as number));
}
