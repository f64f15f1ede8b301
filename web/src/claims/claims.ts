import type { Judgment } from '../../../src/core/judgment.js';
import type { Stretch } from './segments.js';
import { locate, type Place, type Source } from './sources.js';

/** A `preferred` judge could not have blocked the draft. */
export type StoredJudgment = Judgment & { readonly preferred?: true };

/** What one check said of the answer, or of a part of it. */
export interface Claim {
  /** Doubts are numbered from 1, in reading order. A supported claim has no number. */
  readonly number?: number;
  readonly judge: string;
  readonly preferred?: true;
  readonly check: Judgment;
  readonly span?: Stretch;
  /** Where the check's passage stands among the sources. */
  readonly place?: Place;
}

type Found = Pick<Claim, 'judge' | 'preferred' | 'check'>;

/** The doubts of the judges that did not pass, then the claims that were found to rest on a passage. */
export function claimsOf(draft: string, judgments: readonly StoredJudgment[], sources: readonly Source[]): Claim[] {
  const placed = (found: Found): Claim => {
    const { span, passage } = found.check;
    const fits = span && span.start >= 0 && span.start < span.end && span.end <= draft.length;
    const words = fits ? draft.slice(span.start, span.end) : found.check.reasoning;
    return { ...found, span: fits ? span : undefined, place: passage && locate(passage, sources, words) };
  };
  const gather = (pick: (judgment: Judgment) => Judgment[]): Claim[] =>
    judgments.flatMap((judgment) =>
      pick(judgment).map((check) => placed({ judge: judgment.name, preferred: judgment.preferred, check })),
    );
  // A doubt's number is shown where its words end.
  const endOf = ({ span }: Claim): number => span?.end ?? draft.length + 1;
  const doubts = gather(causesOf).sort((a, b) => endOf(a) - endOf(b));
  const supported = gather(supportedIn).filter(({ span, place }) => span && place);
  return [...doubts.map((doubt, index) => ({ ...doubt, number: index + 1 })), ...supported];
}

/** The innermost checks that kept a judgment from passing. A failure under a pass, as under `not`, is no doubt. */
function causesOf(judgment: Judgment): Judgment[] {
  if (judgment.status === 'PASS') return [];
  const causes = judgment.checks.flatMap(causesOf);
  return causes.length > 0 ? causes : [judgment];
}

function supportedIn(judgment: Judgment): Judgment[] {
  return judgment.status === 'PASS' && judgment.passage ? [judgment] : judgment.checks.flatMap(supportedIn);
}
