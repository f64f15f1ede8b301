import type { Context } from '../../core/context.js';
import { identifyCriteria } from '../../core/criterion.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { wrapIncremental } from '../../core/incremental.js';
import { asFirstReleased, askJudge, defineJudge, type Judge, requireJudge } from '../../core/judge.js';
import { type Judgment, usageOf } from '../../core/judgment.js';
import { withUniqueNames } from '../../core/names.js';
import { withoutAbsent } from '../../core/record.js';
import type { Cutoffs } from '../../judges/criteria/decision-checks.js';
import type { Requirement } from '../../loop/gate.js';
import { judgedOnce, loopOptionsOf, placed } from '../../loop/once.js';
import { isEmbedded } from '../../models/load-model.js';
import { type Certificate, RULES_REVISION, toCertificate, USUAL_CUT } from './certificate.js';
import { recut } from './recut.js';

/** Makes one judge keep to some terms. `marked` says that its failure refuses the request or calls a person. */
type Binding = (judge: Judge, marked: boolean) => Judge;

const warnedOf = new Set<string>();

const MOST_LENIENT: Cutoffs = { threshold: Number.MIN_VALUE, failBelow: Number.MIN_VALUE };

/**
 * The judge at a certificate's threshold. Throws `ConfigError` if it is not the judge that was certified.
 *
 * @example certified(judge, JSON.parse(await readFile('veridict.certificate.json', 'utf8')))
 */
export function certified(judge: Judge, certificate: Certificate): Judge {
  requireJudge(judge, 'The first argument of certified()');
  const checked = toCertificate(certificate, 'The certificate');
  const covered = coveredBy(checked, judge);
  if (covered) return bound(covered, termsOf(checked));
  throw new ConfigError(`The judge "${judge.name}" is not the one that was certified: calibrate it again.`);
}

/** The judge in the version that a certificate is for, if it is for any. It warns if the free rules have moved on. */
export function coveredBy(certificate: Certificate, judge: Judge): Judge | undefined {
  const { fingerprint, rulesRevision = 1 } = certificate;
  const isFirst = judge.fingerprint !== fingerprint && certificate.rulesRevision === undefined;
  const covered = isFirst ? asFirstReleased(judge) : judge;
  if (covered.fingerprint !== fingerprint) return undefined;
  if (rulesRevision !== RULES_REVISION && !warnedOf.has(fingerprint)) {
    warnedOf.add(fingerprint);
    process.emitWarning(
      `The certificate was measured under revision ${rulesRevision} of the free rules, and this release has revision ` +
        `${RULES_REVISION}. If its judges include any, their verdicts may differ a little: calibrate again when you can.`,
      { type: 'VeridictWarning', code: 'VERIDICT_RULES_REVISION' },
    );
  }
  return covered;
}

/** A loop's mandatory judges, each at the certificate's threshold. The caller has checked the fingerprint. */
export function certifiedRequirements(mandatory: readonly Requirement[], certificate: Certificate): Requirement[] {
  return eachBound(mandatory, termsOf(certificate));
}

/**
 * The judge that calibration asks. It passes whatever some threshold could pass, so a low score spares no later judge,
 * and a threshold accepts exactly the drafts that pass here with a score at or above it.
 */
export function mostLenient(judge: Judge): Judge {
  return bound(judge, (member, marked) =>
    like(member, [MOST_LENIENT, marked], async (context, signal) =>
      recut(await askJudge(member, context, { signal }), MOST_LENIENT, marked),
    ),
  );
}

/** What a certificate keeps of the criteria that came with a row or a request. */
export function criteriaKey(criteria: Context['criteria'] = []): string {
  return criteria.length === 0 ? 'none' : fingerprintOf(identifyCriteria(criteria)).slice(0, 24);
}

function bound(judge: Judge, bind: Binding): Judge {
  const options = loopOptionsOf(judge);
  if (!options) return bind(judge, false);
  return judgedOnce(judge.name, { ...options, mandatory: eachBound(options.mandatory ?? [], bind) });
}

function eachBound(mandatory: readonly Requirement[], bind: Binding): Requirement[] {
  const entries = mandatory.map(placed);
  return withUniqueNames(entries.map(({ judge }) => judge)).map((judge, at) => {
    const onFail = entries[at]?.onFail;
    const bound = (part: Judge): Judge => bind(part, onFail === 'reject' || onFail === 'review');
    return {
      judge: Object.assign(bound(judge), withoutAbsent({ incremental: wrapIncremental(judge, bound) })),
      onFail,
    };
  });
}

function termsOf({ threshold, failBelow, models, criteria }: Certificate): Binding {
  const cutoffs = { threshold: threshold ?? USUAL_CUT, failBelow: failBelow ?? USUAL_CUT };
  const covered = new Set(criteria);
  return (judge, marked) => {
    // The fingerprint already pins an embedded model's weights.
    const isPinned = judge.models?.length && judge.models.every(isEmbedded);
    return like(judge, [cutoffs, marked, models, criteria], async (context, signal) => {
      if (!covered.has(criteriaKey(context.criteria))) {
        throw new VeridictError(
          'uncertified_criteria',
          "The request's criteria are not those that the certificate was measured with: put them in the policy, and calibrate again.",
        );
      }
      const judgment = await askJudge(judge, context, { signal });
      const stranger = isPinned ? undefined : versionsIn(judgment).find((version) => !models.includes(version));
      if (stranger === undefined) return recut(judgment, cutoffs, marked);
      const reasoning = `${stranger} answered, and the certificate holds for ${models.join(', ') || 'no model'}: pin the model's version, or calibrate again.`;
      const usage = usageOf([judgment]);
      return {
        name: judge.name,
        status: 'ERROR',
        code: 'uncertified_model',
        reasoning,
        model: stranger,
        usage,
        checks: [],
      };
    });
  };
}

function versionsIn({ model, checks }: Judgment): string[] {
  return [...(model === undefined ? [] : [model]), ...checks.flatMap(versionsIn)];
}

function like(judge: Judge, terms: unknown, ask: (context: Context, signal: AbortSignal) => Promise<Judgment>): Judge {
  const { name, description, cost, models, fingerprint } = judge;
  return defineJudge(name, (context, { signal }) => ask(context, signal), {
    description,
    cost,
    models,
    fingerprint: fingerprint && fingerprintOf('recut', fingerprint, terms),
  });
}
