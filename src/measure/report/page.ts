import { createHash } from 'node:crypto';
import { html, Markup } from './markup.js';
import { STYLE } from './style.js';

export interface Page {
  readonly title: string;
  /** The line under the title. */
  readonly note: string;
  readonly body: Markup;
  readonly script?: string;
  /** Rules beside the report's own. */
  readonly style?: string;
  /** Whether the script may call the server that the page came from. */
  readonly isServed?: boolean;
}

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** One HTML page that needs no other file, and runs no script but its own. */
export function page({ title, note, body, script = '', style = '', isServed }: Page): string {
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(STYLE + style)}; base-uri 'none'; form-action 'none'${isServed ? "; connect-src 'self'" : ''}`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Veridict</title><style>${new Markup(STYLE + style)}</style></head>
<body><main><header><p class="brand">Veridict</p><h1>${title}</h1>
<p class="note">${note}</p></header>
${body}
</main><script>${new Markup(script)}</script></body></html>
`.source;
}

/** Data for the page's script. No "<" is left, so no text can end the element or open a comment in it. */
export function pageData(id: string, data: unknown): Markup {
  const json = new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'));
  return html`<script id="${id}" type="application/json">${json}</script>`;
}

export function plainTable(titles: readonly string[], lines: readonly (readonly (string | Markup)[])[]): Markup {
  return html`<div class="scroll"><table><thead><tr>${titles.map((title) => html`<th>${title}</th>`)}</tr></thead>
<tbody>${lines.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`;
}

export function pill(status: string): Markup {
  return html`<span class="pill ${status}">${status}</span>`;
}
