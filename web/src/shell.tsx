import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import type { Me } from './api/calls.js';
import { DashboardView } from './dashboard/dashboard.js';
import { Brand } from './parts/brand.js';
import { Empty } from './parts/states.js';
import { QueueView } from './queue/queue.js';
import { Sent } from './queue/sent.js';
import { linkTo, type Route, useRoute, type View } from './route.js';
import { RunView } from './runs/run.js';
import { RunsView } from './runs/runs.js';
import { TryView } from './runs/try.js';

const VIEWS: readonly (readonly [View, string])[] = [
  ['queue', 'Queue'],
  ['runs', 'Runs'],
  ['dashboard', 'Dashboard'],
  ['try', 'Try a question'],
];

interface ShellProps {
  readonly me: Me;
  readonly policies: readonly string[];
  onSignOut(): void;
}

export function Shell({ me, policies, onSignOut }: ShellProps): VNode {
  const route = useRoute();
  const [view, title] = VIEWS.find(([name]) => name === route.view) ?? ['queue', 'Queue'];
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${title} · Veridict`;
  }, [title]);
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.visit]);
  return (
    <>
      <header class="top">
        <div>
          <Brand />
          <nav aria-label="Views">
            {VIEWS.map(([name, label]) => (
              <a key={name} href={linkTo(name)} aria-current={name === view ? 'page' : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <div class="account">
            <span class="note">{me.keys ? me.name : 'No keys: this machine only'}</span>
            {me.keys && (
              <button type="button" onClick={onSignOut}>
                Sign out
              </button>
            )}
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <Page key={route.visit} {...route} view={view} me={me} policies={policies} />
      </main>
      <Sent />
    </>
  );
}

function Page({ view, id, filters, me, policies }: Route & Pick<ShellProps, 'me' | 'policies'>): VNode {
  const [fault] = useErrorBoundary();
  if (fault) {
    return (
      <Empty title="This view could not be shown">
        <p role="alert">{String(fault)}</p>
        <p>If the server has been upgraded, reload the page.</p>
      </Empty>
    );
  }
  if (view === 'dashboard') return <DashboardView policies={policies} filters={filters} />;
  if (view === 'try') return <TryView policies={policies} />;
  if (view === 'runs') return id ? <RunView id={id} /> : <RunsView policies={policies} filters={filters} />;
  return <QueueView policies={policies} reviewer={me.name} filters={filters} first={id} />;
}
