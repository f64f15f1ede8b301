import type { VNode } from 'preact';
import type { Audit } from '../api/calls.js';
import { count, counted, percent } from '../format.js';
import { linkTo } from '../route.js';
import type { Tone } from '../wording.js';
import { axisTop } from './scale.js';

export function Audits({ audits }: { audits: readonly Audit[] }): VNode {
  return (
    <section class="card">
      <h2>Audited error rate</h2>
      <p class="note">The share of answers that the judges accepted and a person, on a random draw, labelled bad.</p>
      {audits.map((audit) => (
        <div key={audit.policy} class="source audit">
          <h3>
            Policy {audit.policy} · last {counted(audit.days, 'day')}
          </h3>
          <Finding audit={audit} />
          <Unanswered audit={audit} />
        </div>
      ))}
    </section>
  );
}

/** "Within the limit" is said only when the whole interval is, even if every unanswered draw were bad. */
function standingOf({ limit, warning, worstCase }: Audit): readonly [string, Tone] | undefined {
  if (limit === undefined) return undefined;
  if (warning) return [`Above the limit of ${percent(limit)}`, 'bad'];
  if (worstCase <= limit) return [`Within the limit of ${percent(limit)}`, 'good'];
  return [`May be above the limit of ${percent(limit)}`, 'unsure'];
}

function Finding({ audit }: { audit: Audit }): VNode {
  const { errorRate, limit, share, drawn } = audit;
  const { rate, low, high } = errorRate;
  if (rate === null) {
    return share === 0 && drawn === 0 ? (
      <p>
        Not measured. Set <code>service.audit.share</code> in the policy, such as 0.05, to draw answers for labelling.
      </p>
    ) : (
      <p>Not known yet: no accepted answer has been labelled. Each has a {percent(share)} chance of being drawn.</p>
    );
  }
  const [standing, tone = 'info'] = standingOf(audit) ?? [];
  const top = Math.min(axisTop(Math.max(high, limit ?? 0) * 110) / 100, 1);
  const at = (value: number): string => `${(value / top) * 100}%`;
  return (
    <>
      <div class="row">
        <span class="value">{percent(rate)}</span>
        {standing && <span class={`pill ${tone}`}>{standing}</span>}
      </div>
      <p>
        {count(errorRate.count)} bad of {count(errorRate.of)} labelled. 95% interval {percent(low)} to {percent(high)}.
      </p>
      <div class={`interval ${tone}`} aria-hidden="true">
        <div class="track">
          <span style={{ left: at(low), width: at(high - low) }} />
          <b style={{ left: at(rate) }} />
          {limit !== undefined && <i style={{ left: at(limit) }} />}
        </div>
        <div class="row note">
          <span>0%</span>
          <span class="far">{percent(top)}</span>
        </div>
      </div>
    </>
  );
}

function Unanswered({ audit: { unanswered, drawn, worstCase, errorRate } }: { audit: Audit }): VNode | null {
  if (unanswered === 0) return null;
  return (
    <p class="note">
      <a href={linkTo('queue')}>
        {count(unanswered)} of {counted(drawn, 'draw')} unanswered
      </a>
      . {errorRate.of > 0 && `If all of those were bad, the interval would reach ${percent(worstCase)}.`}
    </p>
  );
}
