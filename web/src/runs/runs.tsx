import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { listRuns, type RunSummary } from '../api/calls.js';
import { usePages } from '../api/use-pages.js';
import { count, duration, NONE, tokensOf } from '../format.js';
import { Heading, PolicyFilter, Select } from '../parts/controls.js';
import { Pill, Time } from '../parts/labels.js';
import { Awaiting, Empty } from '../parts/states.js';
import { linkTo } from '../route.js';
import { STATUSES } from '../wording.js';

const FILTERS = [
  ['', 'All outcomes'] as const,
  ...(['ACCEPTED', 'HUMAN_REVIEW', 'REJECTED', 'FAILED', 'RUNNING', 'QUEUED'] as const).map(
    (status) => [status, STATUSES[status][0]] as const,
  ),
];

// Kept between visits, so that coming back from a run finds the list as it was.
let lastFilter = { policy: '', status: '' };

export function RunsView({ policies }: { policies: readonly string[] }): VNode {
  const [filter, setFilter] = useState(lastFilter);
  const loaded = usePages(JSON.stringify(filter), (cursor) => listRuns({ ...filter, cursor }));
  function narrow(part: Partial<typeof filter>): void {
    lastFilter = { ...filter, ...part };
    setFilter(lastFilter);
  }
  return (
    <>
      <Heading title="Runs">
        <PolicyFilter names={policies} value={filter.policy} onChange={(policy) => narrow({ policy })} />
        <Select<string>
          label="Outcome"
          value={filter.status}
          options={FILTERS}
          onChange={(status) => narrow({ status })}
        />
      </Heading>
      <Awaiting what="the runs" loaded={loaded}>
        {({ items, next }) =>
          items.length === 0 ? (
            <NoRuns title={filter.policy || filter.status ? 'No run matches this filter' : 'No runs yet'} />
          ) : (
            <div class="card runs">
              <RunTable runs={items} />
              {next && (
                <button type="button" onClick={loaded.more}>
                  Show older runs
                </button>
              )}
            </div>
          )
        }
      </Awaiting>
    </>
  );
}

export function NoRuns({ title }: { title: string }): VNode {
  return (
    <Empty title={title}>
      <p>
        Every request to <code>POST /v1/runs</code>, <code>/support/evaluate</code> or <code>/v1/chat/completions</code>{' '}
        is stored as a run, with its drafts and verdicts.
      </p>
      <a href={linkTo('try')}>Try a question</a>
    </Empty>
  );
}

function RunTable({ runs }: { runs: readonly RunSummary[] }): VNode {
  return (
    <table>
      <thead>
        <tr>
          <th>Outcome</th>
          <th class="wide">Question</th>
          <th class="extra">Policy</th>
          <th class="extra figure">Attempts</th>
          <th class="extra figure">Latency</th>
          <th class="extra figure">Tokens</th>
          <th class="figure">When</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <Pill status={run.status} />
              {run.acceptedBy === 'reviewer' && <span class="note extra"> by a person</span>}
              {run.kind === 'shadow' && <span class="note"> shadow</span>}
            </td>
            <td class="wide">
              <a class="excerpt" dir="auto" href={linkTo('runs', run.id)}>
                {run.preview || run.id}
              </a>
            </td>
            <td class="extra">{run.policy}</td>
            <td class="extra figure">{run.attempts ?? NONE}</td>
            <td class="extra figure">{duration(run.durationMs)}</td>
            <td class="extra figure">{run.usage ? count(tokensOf(run.usage)) : NONE}</td>
            <td class="figure note">
              <Time at={run.createdAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
