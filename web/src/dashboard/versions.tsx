import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { listVersions, type Version } from '../api/calls.js';
import { REFRESH_MS, useLoad } from '../api/use-load.js';
import { count, dateTime, dayOf, duration, NONE, percent, shareOf, tokensOf } from '../format.js';
import { Select } from '../parts/controls.js';
import { Awaiting } from '../parts/states.js';
import { linkTo } from '../route.js';
import { Changes } from '../runs/changes.js';

const MOST_FAILURES = 5;

function ofRuns(part: number, runs: Pick<Version, 'runs' | 'toolTurns'>): ComponentChildren {
  const [share, base] = shareOf(part, runs);
  return (
    <>
      {share} <span class="note">{base}</span>
    </>
  );
}

function audited({ audit: { errorRate } }: Version): ComponentChildren {
  if (errorRate.rate === null) return <span class="note">no labelled draw</span>;
  return (
    <>
      {percent(errorRate.rate)}{' '}
      <span class="note">
        {count(errorRate.count)} of {count(errorRate.of)} labelled, 95% interval {percent(errorRate.low)} to{' '}
        {percent(errorRate.high)}
      </span>
    </>
  );
}

type Row = readonly [string, (version: Version) => ComponentChildren];

const ROWS: readonly Row[] = [
  ['Generator', ({ generator }) => generator],
  ["Judges' fingerprint", ({ fingerprint }) => <code>{fingerprint?.slice(0, 12) ?? NONE}</code>],
  ['First run', ({ firstRunAt }) => dateTime(firstRunAt)],
  ['Last run', ({ lastRunAt }) => dateTime(lastRunAt)],
  ['Runs', ({ policy, version, runs }) => <a href={linkTo('runs', undefined, { policy, version })}>{count(runs)}</a>],
  ['Accepted', (version) => ofRuns(version.outcomes.ACCEPTED, version)],
  ['First-attempt passes', (version) => ofRuns(version.firstAttemptPasses, version)],
  ['Held', (version) => ofRuns(version.outcomes.HUMAN_REVIEW, version)],
  ['Rejected', (version) => ofRuns(version.outcomes.REJECTED, version)],
  ['Failed', (version) => ofRuns(version.outcomes.FAILED, version)],
  ['Audited error rate', audited],
  ['Median latency', ({ latencyMs }) => duration(latencyMs.p50)],
  ['Tokens per run', ({ usage, runs }) => (runs === 0 ? NONE : count(tokensOf(usage) / runs))],
];

const TOOL_TURNS: Row = ['Turns of tool calls', ({ toolTurns }) => count(toolTurns)];

/** Two versions of one policy side by side: at first the newest, and the one before it. */
export function Versions({ policy }: { policy: string }): VNode {
  const loaded = useLoad(policy, () => listVersions(policy), REFRESH_MS);
  return (
    <Awaiting what="the versions" loaded={loaded}>
      {(all) => {
        const names = [...new Set(all.map((version) => version.policy))];
        const changed = names.map((name) => all.filter((version) => version.policy === name)).filter((own) => own[1]);
        if (changed.length > 0) return changed.map((own) => <Comparison key={own[0]?.policy} versions={own} />);
        return (
          <section class="card">
            <h2>Versions side by side</h2>
            <p class="note">
              Once a policy has run with other judges, instructions or another generator, its versions are compared
              here.
            </p>
          </section>
        );
      }}
    </Awaiting>
  );
}

function Comparison({ versions }: { versions: readonly Version[] }): VNode | null {
  const [chosen, choose] = useState([versions[1]?.version, versions[0]?.version]);
  const pair = chosen.flatMap((id) => versions.find(({ version }) => version === id) ?? []);
  const [before, after] = pair;
  if (!before || !after) return null;
  const options = versions.map(
    ({ version, current, firstRunAt }) => [version, `${current ? 'Current' : dayOf(firstRunAt)} · ${version}`] as const,
  );
  const failing = new Set(pair.flatMap(({ failures }) => failures.slice(0, MOST_FAILURES).map(({ name }) => name)));
  const failures = [...failing].map(
    (name): Row => [
      `A draft failed ${name}`,
      (one) => ofRuns(one.failures.find((each) => each.name === name)?.runs ?? 0, { ...one, toolTurns: 0 }),
    ],
  );
  const title = `Versions of ${after.policy}, side by side`;
  return (
    <section class="card versions" aria-label={title}>
      <h2>{title}</h2>
      <p class="note">Each over its whole life. They met different requests, so a small difference may be chance.</p>
      <table>
        <thead>
          <tr>
            <th>Version</th>
            {pair.map(({ version }, side) => (
              <th key={side}>
                <Select
                  label={side === 0 ? 'First version' : 'Second version'}
                  value={version}
                  options={options}
                  onChange={(id) => choose(chosen.with(side, id))}
                />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...ROWS, ...(before.toolTurns + after.toolTurns > 0 ? [TOOL_TURNS] : []), ...failures].map(([name, of]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{of(before)}</td>
              <td>{of(after)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {before.instructions !== after.instructions && (
        <div class="field">
          <h3>How the instructions differ</h3>
          <Changes before={before.instructions ?? ''} after={after.instructions ?? ''} />
        </div>
      )}
    </section>
  );
}
