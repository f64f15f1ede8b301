import { ConfigError, requireFraction } from '../core/errors.js';
import { isRecord } from '../core/record.js';

const DECISIONS = ['ACCEPT', 'RETRY', 'REJECT', 'HUMAN_REVIEW'] as const;

export type Decision = (typeof DECISIONS)[number];

export interface Issue {
  readonly message: string;
  /** The criterion's id, else the judge's name. */
  readonly category: string;
}

export interface EvaluationFields {
  readonly passed: boolean;
  readonly score: number;
  readonly decision: Decision;
  readonly issues?: readonly Issue[];
  readonly feedback?: string;
}

/** What the judges made of one attempt. The constructor refuses one that contradicts itself. */
export class Evaluation {
  readonly passed: boolean;
  /** From 0 to 1. It informs and never decides. */
  readonly score: number;
  /** What stands in the way of acceptance. */
  readonly issues: readonly Issue[];
  /** What a revision should change. */
  readonly feedback: string;
  readonly decision: Decision;

  constructor(fields: EvaluationFields) {
    if (!isRecord(fields)) throw new ConfigError('An evaluation must be an object: { passed, score, decision }.');
    const { passed, score, decision, issues = [], feedback = '' } = fields;
    requireFraction("An evaluation's score", score);
    if (!DECISIONS.includes(decision)) {
      throw new ConfigError(`An evaluation needs a decision: one of ${DECISIONS.join(', ')}.`);
    }
    if (!Array.isArray(issues) || !issues.every(isIssue)) {
      throw new ConfigError("An evaluation's issues must be a list of { message, category }, both strings.");
    }
    if (typeof feedback !== 'string') throw new ConfigError("An evaluation's feedback must be a string.");
    if (passed === true && issues.length > 0) {
      throw new ConfigError('An evaluation cannot pass with open issues: set passed to false, or drop the issues.');
    }
    if (passed !== (decision === 'ACCEPT')) {
      throw new ConfigError("An evaluation's passed must be true for the decision ACCEPT, and false for any other.");
    }
    this.passed = passed;
    this.score = score;
    this.issues = Object.freeze(issues.map(({ message, category }) => Object.freeze({ message, category })));
    this.feedback = feedback;
    this.decision = decision;
    Object.freeze(this);
  }
}

function isIssue(value: unknown): value is Issue {
  return isRecord(value) && typeof value.message === 'string' && typeof value.category === 'string';
}
