import { toContext } from '../core/context.js';
import { findSecrets } from '../judges/rules/sensitive/find.js';
import type { Ruling } from '../loop/ruling.js';
import type { StoredAction } from '../store/actions.js';
import type { Claimant, NewReview, ReviewItem } from '../store/review.js';
import { EXPIRED_CALL, UNEDITABLE_CALL } from '../store/review-decisions.js';
import type { StoredRun } from '../store/run.js';
import type { ServedPolicy } from './policies.js';
import { Refusal } from './refusal.js';
import { findPolicy, type Service } from './service.js';

const RULES_TIMEOUT_MS = 30_000;
const CLAIM_LEASE = '2m';

export async function reviewItem({ store }: Service, id: string): Promise<ReviewItem> {
  const item = await store.getReviewItem(id);
  if (!item) throw new Refusal(404, 'Nothing with this id was held or drawn for review: see GET /v1/reviews.');
  return item;
}

async function undecidedItem(service: Service, id: string): Promise<ReviewItem> {
  const item = await reviewItem(service, id);
  if (item.action?.state === 'expired') throw new Refusal(409, EXPIRED_CALL);
  if (!item.review) return item;
  const { reviewer, decision } = item.review;
  throw new Refusal(409, `${reviewer} has already decided to ${decision} this, and the first decision stands.`);
}

export async function claim(
  service: Service,
  id: string,
  claimant: Claimant,
  force?: boolean,
): Promise<ReviewItem & { yours: boolean }> {
  const claimed = await service.store.claimReview(id, claimant, { lease: CLAIM_LEASE, force });
  return { ...(claimed ?? (await reviewItem(service, id))), yours: claimed !== undefined };
}

/** The exact text that an approval would serve. It throws the refusal that the approval would meet. */
export async function preview(service: Service, id: string, response?: string): Promise<string> {
  return checkApproval(service, await undecidedItem(service, id), response);
}

/** Stores a person's decision, and its webhook with it. Of two at once, the store lets only the first through. */
export async function decide(service: Service, id: string, review: NewReview): Promise<StoredRun> {
  try {
    return await decideFirst(service, id, review);
  } catch (thrown) {
    if (!(await service.store.isRepeat(id, review))) throw thrown;
    const run = await service.store.getRun((await reviewItem(service, id)).runId);
    if (!run) throw thrown;
    return run;
  }
}

async function decideFirst(service: Service, id: string, review: NewReview): Promise<StoredRun> {
  const item = await undecidedItem(service, id);
  const policy = findPolicy(service, item.policy);
  if (review.decision === 'approve') await checkApproval(service, item, review.response);
  const notify = (run: StoredRun): unknown => policy?.webhook?.event('run.reviewed', run);
  const notifyAction = (action: StoredAction): unknown => policy?.webhook?.actionEvent('action.reviewed', action);
  const run = await service.store.decide(id, review, { notify, notifyAction });
  service.observer.reviewed(run, id, review.decision);
  service.sendWebhooks();
  return run;
}

/**
 * Runs today's free mandatory rules on the text that would be served, and gives that text. A person may overrule what
 * the policy leaves to a person, but no other rule: the application may rely on a length or a schema. An edit may
 * keep such a fault of its draft, but not add one.
 */
async function checkApproval(service: Service, item: ReviewItem, response = item.draft): Promise<string> {
  const edited = response !== item.draft;
  if (!edited && !item.held) return response;
  const policy = findPolicy(service, item.policy);
  if (!policy) {
    throw new Refusal(409, `The policy "${item.policy}" is not served here: serve it, or reject the answer.`);
  }
  if (item.action && edited) throw new Refusal(400, UNEDITABLE_CALL);
  if (item.action) return response;
  if (response === '') throw new Refusal(400, 'There is no draft to approve: give a response, or reject it.');
  const served = edited ? await service.store.previewEdit(item.runId, response) : response;
  const ofDraft = await rulingsOn(item.draft, item, policy);
  // Masking can hide a fault of what was written, or make one in what is served.
  const texts = edited ? [...new Set([response, served])] : [];
  const ofEdit = await Promise.all(texts.map((text) => rulingsOn(text, item, policy)));
  for (const rulings of edited ? ofEdit : [ofDraft]) {
    const broken = rulings.filter(
      (ruling, index) =>
        ruling.judgment.status !== 'PASS' &&
        !(callsForPerson(ruling, policy) && callsForPerson(ofDraft[index], policy)),
    );
    if (broken.length === 0) continue;
    const reasons = broken.map(({ judgment }) => `${judgment.name}: ${judgment.reasoning}`).join(' ');
    const subject = edited ? 'The edited answer' : 'The draft';
    throw new Refusal(400, `${subject} breaks a mandatory rule: edit it, or reject it. ${reasons}`);
  }
  return served;
}

function rulingsOn(output: string, { request }: ReviewItem, { rules }: ServedPolicy): Promise<Ruling[]> {
  const evidence = [...(request.evidence ?? []), ...maskedFacts(output, request)];
  // A draft that was cut short is never held.
  const context = toContext({ toolCalls: [], execution: { status: 'SUCCESS' }, ...request, evidence, output });
  const signal = AbortSignal.timeout(RULES_TIMEOUT_MS);
  return Promise.all(rules.map((rule) => rule.ask(context, signal)));
}

/**
 * The secrets in an edit whose kind was masked in the stored sources, such as the shop's IBAN. No rule can compare the
 * two any more, so the reviewer's word stands in for the source. A rule against secrets still sees them in the edit.
 */
function maskedFacts(edit: string, request: ReviewItem['request']): string[] {
  const stored = JSON.stringify(request);
  return findSecrets(edit).flatMap(({ start, end, label }) =>
    stored.includes(`[${label}]`) ? edit.slice(start, end) : [],
  );
}

function callsForPerson(ruling: Ruling | undefined, { loop }: ServedPolicy): boolean {
  const status = ruling?.judgment.status;
  if (status === 'ERROR') return loop.onJudgeError === 'review';
  return status === 'ABSTAIN' || (status === 'FAIL' && ruling?.onFail === 'review');
}
