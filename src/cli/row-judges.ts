import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import type { LoopOptions } from '../loop/settings.js';
import type { Method } from '../measure/judge-rows.js';
import { byJudge, byLoop } from '../measure/methods.js';
import type { Row } from '../measure/row.js';
import type { Model } from '../models/model.js';
import { findPolicy } from '../policy/find.js';
import { builtInPolicy, type Policy } from '../policy/load.js';
import type { DataFlags } from './data-flags.js';
import { policyOf, policyOptionsOf } from './policy-flags.js';
import { say } from './terminal.js';

/** With no policy file, what a row itself asks to be judged on. */
const OWN_JUDGES = {
  criterion: { type: 'model-judge' },
  expected: { type: 'matches-expected', mode: 'meaning' },
  calls: { type: 'tools-match-expected' },
} as const;

/** Whether a row is judged or answered, and by what: the `policy`, or some of `OWN_JUDGES` and the `preset`, joined by +. */
export type RowKind = `${'judge' | 'loop'} by ${string}`;

/** The judges and loops that a data set's rows need, loaded. */
export interface RowJudges {
  readonly judges: readonly Judge[];
  readonly generators: readonly string[];
  readonly methods: ReadonlyMap<RowKind, Method>;
  /** What the models' calls have cost, if the policy prices them. */
  cost(): number | undefined;
  close(): Promise<void>;
}

export interface RowJudgeOptions {
  /** Gives the judges as they are without the policy's certificate. */
  readonly ignoreCertificate?: boolean;
  /** How a judge is asked about a row. Default: as it stands. */
  readonly methodOf?: (judge: Judge) => Method;
  /** Sees the user's policy before any of its models is loaded. */
  readonly vet?: (policy: Policy) => void;
}

/** With no policy file and no `--criterion`, a row that has a criterion or an expectation is judged on that. */
export async function rowKinds(
  flags: DataFlags,
  { ignoreCertificate }: RowJudgeOptions,
): Promise<(row: Row) => RowKind> {
  const hasPolicy = (flags.policy ?? (await findPolicy('.'))) !== undefined || flags.criterion !== undefined;
  return ({ output, criterion, expected, expectedToolCalls, evidence }) => {
    // A certificate is for a judge that will run in production, where nothing is expected.
    const expects = !ignoreCertificate && {
      expected,
      calls: expectedToolCalls,
      preset: expected && !criterion && evidence?.length,
    };
    const own = Object.entries({ criterion, ...expects }).flatMap(([name, value]) => (value ? name : []));
    return `${output === undefined ? 'loop' : 'judge'} by ${hasPolicy || own.length === 0 ? 'policy' : own.join('+')}`;
  };
}

function ownPolicy(by: string): object {
  const names = by.split('+');
  const mandatory = Object.entries(OWN_JUDGES).flatMap(([name, entry]) => (names.includes(name) ? entry : []));
  return { mandatory, ...(names.includes('preset') && { preset: 'support' }) };
}

export async function loadRowJudges(
  kinds: ReadonlySet<RowKind>,
  flags: DataFlags,
  signal: AbortSignal,
  { ignoreCertificate, methodOf = byJudge, vet }: RowJudgeOptions,
): Promise<RowJudges> {
  const policies = new Map<string, Policy>();
  const methods = new Map<RowKind, Method>();
  const judges = new Set<Judge>();
  const generators: string[] = [];
  const close = async (): Promise<void> => void (await Promise.all([...policies.values()].map((each) => each.close())));
  try {
    for (const kind of [...kinds].sort()) {
      const [way, , by = ''] = kind.split(' ');
      const policy =
        policies.get(by) ??
        (by === 'policy'
          ? await policyOf(flags, { signal, criteria: flags.criterion, ignoreCertificate })
          : await builtInPolicy(ownPolicy(by), { ...policyOptionsOf(flags), signal }));
      if (by === 'policy' && !policies.has(by)) vet?.(policy);
      policies.set(by, policy);
      const loop = way === 'loop' && !policy.outline.isForLogs ? await policy.loop() : undefined;
      const judge = await policy.judge();
      judges.add(judge);
      if (loop) generators.push((loop.generate as Model).id ?? policy.generator);
      methods.set(kind, loop ? byLoop(selfEvaluating(loop), loopFingerprint(loop, judge)) : methodOf(judge));
    }
  } catch (thrown) {
    await close();
    throw thrown;
  }
  const policy = policies.get('policy');
  if (policy?.outline.bot && generators.length === 0 && !ignoreCertificate && !flags.quiet) {
    say(
      `The rows have outputs, so ${policy.generator} is not asked. If they are the right answers, pass --column expected=NAME.`,
    );
  }
  return { judges: [...judges], generators, methods, cost: () => policy?.cost(), close };
}

/** A loop is decided by more than its mandatory judges. Users' own code can change unseen, and so has no fingerprint. */
function loopFingerprint(loop: LoopOptions<unknown>, judge: Judge): string | undefined {
  // A time-out decides only errors, which are never resumed.
  const { generate, mandatory, preferred = [], retrieve, timeout, ...settings } = loop;
  const judges = [judge, ...preferred].map(({ fingerprint }) => fingerprint);
  if (retrieve || typeof generate === 'function' || judges.includes(undefined)) return undefined;
  const { id, fingerprint } = generate as Model;
  return fingerprintOf(judges, id, fingerprint, settings);
}
