import { ConfigError, requireWholeNumber } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { accessOf } from './access.js';
import {
  locationOf,
  openService,
  type Reloaded,
  SERVICE_OPTIONS,
  type ServiceOptions,
  type ServicePolicies,
} from './open.js';

export interface Worker {
  /** Works under these policies in place of all from before. If it rejects, nothing has changed. */
  reload(policies: ServicePolicies): Promise<Reloaded>;
  /** Takes no new run, and resolves when those in hand have ended or, after 30 s, gone back to the queue. */
  close(): Promise<void>;
}

/** Works on the runs that servers queue in a shared PostgreSQL store, and sends their webhooks. It opens no port. */
export async function work(options: ServiceOptions): Promise<Worker> {
  requireKnownOptions('work()', options, SERVICE_OPTIONS);
  if (!/^\s*postgres(ql)?:\/\//i.test(locationOf(options) ?? '')) {
    throw new ConfigError('A worker needs --db postgres://...: with SQLite, serve works on queued runs itself.');
  }
  if (options.jobs !== undefined) requireWholeNumber("A worker's jobs", options.jobs, 1);
  const service = await openService(options, accessOf({}));
  service.start();
  let closing: Promise<void> | undefined;
  return { reload: (given) => service.reload(given), close: () => (closing ??= service.close()) };
}
