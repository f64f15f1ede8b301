export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1a1f29; --muted: #5b6473; --rule: #e2e5eb; --accent: #2563c9; --mark: #c2570c;
  --good: #14693c; --good-fill: #e3f4ea; --bad: #ab2424; --bad-fill: #fce9e7; --unsure: #7d5400; --unsure-fill: #fcf1d4;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101319; --card: #191d26; --ink: #e7eaf0; --muted: #9ba4b4; --rule: #2b313d; --accent: #6ea6fa; --mark: #f7a35c;
    --good: #7bd9a3; --good-fill: #15301f; --bad: #f79b93; --bad-fill: #3b1c1b; --unsure: #ecc764; --unsure-fill: #352b10;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.45 Inter, system-ui, sans-serif; }
main { max-width: 1240px; margin: auto; padding: 28px 24px 40px; display: grid; gap: 14px; grid-template-columns: minmax(0, 1fr); }
h1 { margin: 2px 0; font-size: 24px; letter-spacing: -0.02em; }
h1, header p, .certificate { overflow-wrap: anywhere; }
h2 { margin: 0 0 10px; font-size: 15px; font-weight: 600; }
p { margin: 0; }
.brand { color: var(--accent); font-weight: 600; }
.note { color: var(--muted); font-size: 12.5px; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; padding: 16px 18px; min-width: 0; }
.card > .note { margin: 8px 0 0; }
.certificate { border-left: 4px solid var(--good); }
.certificate.refused { border-left-color: var(--bad); }
.certificate h2 { margin-bottom: 4px; }
.tiles, .panels { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 210px), 1fr)); }
.panels { grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); }
.panels:empty { display: none; }
.tile h2 { margin: 0; color: var(--muted); font-size: 13px; font-weight: 500; }
.tile .value { font-size: 30px; font-weight: 600; letter-spacing: -0.02em; }
.tile .note { margin: 0; }
svg { display: block; width: 100%; max-width: 440px; margin: auto; }
svg text { fill: var(--muted); font-size: 11px; }
.grid { stroke: var(--rule); fill: none; }
.chance { stroke: var(--muted); stroke-dasharray: 2 4; }
.limit { stroke: var(--bad); stroke-dasharray: 6 3; }
.line { stroke: var(--accent); stroke-width: 2.2; stroke-linejoin: round; fill: none; }
.mark { fill: var(--mark); stroke: var(--card); stroke-width: 2; }
svg .marked { fill: var(--ink); font-weight: 600; stroke: var(--card); stroke-width: 4; paint-order: stroke; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { color: var(--muted); font-size: 12px; font-weight: 500; text-align: left; }
#matrix { display: flex; flex-direction: column; }
#matrix table { flex: 1; table-layout: fixed; border-collapse: separate; border-spacing: 4px; }
#matrix thead th { height: 24px; text-align: center; font-size: 11px; }
#matrix tbody td { height: 72px; border-radius: 8px; text-align: center; font-size: 12px; }
#matrix b { display: block; font-size: 19px; font-weight: 600; }
.right, .PASS { background: var(--good-fill); color: var(--good); }
.wrong, .FAIL { background: var(--bad-fill); color: var(--bad); }
.undecided, .ABSTAIN { background: var(--unsure-fill); color: var(--unsure); }
.none, .ERROR { background: var(--page); color: var(--muted); }
.pill { display: inline-block; padding: 1px 8px; border-radius: 10px; font-size: 11.5px; font-weight: 600; }
.filters { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin: 10px 0 6px; }
select, input, button { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--rule); border-radius: 7px; padding: 6px 11px; }
button { cursor: pointer; }
button:hover { border-color: var(--accent); }
input { flex: 0 1 280px; min-width: 0; }
#export { margin-left: auto; }
#more { margin-top: 12px; }
th button { border: 0; padding: 0; }
[aria-sort=ascending] button::after { content: " ↑"; }
[aria-sort=descending] button::after { content: " ↓"; }
.scroll { overflow-x: auto; }
.scroll th, .scroll td { padding: 8px 14px 8px 0; border-bottom: 1px solid var(--rule); vertical-align: top; font-size: 13px; }
.scroll tr:last-child td { border-bottom: 0; }
td.id div { max-width: 190px; width: max-content; overflow-wrap: anywhere; }
td:is(.input, .output, .expected, .evidence, .reasoning) div { min-width: 150px; max-height: 7.3em; overflow-y: auto; white-space: pre-wrap; overflow-wrap: anywhere; }
#slider { width: 100%; padding: 0; margin: 4px 0 10px; accent-color: var(--accent); }
#thresholds .tiles { margin-bottom: 10px; }
#thresholds output { font-size: 16px; font-weight: 600; }
#gates p + p { margin-top: 4px; }
td.reasoning, td.evidence { color: var(--muted); }
`;
