import { readFileSync } from 'node:fs';
import { evidenceTextOf } from '../../dist/judges/v1/english/passages.js';
import { statementsOf } from '../../dist/judges/v1/english/statements.js';
import { signsWithModel } from '../../dist/judges/v1/grounded/by-decision.js';
import { replyAgreement } from '../../dist/judges/v1/grounded/reply.js';
import { claimsIn } from '../../dist/judges/v1/grounded/signs.js';
import { inTurns } from '../../dist/text/steps.js';

/** A file's rows. Those that share evidence, or in MTRAG a conversation, are one group. */
export function readSet(set, path) {
  const rows = readFileSync(path, 'utf8').trim().split('\n');
  return rows.map(JSON.parse).map((row) => {
    const evidence = [row.evidence].flat();
    return {
      ...row,
      set,
      evidence,
      group: row.group ?? (set === 'mtrag' ? row.id.split('/')[1] : evidence.join('\n')),
    };
  });
}

/**
 * The row with each claim's signs, as `grounded` sees them. `ceiling` is the most that it can score whatever the
 * weights: 0 for a false fact or a text that the checker declines, and little for a yes or no that its reasons belie.
 */
export async function withSigns(row, checker, twice) {
  const context = { input: row.input, output: row.output, evidence: row.evidence, toolCalls: row.toolCalls };

  const inquiry = {
    async probability(model, { state, text }) {
      const { answers } = await model.decide({ state, questions: [{ id: 'q', text }] });

      return answers[0].probability;
    },
  };
  const statements = await inTurns(statementsOf(context.output, context.input, evidenceTextOf(context)));
  const found = [];
  for await (const claim of claimsIn(statements, context, inTurns)) found.push(claim);
  if (found.some(({ hasFalseFact }) => hasFalseFact)) return { ...row, claims: [], ceiling: 0 };
  try {
    const claims = [];
    for (const claim of found) claims.push(await signsWithModel(inquiry, checker, claim, twice));
    const agreement = (await replyAgreement(inquiry, checker, context.input, statements)) ?? 1;
    return { ...row, claims, ceiling: agreement < 0.5 ? agreement : 1 };
  } catch (error) {
    if (error.name !== 'UnreadableTextError') throw error;
    return { ...row, claims: [], ceiling: 0, declined: true };
  }
}
