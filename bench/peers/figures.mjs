export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const whole = (value) => Math.round(value).toLocaleString('en-US');

/** What stands in the table in place of a peer's figure. */
export const notMeasured = (error) => `not measured: ${error.message.split('\n')[0].slice(0, 160)}`;
