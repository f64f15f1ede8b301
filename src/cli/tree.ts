import { formatDuration } from '../core/duration.js';
import type { Judgment, Status } from '../core/judgment.js';
import { oneLine, painter, printable, type Style } from './terminal.js';

const STYLES: Readonly<Record<Status, Style>> = { PASS: 'green', FAIL: 'red', ABSTAIN: 'yellow', ERROR: 'magenta' };

export interface TreeOptions {
  readonly stream: NodeJS.WriteStream;
  /** Leaves out the reasons for passes, and the sentences beneath a criterion that passed. */
  readonly brief?: boolean;
  readonly depth?: number;
}

/** A judgment and its checks, one beneath the other, with reasons and times. */
export function renderTree(judgment: Judgment, options: TreeOptions): string {
  const { stream, brief = false, depth = 0 } = options;
  const { name, status, reasoning, checks } = judgment;
  const paint = painter(stream);
  const indent = '  '.repeat(depth);
  const notes = notesOf(judgment);
  const head = `${indent}${paint(STYLES[status], status)} ${oneLine(name)}${notes && paint('dim', ` (${notes})`)}\n`;
  const quiet = brief && status === 'PASS';
  // A parent that only repeats its checks' reasons is shown through them.
  const repeats = checks.some((check) => check.status === status && reasoning.includes(check.reasoning));
  const reason = quiet || repeats ? '' : `${printable(reasoning.trim()).replace(/^/gm, `${indent}     `)}\n`;
  const shown = brief ? checks.filter((check) => check.status !== 'PASS' || check.span === undefined) : checks;
  return head + reason + shown.map((check) => renderTree(check, { ...options, depth: depth + 1 })).join('');
}

function notesOf({ score, probability, weight, durationMs = 0 }: Judgment): string {
  const value = score?.kind === 'boolean' ? undefined : (score?.value ?? probability);
  return [
    value !== undefined && (typeof value === 'number' ? `score ${Number(value.toFixed(2))}` : oneLine(value)),
    weight !== undefined && `weight ${weight}`,
    durationMs >= 1 && formatDuration(durationMs),
  ]
    .filter(Boolean)
    .join(', ');
}
