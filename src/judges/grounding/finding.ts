import type { Verdict } from '../../core/judgment.js';
import type { Sentence } from '../../text/sentences.js';
import { cited, type Source } from './sources.js';

export const RESULTS = ['supported', 'contradicted', 'unsupported', 'not_a_claim'] as const;

/** What became of one sentence. */
export interface Finding {
  readonly result: (typeof RESULTS)[number];
  readonly passage?: Source;
  readonly probability?: number;
  /** The part at fault, if it is less than the sentence. */
  readonly clause?: string;
  /** It is not borne out yet, but what follows in a stream may still do that. */
  readonly isOpen?: boolean;
}

/** A sentence's check, whose reasoning tells a writer what to mend. */
export function checkOf({ text, start, end }: Sentence, index: number, finding: Finding): Verdict {
  const { result, passage, probability, clause = text } = finding;
  const reasoning = {
    supported: `The information supports "${text}"`,
    not_a_claim: `No fact is stated in "${text}"`,
    contradicted: `"${clause}" is not what the information says. It says: "${passage?.text}"`,
    unsupported: `The information does not say "${clause}" Leave that out.`,
  }[result];
  if (finding.isOpen) return { name: `sentence ${index + 1}`, status: 'ABSTAIN', reasoning, span: { start, end } };
  return {
    name: `sentence ${index + 1}`,
    status: result === 'supported' || result === 'not_a_claim' ? 'PASS' : 'FAIL',
    reasoning,
    code: result,
    score: { kind: 'categorical', value: result, allowed: RESULTS },
    span: { start, end },
    passage: cited(passage),
    probability,
  };
}
