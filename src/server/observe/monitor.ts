import type { DestinationStream, Logger } from 'pino';
import { errorType, textAllowed } from '../../core/tracing.js';
import { endedInFault } from '../../loop/outcome.js';
import type { StoredRun } from '../../store/run.js';
import type { Observer } from '../service.js';
import { createLog, errorFields } from './log.js';
import { createMetrics, type Metrics } from './metrics.js';

/** The service's observer: it writes JSON logs and keeps Prometheus metrics, neither with customers' text. */
export interface Monitor extends Observer {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Logs a fault. Use it in place of `warn` for anything thrown, since an error's message can quote a request. */
  failed(what: string, thrown: unknown): void;
}

/** Reads `VERIDICT_LOG_LEVEL` and `VERIDICT_TELEMETRY_TEXT` from `env`. */
export function createMonitor(env: NodeJS.ProcessEnv, destination: DestinationStream = process.stderr): Monitor {
  const log = createLog(env, destination);
  const metrics = createMetrics();
  const withText = textAllowed(env);
  return {
    log,
    metrics,
    ran(run) {
      metrics.ran(run);
      const { outcome } = run;
      const level = outcome && endedInFault(outcome) && outcome.reason !== 'cancelled' ? 'warn' : 'info';
      if (log.isLevelEnabled(level)) log[level](runFields(run, withText), 'run');
    },
    reviewed({ id, policy, status }, itemId, decision) {
      metrics.reviewed(policy, decision);
      log.info({ runId: id, itemId, policy, decision, status }, 'review');
    },
    noted: (what, fields) => log.info(fields, '%s', what),
    warn: (message) => log.warn({}, '%s', message),
    failed: (what, thrown) => log.error({ error: errorFields(thrown, withText) }, '%s', what),
  };
}

function runFields(run: StoredRun, withText: boolean): object {
  const { id, owner, policy, kind, status, reason, attempts, durationMs, usage, models, outcome } = run;
  const objections = run.drafts.flatMap(({ attempt, judgments }) =>
    judgments
      .filter((judgment) => judgment.status !== 'PASS')
      .map(({ name, status, code, reasoning }) => ({
        attempt,
        judge: name,
        status,
        code: code && errorType(code),
        explanation: withText ? reasoning : undefined,
      })),
  );
  return {
    runId: id,
    owner,
    policy,
    kind,
    status,
    reason,
    attempts,
    durationMs,
    ...usage,
    models,
    objections,
    code: outcome?.code && errorType(outcome.code),
    explanation: withText ? outcome?.message : undefined,
  };
}
