import type { ComponentChildren, VNode } from 'preact';
import type { Dashboard } from '../api/calls.js';
import type { Tone } from '../wording.js';
import { axisTop } from './scale.js';

type Step = Dashboard['series'][number];

export interface Layer {
  readonly name: string;
  readonly tone: Tone | 'faint';
  of(step: Step): number | null;
}

interface TimeChartProps {
  readonly title: string;
  readonly data: Pick<Dashboard, 'series' | 'step'>;
  readonly layers: readonly Layer[];
  /** Each layer is drawn in front of the one before, not on top of it. */
  readonly overlaid?: boolean;
  readonly format: (value: number) => string;
  readonly children?: ComponentChildren;
}

// The server's days are those of UTC, so naming them in another zone would shift them.
const LABELS = {
  hour: new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' }),
  day: new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' }),
};

export function TimeChart({
  title,
  data: { series, step },
  layers,
  overlaid,
  format,
  children,
}: TimeChartProps): VNode {
  const rows = series.map((one) => ({
    start: one.start,
    label: LABELS[step].format(new Date(one.start)),
    runs: one.runs,
    values: layers.map((layer) => layer.of(one) ?? 0),
  }));
  const heightOf = (values: number[]): number => (overlaid ? Math.max(...values) : values.reduce((a, b) => a + b, 0));
  const top = axisTop(Math.max(...rows.map(({ values }) => heightOf(values))));
  const every = Math.ceil(rows.length / 4);
  return (
    <section class="card">
      <div class="row">
        <h2>
          {title} <span class="note">by {step === 'day' ? 'day (UTC)' : 'hour'}</span>
        </h2>
        <ul class="row note far legend">
          {layers.map(({ name, tone }) => (
            <li key={name} class={tone}>
              {name}
            </li>
          ))}
        </ul>
      </div>
      <div class="chart" role="img" aria-label={`${title} by ${step}. The figures follow as a table.`}>
        <div class="axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div class={overlaid ? 'columns overlaid' : 'columns'}>
          {rows.map(({ start, label, runs, values }, index) => (
            <div
              key={start}
              data-label={index % every === Math.floor(every / 2) || rows.length < 8 ? label : undefined}
              title={[
                label,
                ...(runs ? layers.map(({ name }, at) => `${name}: ${format(values[at] ?? 0)}`) : ['No runs']),
              ].join('\n')}
            >
              {layers.map(({ name, tone }, at) => (
                <span key={name} class={tone} style={{ height: `${((values[at] ?? 0) / top) * 100}%` }} />
              ))}
            </div>
          ))}
        </div>
      </div>
      {children && <p class="note">{children}</p>}
      <details class="fold">
        <summary>As a table</summary>
        <table class="figures">
          <thead>
            <tr>
              <th>From</th>
              {layers.map(({ name }) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows
              .filter(({ runs }) => runs > 0)
              .map(({ start, label, values }) => (
                <tr key={start}>
                  <td>{label}</td>
                  {values.map((value, at) => (
                    <td key={at}>{format(value)}</td>
                  ))}
                </tr>
              ))}
          </tbody>
        </table>
      </details>
    </section>
  );
}
