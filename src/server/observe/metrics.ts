import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Usage } from '../../core/usage.js';
import type { StoredRun } from '../../store/run.js';

/** Every label's values come from the policies or from a fixed list, never from a request. */
export interface Metrics {
  readonly registry: Registry;
  ran(run: StoredRun): void;
  reviewed(policy: string, decision: string): void;
  /** `route` is the pattern that matched, not the path. */
  answered(labels: { method: string; route: string; status: number }, seconds: number): void;
  readonly requestsInFlight: Gauge;
  readonly runsInFlight: Gauge<'policy'>;
  readonly runsWaiting: Gauge<'policy'>;
}

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600];

export function createMetrics(): Metrics {
  const registry = new Registry();
  const about = <Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): { name: string; help: string; labelNames: Label[]; registers: Registry[] } => ({
    name: `veridict_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const runs = new Counter(about('runs_total', 'Runs that ended.', 'policy', 'kind', 'status', 'reason'));
  const attempts = new Histogram({
    ...about('run_attempts', 'Attempts in a run.', 'policy'),
    buckets: [1, 2, 3, 5, 10],
  });
  const latency = new Histogram({
    ...about('run_duration_seconds', 'Time in the loop, without the wait for a turn.', 'policy'),
    buckets: SECONDS,
  });
  const verdicts = new Counter(about('verdicts_total', "Judges' verdicts on drafts.", 'policy', 'judge', 'status'));
  const tokens = new Counter(about('tokens_total', 'Tokens of generators and judges.', 'policy', 'type'));
  const reviews = new Counter(about('reviews_total', "People's decisions.", 'policy', 'decision'));
  const toolTurns = new Counter(about('tool_turns_total', 'Proxy replies that were tool calls.', 'policy'));
  const requests = new Counter(about('http_requests_total', 'HTTP requests.', 'method', 'route', 'status'));
  const waits = new Histogram({
    ...about('http_request_duration_seconds', 'Time to the start of the response.', 'method', 'route'),
    buckets: SECONDS,
  });

  function spent(policy: string, usage?: Usage): void {
    tokens.inc({ policy, type: 'input' }, usage?.inputTokens ?? 0);
    tokens.inc({ policy, type: 'output' }, usage?.outputTokens ?? 0);
  }

  return {
    registry,
    requestsInFlight: new Gauge(about('http_requests_in_flight', 'HTTP requests that are not yet answered.')),
    runsInFlight: new Gauge(about('runs_in_flight', 'Runs at work.', 'policy')),
    runsWaiting: new Gauge(about('runs_waiting', 'Runs that wait for a turn in this process.', 'policy')),
    ran(run) {
      const { policy, kind, status, reason } = run;
      runs.inc({ policy, kind, status, reason });
      if (status === 'TOOL_CALLS') toolTurns.inc({ policy });
      attempts.observe({ policy }, run.attempts ?? 0);
      latency.observe({ policy }, (run.durationMs ?? 0) / 1000);
      spent(policy, run.usage);
      // A draft that came back unchanged is listed with its earlier verdicts, and was not judged again.
      for (const { judgments } of reason === 'no_progress' ? run.drafts.slice(0, -1) : run.drafts) {
        for (const judgment of judgments) verdicts.inc({ policy, judge: judgment.name, status: judgment.status });
      }
    },
    reviewed: (policy, decision) => reviews.inc({ policy, decision }),
    answered({ method, route, status }, seconds) {
      requests.inc({ method, route, status });
      waits.observe({ method, route }, seconds);
    },
  };
}
