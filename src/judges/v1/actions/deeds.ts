import type { ToolCall } from '../../../core/context.js';
import { type Fact, holds, wordsOf } from '../../../text/facts/fact.js';
import { canonical } from '../../../text/facts/numerals.js';
import { fieldsOf } from '../../../text/facts/structured.js';
import { each, type Steps } from '../../../text/steps.js';
import type { Claim } from './claims.js';
import { allows, namedBy, type Particulars, particularsOf, sortOf } from './particulars.js';
import { actionsOfTool } from './tools.js';
import { PAST_FORMS, TOOL_VERBS, thingsIn } from './vocabulary.js';

/** A tool call, read for what it did. */
export interface Deed {
  readonly call: ToolCall;
  readonly actions: readonly string[];
  /** The actions that the user's own mapping gives it, which hold whatever its name says. */
  readonly mapped: readonly string[];
  readonly things: readonly string[];
  readonly asked: Particulars;
  readonly answered: Particulars;
}

/** A tool of the second kind can bring about the first: a bag is added by `update_baggage`. */
const DONE_BY: Readonly<Record<string, readonly string[]>> = {
  add: ['update', 'create', 'book'],
  remove: ['update', 'cancel'],
  update: ['add', 'remove', 'reset'],
  cancel: ['remove'],
  close: ['cancel', 'remove'],
  escalate: ['ticket'],
  ticket: ['escalate'],
};

/** The calls that change something, successful or not. */
export function* deedsOf(calls: readonly ToolCall[], mapping: ReadonlyMap<string, readonly string[]>): Steps<Deed[]> {
  const deeds: Deed[] = [];
  for (const call of calls) {
    yield;
    const mapped = [...mapping].filter(([, tools]) => tools.includes(call.name)).map(([action]) => action);
    const actions = actionsOfTool(call.name);
    if (actions.length + mapped.length === 0) continue;
    const named = thingsIn(wordsOf(call.name));
    const things = new Set(named);
    let isRehearsal = false;
    yield* each(fieldsOf(call.arguments, 1), ({ name, value, owner }) => {
      if (named.length > 0)
        for (const thing of thingsIn(wordsOf(`${owner.name.slice(0, 80)} ${name.slice(0, 80)}`))) things.add(thing);
      isRehearsal ||= value === true && /^dry_?run$/i.test(name);
      // `update_order({ status: 'cancelled' })` cancels.
      const word = typeof value === 'string' && /^(?:status|state|action)$/.test(name) ? value.toLowerCase() : '';
      const set = PAST_FORMS.get(word) ?? TOOL_VERBS.get(word);
      if (set && actions[0] === 'update' && !actions.includes(set)) actions.push(set);
    });
    if (isRehearsal) continue;
    deeds.push({
      call,
      actions,
      mapped,
      things: [...things],
      asked: yield* particularsOf(call.arguments),
      answered: yield* particularsOf(call.result),
    });
  }
  return deeds;
}

/** Whether the call is of the kind that the claim speaks of. */
export function isOfKind(deed: Deed, { action, target }: Claim): boolean {
  if (deed.mapped.includes(action)) return true;
  const things = thingsIn(wordsOf(target));
  const sameThing = things.some((thing) => deed.things.includes(thing));
  if (deed.actions.includes(action)) {
    const isAboutThing = ['cancel', 'update', 'remove', 'close', 'reset', 'book', 'add'].includes(action);
    const isBroad = action === 'update' && (deed.things.includes('account') || things.join() === 'account');
    return !isAboutThing || sameThing || isBroad || things.length === 0 || deed.things.length === 0;
  }
  const isNear = deed.actions.some((done) => DONE_BY[action]?.includes(done));
  return (
    isNear &&
    (sameThing ||
      action === 'escalate' ||
      action === 'ticket' ||
      (things.length === 0 && deed.actions.includes('update')))
  );
}

/** The amount or identifier in the claim that none of these calls was made for, if there is one. */
export function unmatchedFact(claim: Claim, deeds: readonly Deed[]): Fact | undefined {
  const { amount, names } = namedBy(claim);
  const isFor = (name: Fact) => (deed: Deed) => couldBeFor(deed, name, names);
  const stray = names.find((name) => !deeds.some(isFor(name)));
  if (stray || !amount) return stray;
  const fitting = deeds.filter((deed) => names.length === 0 || names.some((name) => isFor(name)(deed)));
  // A result may also hold a balance or the first price, so the arguments decide where they name a sum.
  const sums = fitting.map(({ asked, answered }) => (asked.sorts.has('money') ? asked : answered));
  return sums.some((sum) => allows([sum], amount)) || holds(amount, totalsOf(sums)) ? undefined : amount;
}

/** A call is for another thing if its arguments name one, or it names something that looks just like this. */
function couldBeFor({ asked, answered }: Deed, name: Fact, names: readonly Fact[]): boolean {
  const has = (fact: Fact): boolean => holds(fact, asked.keys) || holds(fact, answered.keys);
  if (has(name)) return true;
  const key = name.needs[0]?.[0] ?? '';
  const isLike = (other: string): boolean => other.length === key.length && other.startsWith(key.slice(0, 3));
  if ([...asked.keys, ...answered.keys].some(isLike)) return false;
  // Beside a name that fits, an identifier of another shape is a detail, such as the item in an order.
  return !asked.sorts.has(sortOf(name)) || (name.kind === 'identifier' && names.some(has));
}

/** The keys of the total of several calls that each moved one sum. */
function totalsOf(sums: readonly Particulars[]): Set<string> {
  const totals = new Map<string, number>();
  for (const { keys } of sums) {
    const amounts = [...keys]
      .map((key) => key.split(':'))
      .filter(([unit = '']) => /^(?:money|\$|[A-Z]{3})$/.test(unit));
    if (new Set(amounts.map(([, value]) => value)).size !== 1) continue;
    for (const [unit = '', value] of amounts) totals.set(unit, (totals.get(unit) ?? 0) + Number(value));
  }
  return new Set([...totals].map(([unit, total]) => `${unit}:${canonical(total)}`));
}
