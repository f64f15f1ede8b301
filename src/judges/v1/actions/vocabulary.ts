import { bySpelling } from '../../../text/facts/fact.js';

/** Each verb's action. */
export type Verbs = ReadonlyMap<string, string>;

/** For each action: the past forms that claim it, the words of a tool that does it, and the nouns that name it. */
const ACTIONS: Readonly<Record<string, readonly [past: string, tool: string, nouns?: string]>> = {
  refund: ['refunded reimbursed repaid', 'refund reimburse', 'refund reimbursement money'],
  cancel: [
    'cancelled canceled terminated voided unsubscribed',
    'cancel terminate void unsubscribe',
    'cancellation cancelation',
  ],
  book: [
    'booked reserved scheduled ordered',
    'book reserve schedule order purchase checkout',
    'booking reservation appointment order replacement',
  ],
  update: [
    'updated changed modified amended corrected adjusted upgraded downgraded switched rescheduled rebooked moved extended renamed',
    'update change modify amend edit set patch correct adjust upgrade downgrade switch reschedule rebook move extend rename',
    'change update modification upgrade downgrade',
  ],
  add: ['added attached enrolled subscribed registered', 'add attach enroll subscribe register insert'],
  remove: ['removed deleted erased', 'remove delete erase purge'],
  send: [
    'sent emailed e-mailed mailed resent texted notified',
    'send email mail resend notify sms message',
    'email link message confirmation receipt label invoice notification sms',
  ],
  ship: ['shipped dispatched reshipped', 'ship dispatch reship fulfill fulfil', 'shipment'],
  credit: ['credited compensated', 'credit compensate', 'credit voucher certificate coupon discount compensation'],
  charge: ['charged billed debited paid', 'charge bill debit pay capture', 'charge payment'],
  waive: ['waived', 'waive', 'waiver'],
  escalate: ['escalated transferred forwarded', 'escalate transfer forward handoff handover', 'escalation transfer'],
  ticket: ['', '', 'ticket case complaint claim dispute issue'],
  return: ['exchanged', 'return exchange', 'return exchange rma'],
  reset: ['reset', 'reset', 'reset'],
  close: ['closed', 'close resolve', 'closure'],
  block: [
    'blocked locked frozen froze suspended paused disabled deactivated',
    'block lock freeze suspend pause disable deactivate',
  ],
  activate: [
    'activated reactivated unblocked unlocked enabled restored resumed renewed reinstated',
    'activate reactivate unblock unlock unfreeze enable restore resume renew reinstate',
  ],
  create: ['', '', 'account'],
};

const column = (index: 0 | 1 | 2): Map<string, string> =>
  bySpelling(
    Object.fromEntries(Object.entries(ACTIONS).flatMap(([name, row]) => (row[index] ? [[name, row[index]]] : []))),
  );

export const ACTION_NAMES: readonly string[] = Object.keys(ACTIONS);
export const PAST_FORMS: ReadonlyMap<string, string> = column(0);
export const TOOL_VERBS: ReadonlyMap<string, string> = column(1);
const NOUNS = column(2);

/** Verbs that leave it to their noun to say what was done: "issued a refund", "opened a ticket". */
export const LIGHT_PAST: ReadonlySet<string> = new Set(
  'issued processed initiated submitted completed made applied created placed opened raised filed logged arranged approved started granted given gave generated requested reversed returned'.split(
    ' ',
  ),
);
export const LIGHT_VERBS: ReadonlySet<string> = new Set(
  'issue process initiate submit complete make apply create place open raise file log arrange approve start grant give generate request execute post new confirm'.split(
    ' ',
  ),
);

const THINGS = bySpelling({
  order: 'order purchase',
  booking: 'booking reservation flight trip appointment',
  subscription: 'subscription membership',
  address: 'address',
  password: 'password',
  baggage: 'bag baggage luggage',
  passenger: 'passenger',
  account: 'account',
});

/** The action that a noun names, in the singular or the plural. */
export function actionOfNoun(word: string): string | undefined {
  return NOUNS.get(word) ?? NOUNS.get(word.replace(/s$/, ''));
}

/** The kinds of thing that these words name. Cancelling one kind is not cancelling another. */
export function thingsIn(words: readonly string[]): string[] {
  return words.flatMap((word) => THINGS.get(word) ?? THINGS.get(word.replace(/s$/, '')) ?? []);
}
