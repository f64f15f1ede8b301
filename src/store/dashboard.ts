import { ConfigError } from '../core/errors.js';
import { requireChoice } from '../core/options.js';
import type { Usage } from '../core/usage.js';
import type { OutcomeStatus } from '../loop/outcome.js';
import { addCounts, type Counts, failures, percentile } from './counts.js';
import type { Database } from './sql/database.js';
import { ofPolicies, type PolicyScope, toTime } from './sql/tables.js';
import { foldTallies, SPANS } from './sums.js';

export interface DashboardQuery extends PolicyScope {
  /** Rounded down to a whole step, in UTC. Default: a day before `until`. */
  readonly since?: Date;
  /** The step that holds this time is the last. Default: now. */
  readonly until?: Date;
  /** Default: `hour` for up to three days, else `day`. At most 1,000 steps. */
  readonly step?: keyof typeof SPANS;
}

export interface Figures {
  readonly runs: number;
  /** The runs in which the proxy handed over tool calls. They are in none of the `outcomes`. */
  readonly toolTurns: number;
  /** As the judges decided, before any review. */
  readonly outcomes: Readonly<Record<OutcomeStatus, number>>;
  /** Accepted runs whose first draft passed. */
  readonly firstAttemptPasses: number;
  /** Accepted runs whose first draft did not. */
  readonly rescues: number;
  readonly attempts: number;
  /** Decisions on held runs, by the time of the decision. An edited answer counts as `edited` alone. */
  readonly reviews: { readonly approved: number; readonly edited: number; readonly rejected: number };
  readonly usage: Usage;
  /** Within 2%, or `null` without runs. */
  readonly latencyMs: { readonly p50: number | null; readonly p95: number | null; readonly p99: number | null };
}

export interface Dashboard extends Figures {
  readonly step: keyof typeof SPANS;
  /** Every step in order, the empty ones included. */
  readonly series: readonly (Figures & { readonly start: string })[];
  /** The 20 criteria or judges that failed a draft in the most runs. */
  readonly failures: readonly { readonly name: string; readonly runs: number }[];
}

const MAX_STEPS = 1000;
const TOP_FAILURES = 20;

export async function readDashboard(database: Database, query: DashboardQuery): Promise<Dashboard> {
  const until = query.until?.getTime() ?? Date.now();
  const since = query.since?.getTime() ?? until - SPANS.day;
  const { step = until - since > 3 * SPANS.day + SPANS.hour ? 'day' : 'hour' } = query;
  requireChoice('step', step, Object.keys(SPANS));
  const span = SPANS[step];
  const first = Math.floor(since / span) * span;
  const length = Math.floor((until - first) / span) + 1;
  if (!(since <= until && length <= MAX_STEPS)) {
    throw new ConfigError(
      `The dashboard needs "since" before "until", and at most ${MAX_STEPS} ${step}s between them.`,
    );
  }
  await foldTallies(database);
  const select = database.sql
    .selectFrom('veridict_sums')
    .select(['start', 'counts'])
    .where('span', '=', span)
    .where('start', '>=', first)
    .where('start', '<=', until)
    .where(ofPolicies(query));
  const steps = Array.from({ length }, (): Counts => ({}));
  for (const { start, counts } of await select.execute())
    addCounts(steps[(start - first) / span] ?? {}, JSON.parse(counts));
  const total = steps.reduce(addCounts, {});
  return {
    ...figuresOf(total),
    step,
    series: steps.map((counts, index) => ({ start: toTime(first + index * span), ...figuresOf(counts) })),
    failures: topFailures(total),
  };
}

export function topFailures(counts: Counts): Dashboard['failures'] {
  return failures(counts).slice(0, TOP_FAILURES);
}

export function figuresOf(counts: Counts): Figures {
  const { ACCEPTED = 0, REJECTED = 0, HUMAN_REVIEW = 0, FAILED = 0, TOOL_CALLS = 0 } = counts;
  const { firstAttemptPasses = 0, rescues = 0, attempts = 0, inputTokens = 0, outputTokens = 0 } = counts;
  const { approved = 0, edited = 0, rejected = 0 } = counts;
  return {
    runs: ACCEPTED + REJECTED + HUMAN_REVIEW + FAILED + TOOL_CALLS,
    toolTurns: TOOL_CALLS,
    outcomes: { ACCEPTED, REJECTED, HUMAN_REVIEW, FAILED },
    firstAttemptPasses,
    rescues,
    attempts,
    reviews: { approved, edited, rejected },
    usage: { inputTokens, outputTokens },
    latencyMs: { p50: percentile(counts, 0.5), p95: percentile(counts, 0.95), p99: percentile(counts, 0.99) },
  };
}
