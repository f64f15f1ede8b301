import { rateOf } from '../measure/statistics/rate.js';
import type { AuditCounts } from '../store/review.js';
import type { Store } from '../store/store.js';
import type { ServedPolicy } from './policies.js';
import type { Audit } from './schemas/overview.js';
import type { Reply } from './schemas/parts.js';
import type { Service } from './service.js';

export const DAY_MS = 86_400_000;

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

/** The audits of all policies that are served, or of the one with this name. */
export function auditsOf({ store, policies }: Service, name?: string): Promise<Reply<typeof Audit>[]> {
  const audited = policies.filter((policy) => policy.name === (name ?? policy.name));
  return Promise.all(audited.map((policy) => auditOf(store, policy)));
}

/** The share of a policy's served answers that were bad, from the random draws that fell on accepted drafts. */
export async function auditOf(store: Store, { name, settings }: ServedPolicy): Promise<Reply<typeof Audit>> {
  const { share = 0, limit, days = 30 } = settings.audit ?? {};
  const counts = await store.audit({ policy: name, since: new Date(Date.now() - days * DAY_MS) });
  const audit = { policy: name, share, limit, days, ...errorRateOf(counts) };
  const { count: bad, of: answered, rate, low, high } = audit.errorRate;
  if (limit === undefined || rate === null || rate <= limit) return audit;
  const figure = `${percent(rate)}, 95% interval ${percent(low)} to ${percent(high)}`;
  const warning = `Under "${name}", ${bad} of ${answered} audited answers were bad (${figure}), above the limit of ${percent(limit)}.`;
  return { ...audit, warning };
}

export function errorRateOf({
  drawn,
  answered,
  bad,
}: AuditCounts): Pick<Reply<typeof Audit>, 'drawn' | 'unanswered' | 'errorRate' | 'worstCase'> {
  const unanswered = drawn - answered;
  const errorRate = rateOf(bad, answered);
  // Reviewers may be skipping the hard ones, so the unanswered draws cannot be taken to resemble the rest.
  const worstCase = unanswered === 0 ? errorRate.high : rateOf(bad + unanswered, drawn).high;
  return { drawn, unanswered, errorRate, worstCase };
}
