import { VeridictError } from '../core/errors.js';
import type { Judgment } from '../core/judgment.js';

/** An assertion could not be judged, which says nothing about the text: the judge erred, or skipped a criterion. */
export class JudgeError extends VeridictError {
  override name = 'JudgeError';
  readonly judgment: Judgment;

  constructor(code: string, message: string, judgment: Judgment) {
    super(code, message);
    this.judgment = judgment;
    // Test runners print an error's visible fields, and a judgment can run to pages.
    Object.defineProperty(this, 'judgment', { enumerable: false });
  }
}
