import { toMilliseconds } from '../core/duration.js';
import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import { isRecord } from '../core/record.js';
import { judgedOnce } from '../loop/once.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import type { Method } from '../measure/judge-rows.js';
import { byJudge, byLoop } from '../measure/methods.js';
import type { Row } from '../measure/row.js';
import { findPolicy } from '../policy/find.js';
import type { Policy } from '../policy/load.js';
import { modelPool } from '../policy/models.js';
import { parseSource } from '../policy/source.js';
import { readTextFile } from '../policy/text-file.js';
import { loadModel } from '../providers/load-model.js';
import { modelJudge } from '../semantic/model-judge.js';
import type { DataFlags } from './data-flags.js';
import { policyOf } from './policy-flags.js';

/** Which of the four ways a row is judged. */
export type RowKind = `${'judge' | 'loop'} by ${'policy' | 'criterion'}`;

/** The judges and loops that a data set's rows need, loaded. */
export interface RowJudges {
  readonly judges: readonly Judge[];
  readonly generators: readonly string[];
  readonly methods: ReadonlyMap<RowKind, Method>;
  close(): Promise<void>;
}

/** With no policy file and no `--criterion`, a row that has a criterion is judged on it alone. */
export async function rowKinds(flags: DataFlags): Promise<(row: Row) => RowKind> {
  const hasPolicy = (await policyFile(flags)) !== undefined || flags.criterion !== undefined;
  return ({ output, criterion }) =>
    `${output === undefined ? 'loop' : 'judge'} by ${criterion && !hasPolicy ? 'criterion' : 'policy'}`;
}

export async function loadRowJudges(
  kinds: ReadonlySet<RowKind>,
  flags: DataFlags,
  signal: AbortSignal,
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
          ? await policyOf(flags, { signal, criteria: flags.criterion })
          : criterionPolicy(flags, signal));
      policies.set(by, policy);
      const assistant = way === 'loop' ? await policy.assistant() : undefined;
      const judge = await policy.judge();
      judges.add(judge);
      if (assistant) {
        const { generator, fingerprint } = await loopIdentity(flags, judge);
        generators.push(generator);
        methods.set(kind, byLoop(assistant, fingerprint));
      } else methods.set(kind, byJudge(judge));
    }
  } catch (thrown) {
    await close();
    throw thrown;
  }
  return { judges: [...judges], generators, methods, close };
}

async function policyFile({ policy }: DataFlags): Promise<string | undefined> {
  return policy ?? findPolicy(process.cwd());
}

/** The same as a policy file whose only entry is `type: model-judge`, so that a certificate fits either. */
function criterionPolicy({ model = 'local', judgeModel = model, timeout }: DataFlags, signal: AbortSignal): Policy {
  const timeoutMs = timeout === undefined ? undefined : toMilliseconds(timeout, '--timeout');
  const models = modelPool((name) => loadModel(name, { signal }));
  const options = async (): Promise<Parameters<typeof judgedOnce>[1]> => ({
    mandatory: [modelJudge(await models.get(judgeModel))],
    timeout: timeoutMs,
  });
  return {
    assistant: async () => selfEvaluating({ ...(await options()), generate: await models.get(model) }),
    judge: async () => judgedOnce('policy', await options()),
    close: models.close,
  };
}

/** A loop is decided by more than its mandatory judges. Users' own code can change unseen, and so has no fingerprint. */
async function loopIdentity(flags: DataFlags, judge: Judge): Promise<{ generator: string; fingerprint?: string }> {
  const file = await policyFile(flags);
  const written = file === undefined ? {} : parseSource(await readTextFile(file, 'The policy file'), file).value;
  const settings = isRecord(written) ? written : {};
  const generator = flags.model ?? String(settings.generator ?? 'local');
  const hasOwnCode =
    settings.retrieve !== undefined || JSON.stringify(settings.preferred ?? []).includes('"type":"module"');
  const servers = Object.entries(process.env)
    .filter(([name]) => /_(?:BASE_URL|HOST)$/.test(name))
    .sort();
  const decisive = [judge.fingerprint, settings, generator, flags.judgeModel, servers];
  return { generator, fingerprint: judge.fingerprint && !hasOwnCode ? fingerprintOf(decisive) : undefined };
}
