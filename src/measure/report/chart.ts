import { percentage } from './figures.js';
import { html, type Markup } from './markup.js';

type Point = readonly [x: number, y: number];

/** A line through shares from 0 to 1, with one marked point. */
export interface Chart {
  readonly id: string;
  readonly title: string;
  readonly caption: string;
  readonly axes: readonly [x: string, y: string];
  readonly points: readonly Point[];
  readonly mark: { readonly at: Point; readonly label: string };
  /** A level on the vertical axis that must not be passed. */
  readonly limit?: number;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [54, 342, 12, 242];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const x = (share: number): number => Number((LEFT + share * (RIGHT - LEFT)).toFixed(1));
const y = (share: number): number => Number((BOTTOM - share * (BOTTOM - TOP)).toFixed(1));

export function chart({ id, title, caption, axes, points, mark, limit }: Chart): Markup {
  const [across, up] = mark.at;
  const described = `${mark.label}: ${axes[0]} ${percentage(across)}, ${axes[1]} ${percentage(up)}`;
  // The label goes to the diagonal's side of a rising line, where the line is not.
  const onLeft = across > 0.7 || (up < across && across > 0.35);
  const labelY = y(up) + ((onLeft && up < 0.9) || up < 0.12 ? -11 : 22);
  const limitIsLow = limit !== undefined && limit < 0.9;
  return html`<section class="card" id="${id}"><h2>${title}</h2>
<svg viewBox="0 0 360 286" role="img" aria-label="${title}. ${described}">
${TICKS.map(
  (tick) => html`<path class="grid" d="M${LEFT} ${y(tick)}H${RIGHT}M${x(tick)} ${TOP}V${BOTTOM}"/>
<text x="${LEFT - 7}" y="${y(tick) + 4}" text-anchor="end">${percentage(tick)}</text>
<text x="${x(tick)}" y="${BOTTOM + 17}" text-anchor="middle">${percentage(tick)}</text>`,
)}
<text x="${x(0.5)}" y="281" text-anchor="middle">${axes[0]}</text>
<text transform="translate(11 ${y(0.5)}) rotate(-90)" text-anchor="middle">${axes[1]}</text>
<path class="chance" d="M${LEFT} ${BOTTOM}L${RIGHT} ${TOP}"/>
${
  limit !== undefined &&
  html`<path class="limit" d="M${LEFT} ${y(limit)}H${RIGHT}"/>
<text x="${RIGHT - 4}" y="${y(limit) + (limitIsLow ? -5 : 14)}" text-anchor="end">limit ${percentage(limit)}</text>`
}
<polyline class="line" points="${points.map(([a, b]) => `${x(a)},${y(b)}`).join(' ')}"/>
<circle class="mark" cx="${x(across)}" cy="${y(up)}" r="5.5"><title>${described}</title></circle>
<text class="marked" x="${x(across) + (onLeft ? -9 : 8)}" y="${labelY}" text-anchor="${onLeft ? 'end' : 'start'}">${mark.label}</text>
</svg><p class="note">${caption}</p></section>`;
}
