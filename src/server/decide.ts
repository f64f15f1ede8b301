import { toContext } from '../core/context.js';
import type { Ruling } from '../loop/ruling.js';
import type { NewReview, ReviewItem } from '../store/review.js';
import type { StoredRun } from '../store/run.js';
import type { ServedPolicy } from './policies.js';
import { Refusal } from './refusal.js';
import { findPolicy, type Service } from './service.js';

const RULES_TIMEOUT_MS = 30_000;

export async function reviewItem({ store }: Service, id: string): Promise<ReviewItem> {
  const item = await store.getReviewItem(id);
  if (!item) throw new Refusal(404, 'Nothing with this id was held or drawn for review: see GET /v1/reviews.');
  return item;
}

/** Stores a person's decision, and its webhook with it. Of two at once, the store lets only the first through. */
export async function decide(service: Service, id: string, review: NewReview): Promise<StoredRun> {
  const item = await reviewItem(service, id);
  if (item.review) {
    const { reviewer, decision } = item.review;
    throw new Refusal(409, `${reviewer} has already decided to ${decision} this, and the first decision stands.`);
  }
  const policy = findPolicy(service, item.policy);
  if (review.decision === 'approve') await checkApproval(item, review.response ?? item.draft, policy);
  const notify = (run: StoredRun): unknown => policy?.webhook?.event('run.reviewed', run);
  const run = await service.store.decide(id, review, { notify });
  service.observer.reviewed(run, id);
  service.sendWebhooks();
  return run;
}

/**
 * An edit must pass every free mandatory rule. A held draft that is approved as it stands may overrule the rules
 * that call for a person, but no other: the application may rely on a length or a schema.
 */
async function checkApproval(item: ReviewItem, output: string, policy: ServedPolicy | undefined): Promise<void> {
  const edited = output !== item.draft;
  if (!edited && !item.held) return;
  if (!policy)
    throw new Refusal(409, `The policy "${item.policy}" is not served here: serve it, or reject the answer.`);
  const broken = edited
    ? await rulesBrokenBy(output, item, policy)
    : failuresOf(item, await rulesBrokenBy(output, item, policy));
  if (broken.length === 0) return;
  const reasons = broken.map(({ judgment }) => `${judgment.name}: ${judgment.reasoning}`).join(' ');
  const subject = edited ? 'The edited answer' : 'The draft';
  throw new Refusal(400, `${subject} breaks a mandatory rule: edit it, or reject it. ${reasons}`);
}

async function rulesBrokenBy(output: string, { request }: ReviewItem, { rules }: ServedPolicy): Promise<Ruling[]> {
  const context = toContext({ evidence: [], toolCalls: [], ...request, output });
  const signal = AbortSignal.timeout(RULES_TIMEOUT_MS);
  const rulings = await Promise.all(rules.map((rule) => rule.ask(context, signal)));
  return rulings.filter(({ judgment }) => judgment.status !== 'PASS');
}

/** Only what the draft failed in its run counts, since masking may have changed the text that is left of it. */
function failuresOf({ judgments }: ReviewItem, broken: readonly Ruling[]): Ruling[] {
  const failed = judgments.filter(({ status }) => status === 'FAIL').map(({ name }) => name);
  return broken.filter(({ judgment, onFail }) => onFail !== 'review' && failed.includes(judgment.name));
}
