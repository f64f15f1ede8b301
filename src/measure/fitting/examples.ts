import type { Context } from '../../core/context.js';
import { VeridictError } from '../../core/errors.js';
import { type Answer, readAnswer, replyFinding, weighablesOf } from '../../judges/grounding/by-embedded.js';
import { inquire, sentencesToJudge } from '../../judges/grounding/inquiry.js';
import type { Readers } from '../../judges/grounding/readers.js';
import type { Features, Staged } from '../../judges/grounding/scale.js';
import type { Piece, Statement } from '../../judges/grounding/statements.js';
import type { Example } from './weights.js';

/** Runs `read` on an answer as a judge would, and throws what would have been its `ERROR`. */
export async function withAnswer<T>(
  readers: Readers,
  context: Context,
  signal: AbortSignal,
  read: (answer: Answer) => Promise<T>,
): Promise<T> {
  let found: T | undefined;
  const {
    status,
    code = 'judge_error',
    reasoning = '',
  } = await inquire(signal, async (inquiry) => {
    found = await read(await readAnswer({ ...readers, inquiry }, await sentencesToJudge(inquiry, context), context));
    return { status: 'PASS' };
  });
  if (status !== 'PASS') throw new VeridictError(code, reasoning);
  return found as T;
}

/** What `grounded` would weigh in an answer. The careful reader is asked only when a claim's weights leave it in doubt. */
export async function claimsIn(
  answer: Answer,
  claimsOf: (statement: Statement, at: number) => readonly Piece[] = ({ claim }) => (claim ? [claim] : []),
): Promise<Pick<Example, 'isRefused' | 'claims'>> {
  const { statements, passages } = answer;
  const isUnfounded = (statement: Statement, at: number): boolean =>
    answer.strays(statement).length > 0 || (claimsOf(statement, at).length > 0 && passages.all.length === 0);
  if (statements.length === 0 || statements.some(isUnfounded)) return { isRefused: true, claims: [] };
  const reply = await replyFinding(answer, { threshold: 0.5 });
  if (reply && reply.finding.result !== 'supported') return { isRefused: true, claims: [] };
  const claims: Staged[] = [];
  for (const [at, statement] of statements.entries()) {
    for await (const { features, carefully } of weighablesOf(answer, at, claimsOf(statement, at))) {
      let asked: Promise<Features> | undefined;
      claims.push({ features, carefully: carefully && (() => (asked ??= carefully())) });
    }
  }
  return { isRefused: false, claims };
}
