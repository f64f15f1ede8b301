/** Tokens that model calls read and wrote. */
export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export const NO_USAGE: Usage = Object.freeze({ inputTokens: 0, outputTokens: 0 });

/** The sum. A count that is missing or not a sensible number adds nothing. */
export function addUsage(...parts: readonly (Partial<Usage> | undefined)[]): Usage {
  let inputTokens = 0;
  let outputTokens = 0;
  for (const part of parts) {
    inputTokens += count(part?.inputTokens);
    outputTokens += count(part?.outputTokens);
  }
  return { inputTokens, outputTokens };
}

function count(value: unknown): number {
  return typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;
}
