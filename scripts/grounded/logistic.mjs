// A ridge logistic model of rows that hold several claims, where a row is as good as its weakest claim.
const RIDGE = 0.001;
const SHARPNESS = 3;
const STEPS = 30;

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

/** Solves a positive definite system by elimination. */
function solve(matrix, vector) {
  const rows = matrix.map((row, at) => [...row, vector[at]]);
  for (const [at, pivot] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivot)) {
      const factor = row[at] / pivot[at];
      for (const [column, value] of pivot.entries()) row[column] -= factor * value;
    }
  }
  return rows.map((row, at) => row.at(-1) / row[at]);
}

/**
 * The weights of the named signs, by damped Newton steps. A row is `{ claims, label, weight }`. While fitting, its
 * minimum is a soft one. `fixed` holds weights that are set and not fitted.
 */
export function fitWeights(rows, names, fixed = {}) {
  const data = rows.map(({ claims, label, weight }) => ({
    weight,
    target: Number(label === 'pass'),
    vectors: claims.map((signs) => names.map((name) => signs[name])),
    offsets: claims.map((signs) => Object.entries(fixed).reduce((sum, [name, by]) => sum + by * signs[name], 0)),
  }));
  const total = data.reduce((sum, { weight }) => sum + weight, 0);
  const ridge = names.map((name) => (name === 'base' ? 1e-6 : RIDGE));
  let weights = names.map(() => 0);
  for (let step = 0; step < STEPS; step++) {
    const gradient = weights.map((value, at) => ridge[at] * value);
    const hessian = ridge.map((value, at) => names.map((_, column) => (column === at ? value : 0)));
    for (const { weight, target, vectors, offsets } of data) {
      const scores = vectors.map((vector, at) => dot(vector, weights) + offsets[at]);
      const pulls = scores.map((score) => Math.exp(SHARPNESS * (Math.min(...scores) - score)));
      const shares = pulls.map((pull) => pull / pulls.reduce((sum, other) => sum + other));
      const mixed = names.map((_, at) => vectors.reduce((sum, vector, claim) => sum + shares[claim] * vector[at], 0));
      const probability = 1 / (1 + Math.exp(-dot(scores, shares)));
      for (const [at, value] of mixed.entries()) {
        gradient[at] += (weight / total) * (probability - target) * value;
        for (const [column, other] of mixed.entries())
          hessian[at][column] += (weight / total) * probability * (1 - probability) * value * other;
      }
    }
    const change = solve(hessian, gradient);
    weights = weights.map((value, at) => value - 0.6 * change[at]);
  }
  return { ...Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(2))])), ...fixed };
}
