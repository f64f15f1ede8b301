import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import type { LoopOptions } from '../loop/settings.js';
import type { Method } from '../measure/judge-rows.js';
import { byJudge, byLoop } from '../measure/methods.js';
import type { Row } from '../measure/row.js';
import type { Model } from '../models/model.js';
import { findPolicy } from '../policy/find.js';
import { criteriaOnlyPolicy, type Policy } from '../policy/load.js';
import type { DataFlags } from './data-flags.js';
import { policyOf, policyOptionsOf } from './policy-flags.js';

/** Which of the four ways a row is judged. */
export type RowKind = `${'judge' | 'loop'} by ${'policy' | 'criterion'}`;

/** The judges and loops that a data set's rows need, loaded. */
export interface RowJudges {
  readonly judges: readonly Judge[];
  readonly generators: readonly string[];
  readonly methods: ReadonlyMap<RowKind, Method>;
  close(): Promise<void>;
}

export interface RowJudgeOptions {
  /** Gives the judges as they are without the policy's certificate. */
  readonly ignoreCertificate?: boolean;
  /** How a judge is asked about a row. Default: as it stands. */
  readonly methodOf?: (judge: Judge) => Method;
}

/** With no policy file and no `--criterion`, a row that has a criterion is judged on it alone. */
export async function rowKinds(flags: DataFlags): Promise<(row: Row) => RowKind> {
  const hasPolicy = (flags.policy ?? (await findPolicy('.'))) !== undefined || flags.criterion !== undefined;
  return ({ output, criterion }) =>
    `${output === undefined ? 'loop' : 'judge'} by ${criterion && !hasPolicy ? 'criterion' : 'policy'}`;
}

export async function loadRowJudges(
  kinds: ReadonlySet<RowKind>,
  flags: DataFlags,
  signal: AbortSignal,
  { ignoreCertificate, methodOf = byJudge }: RowJudgeOptions,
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
          : await criteriaOnlyPolicy({ ...policyOptionsOf(flags), signal }));
      policies.set(by, policy);
      const loop = way === 'loop' ? await policy.loop() : undefined;
      const judge = await policy.judge();
      judges.add(judge);
      if (loop) generators.push((loop.generate as Model).id);
      methods.set(kind, loop ? byLoop(selfEvaluating(loop), loopFingerprint(loop, judge)) : methodOf(judge));
    }
  } catch (thrown) {
    await close();
    throw thrown;
  }
  return { judges: [...judges], generators, methods, close };
}

/** A loop is decided by more than its mandatory judges. Users' own code can change unseen, and so has no fingerprint. */
function loopFingerprint(loop: LoopOptions<unknown>, judge: Judge): string | undefined {
  // A time-out decides only errors, which are never resumed.
  const { generate, mandatory, preferred = [], retrieve, timeout, ...settings } = loop;
  const judges = [judge, ...preferred].map(({ fingerprint }) => fingerprint);
  if (retrieve || judges.includes(undefined)) return undefined;
  const { id, fingerprint } = generate as Model;
  return fingerprintOf(judges, id, fingerprint, settings);
}
