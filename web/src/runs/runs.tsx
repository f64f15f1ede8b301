import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { listRuns, type RunSummary } from '../api/calls.js';
import { usePages } from '../api/use-pages.js';
import { count, duration, NONE, tokensOf } from '../format.js';
import { Heading, PolicyFilter, Select } from '../parts/controls.js';
import { Pill, Time } from '../parts/labels.js';
import { Awaiting, Empty } from '../parts/states.js';
import { type Filters, linkTo, useAddress, useKeptScroll } from '../route.js';
import { STATUSES } from '../wording.js';
import { queryOf, Search } from './search.js';

const FILTERS = [
  ['', 'All outcomes'] as const,
  ...(['ACCEPTED', 'HUMAN_REVIEW', 'REJECTED', 'FAILED', 'TOOL_CALLS', 'RUNNING', 'QUEUED'] as const).map(
    (status) => [status, STATUSES[status][0]] as const,
  ),
];

export function RunsView({ policies, filters: first }: { policies: readonly string[]; filters: Filters }): VNode {
  const [filters, setFilters] = useState(first);
  const loaded = usePages(linkTo('runs', undefined, filters), (cursor) => listRuns({ ...queryOf(filters), cursor }));
  const narrow = (part: Filters): void => setFilters((before) => ({ ...before, ...part }));
  useAddress('runs', undefined, filters);
  useKeptScroll(loaded.value !== undefined);
  return (
    <>
      <Heading title="Runs">
        <PolicyFilter names={policies} value={filters.policy ?? ''} onChange={(policy) => narrow({ policy })} />
        <Select<string>
          label="Outcome"
          value={filters.status ?? ''}
          options={FILTERS}
          onChange={(status) => narrow({ status })}
        />
      </Heading>
      <Search filters={filters} onChange={narrow} />
      <Awaiting what="the runs" loaded={loaded}>
        {({ items, next }) =>
          items.length === 0 ? (
            Object.values(filters).some(Boolean) ? (
              <Empty title="No run matches">
                <p>Every word must stand whole in the question or the answer. Masked text cannot be found.</p>
                <a href={linkTo('runs')}>Clear the filters</a>
              </Empty>
            ) : (
              <NoRuns title="No runs yet" />
            )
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
              {run.acceptedBy === 'reviewer' && <span class="note aside"> by a person</span>}
              {run.kind === 'shadow' && <span class="note aside"> in shadow only</span>}
              {run.kind === 'action' && <span class="note aside"> tool call</span>}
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
