import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Dashboard, getDashboard } from '../api/calls.js';
import { REFRESH_MS, useLoad } from '../api/use-load.js';
import { count, counted, duration, percent, shareOf, tokensOf } from '../format.js';
import { Heading, PolicyFilter, Segments } from '../parts/controls.js';
import { Awaiting, Notice } from '../parts/states.js';
import { type Filters, linkTo, useAddress } from '../route.js';
import { NoRuns } from '../runs/runs.js';
import { STATUSES } from '../wording.js';
import { Audits } from './audits.js';
import { type Layer, TimeChart } from './time-chart.js';
import { Versions } from './versions.js';

const HOUR_MS = 3_600_000;
const RANGES = [
  ['1', '24 hours'],
  ['7', '7 days'],
  ['30', '30 days'],
  ['90', '90 days'],
] as const;

const OUTCOMES = (['ACCEPTED', 'HUMAN_REVIEW', 'REJECTED', 'FAILED'] as const).map(
  (status): Layer => ({ name: STATUSES[status][0], tone: STATUSES[status][1], of: (step) => step.outcomes[status] }),
);
const TOOL_TURNS: Layer = { name: STATUSES.TOOL_CALLS[0], tone: 'faint', of: (step) => step.toolTurns };
const LATENCY: readonly Layer[] = [
  { name: '95th percentile', tone: 'faint', of: (step) => step.latencyMs.p95 },
  { name: 'Median', tone: 'info', of: (step) => step.latencyMs.p50 },
];
const TOKENS: readonly Layer[] = [
  { name: 'Read', tone: 'info', of: (step) => step.usage.inputTokens },
  { name: 'Written', tone: 'faint', of: (step) => step.usage.outputTokens },
];

export function DashboardView({ policies, filters }: { policies: readonly string[]; filters: Filters }): VNode {
  const [policy, setPolicy] = useState(filters.policy ?? '');
  const [days, setDays] = useState(RANGES.find(([value]) => value === filters.days)?.[0] ?? '1');
  useAddress('dashboard', undefined, { policy, days: days === '1' ? '' : days });
  function load(): Promise<Dashboard> {
    // The step under way counts as one of them.
    const hours = days === '1' ? 23 : (Number(days) - 1) * 24;
    return getDashboard({ policy, since: new Date(Date.now() - hours * HOUR_MS).toISOString() });
  }
  const loaded = useLoad(`${days} ${policy}`, load, REFRESH_MS);
  return (
    <>
      <Heading title="Dashboard">
        <PolicyFilter names={policies} value={policy} onChange={setPolicy} />
        <Segments label="Period" value={days} options={RANGES} onChange={setDays} />
      </Heading>
      <Awaiting what="the dashboard" loaded={loaded}>
        {(data) => (
          <>
            {data.audits.map(
              ({ policy: name, warning }) =>
                warning && (
                  <Notice key={name} tone="bad" title="Too many bad answers are being served." alert>
                    {warning}
                  </Notice>
                ),
            )}
            <p class="note">
              <a href={linkTo('queue', undefined, { policy, only: 'held' })}>{count(data.waiting.held)} still held</a>,
              over all time and not only this period.
            </p>
            {data.runs === 0 ? (
              <>
                <NoRuns title="No runs in this period" />
                <Audits audits={data.audits} />
              </>
            ) : (
              <Figures data={data} />
            )}
            {!loaded.error && <Versions policy={policy} />}
          </>
        )}
      </Awaiting>
    </>
  );
}

function Figures({ data }: { data: Dashboard }): VNode {
  const { runs, toolTurns, firstAttemptPasses, rescues, latencyMs, usage, reviews } = data;
  const tiles = [
    ['Runs', count(runs), toolTurns > 0 ? `${count(toolTurns)} of them turns of tool calls` : 'in this period'],
    ['Accepted', ...shareOf(data.outcomes.ACCEPTED, data)],
    ['First-attempt passes', ...shareOf(firstAttemptPasses, data)],
    ['Rescued by a retry', ...shareOf(rescues, data)],
    ['Median latency', duration(latencyMs.p50), `p95 ${duration(latencyMs.p95)} · p99 ${duration(latencyMs.p99)}`],
    ['Tokens per run', count(tokensOf(usage) / runs), `${count(tokensOf(usage))} in all`],
  ];
  return (
    <>
      <dl class="tiles">
        {tiles.map(([name, value, note]) => (
          <div key={name} class="card tile">
            <dt>{name}</dt>
            <dd class="value">{value}</dd>
            <dd class="note">{note}</dd>
          </div>
        ))}
      </dl>
      <TimeChart
        title="Outcomes"
        data={data}
        layers={toolTurns > 0 ? [...OUTCOMES, TOOL_TURNS] : OUTCOMES}
        format={count}
      >
        As the judges decided. Reviewers approved {count(reviews.approved)}, edited {count(reviews.edited)} and rejected{' '}
        {count(reviews.rejected)} in this period.
      </TimeChart>
      <div class="pair">
        <Audits audits={data.audits} />
        <Failures data={data} />
      </div>
      <div class="pair">
        <TimeChart title="Latency" data={data} layers={LATENCY} format={duration} overlaid />
        <TimeChart title="Tokens" data={data} layers={TOKENS} format={count} />
      </div>
    </>
  );
}

function Failures({ data: { failures, runs } }: { data: Dashboard }): VNode {
  const most = failures[0]?.runs ?? 1;
  return (
    <section class="card">
      <h2>Criteria that fail most</h2>
      <p class="note">
        {failures.length === 0
          ? 'No check failed a draft in this period.'
          : `Runs in which the check failed a draft, and their share of all ${counted(runs, 'run')}.`}
      </p>
      <ol class="failures">
        {failures.map((failure) => (
          <li key={failure.name}>
            <span class="written">{failure.name}</span>
            <span>
              {count(failure.runs)} <span class="note">{percent(failure.runs / runs)}</span>
            </span>
            <span class="track info">
              <span style={{ width: `${(failure.runs / most) * 100}%` }} />
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
