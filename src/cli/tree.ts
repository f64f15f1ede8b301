import { formatDuration } from '../core/duration.js';
import type { Judgment, Status } from '../core/judgment.js';
import { oneLine, painter, printable, type Style } from './terminal.js';

const STYLES: Readonly<Record<Status, Style>> = { PASS: 'green', FAIL: 'red', ABSTAIN: 'yellow', ERROR: 'magenta' };

export interface TreeOptions {
  readonly stream: NodeJS.WriteStream;
  /** Leaves out the reasons for passes, and the sentences and other parts of a criterion that passed. */
  readonly brief?: boolean;
  readonly depth?: number;
}

/** A judgment and its checks, one beneath the other, with reasons and times. */
export function renderTree(judgment: Judgment, options: TreeOptions): string {
  const { stream, brief = false, depth = 0 } = options;
  const { name, status, checks } = judgment;
  const paint = painter(stream);
  const indent = '  '.repeat(depth);
  const notes = notesOf(judgment);
  const head = `${indent}${paint(STYLES[status], status)} ${oneLine(name)}${notes && paint('dim', ` (${notes})`)}\n`;
  const own = brief && status === 'PASS' ? '' : ownReason(judgment);
  const reason = own && `${printable(own).replace(/^/gm, `${indent}     `)}\n`;
  const isDetail = (check: Judgment): boolean => check.span !== undefined || judgment.criterionId !== undefined;
  const shown = brief ? checks.filter((check) => check.status !== 'PASS' || !isDetail(check)) : checks;
  return head + reason + shown.map((check) => renderTree(check, { ...options, depth: depth + 1 })).join('');
}

/** The reasoning, less what the checks beneath will say. */
function ownReason({ status, reasoning, checks }: Judgment): string {
  const rest = checks.reduce(
    (text, check) => text.replace(`\n${check.name}: ${check.reasoning}`, ''),
    `\n${reasoning}`,
  );
  return checks.some((check) => check.status === status && rest.includes(check.reasoning)) ? '' : rest.trim();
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
