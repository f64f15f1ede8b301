import type { VNode } from 'preact';
import type { Judgment } from '../../../src/core/judgment.js';
import type { StoredJudgment } from '../claims/claims.js';
import { counted, duration, tokensOf } from '../format.js';
import { Pill, Written } from './labels.js';

/** Judgments with their checks beneath them. The branches that did not pass start open, but for a fault that is `told` above. */
export function Verdicts({ judgments, told }: { judgments: readonly StoredJudgment[]; told?: string }): VNode {
  if (judgments.length === 0) return <p class="note">No judge gave a verdict on this draft.</p>;
  return (
    <ul class="verdicts">
      {judgments.map((judgment, index) => (
        <li key={index}>
          <details open={judgment.status !== 'PASS' && !isTold(judgment, told)}>
            <summary>
              <Pill status={judgment.status} /> <span class="name">{judgment.name}</span>
              {judgment.preferred && <span class="pill neutral">only preferred</span>}{' '}
              <span class="note">{particulars(judgment).join(' · ')}</span>
            </summary>
            {!repeatsChecks(judgment) && (
              <Written>{isTold(judgment, told) ? 'The outcome above gives the cause.' : judgment.reasoning}</Written>
            )}
            {judgment.checks.length > 0 && <Verdicts judgments={judgment.checks} told={told} />}
          </details>
        </li>
      ))}
    </ul>
  );
}

function isTold({ status, reasoning }: Judgment, told = ''): boolean {
  return status === 'ERROR' && told.includes(reasoning);
}

function repeatsChecks({ reasoning, checks }: Judgment): boolean {
  const rest = checks.reduce((left, check) => left.replace(check.reasoning, ''), reasoning);
  return rest.trim() === '';
}

function particulars({ score, probability, weight, code, model, usage, durationMs }: Judgment): string[] {
  const tokens = tokensOf(usage);
  const parts = [
    code?.replaceAll('_', ' ') ?? (score?.kind === 'categorical' && score.value),
    score?.kind === 'numerical'
      ? `score ${Number(score.value.toFixed(2))}${score.max === 1 ? '' : ` of ${score.max}`}`
      : probability !== undefined && `probability ${probability.toFixed(2)}`,
    weight !== undefined && weight !== 1 && `weight ${weight}`,
    model,
    tokens > 0 && counted(tokens, 'token'),
    durationMs !== undefined && durationMs >= 1 && duration(durationMs),
  ];
  return parts.filter((part) => typeof part === 'string');
}
