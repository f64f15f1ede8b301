import type { RowResult } from '../../src/measure/row.js';

let made = 0;

/** A row's result, with a hash of its own. */
export function result(fields: Partial<RowResult>): RowResult {
  const id = `r${++made}`;
  const usage = { inputTokens: 0, outputTokens: 0 };
  return {
    id,
    hash: id,
    requestHash: id,
    status: 'PASS',
    reasoning: '',
    models: [],
    parts: [],
    usage,
    durationMs: 0,
    ...fields,
  };
}

export function results(count: number, fields: Partial<RowResult> | ((at: number) => Partial<RowResult>)): RowResult[] {
  return Array.from({ length: count }, (_, at) => result(typeof fields === 'function' ? fields(at) : fields));
}
