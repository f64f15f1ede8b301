import { CSV_COLUMNS, csvLine } from './csv.js';

/** The page's only script. It puts text into the page through `textContent` alone. */
export const SCRIPT = `
const csvLine = ${csvLine.toString()};
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId('data').textContent);
const CSV_COLUMNS = [
  ...${JSON.stringify(CSV_COLUMNS)},
  ...['evidence', 'expected', 'tags'].filter((key) => rows.some((row) => row[key] !== undefined)),
];
const columns = Object.entries({
  id: 'Row', label: 'Label', status: 'Verdict', score: 'Score', tags: 'Tags', input: 'Input', output: 'Output',
  expected: 'Expected', evidence: 'Evidence', reasoning: 'Reasoning',
}).filter(([key]) => rows.some((row) => row[key] !== undefined));
const FILTERS = {
  all: () => true,
  isNew: (row) => row.isNew,
  disagree: (row) => row.label !== undefined && row.label.toUpperCase() !== row.status,
  falseAccept: (row) => row.label === 'fail' && row.status === 'PASS',
  falseReject: (row) => row.label === 'pass' && row.status === 'FAIL',
};
const collator = new Intl.Collator('en', { numeric: true });
let matching = rows;
let order;

function add(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

function showMore() {
  const body = byId('body');
  for (const row of matching.slice(body.children.length, body.children.length + PAGE)) {
    const line = add(body, 'tr');
    for (const [key] of columns) {
      const value = row[key] ?? '';
      const text = typeof value === 'number' ? Number(value.toPrecision(4)) : value;
      add(add(line, 'td', key), 'div', key === 'status' ? 'pill ' + value : '', text).dir = 'auto';
    }
  }
  // The last question of a long conversation stands at its end.
  for (const box of body.querySelectorAll('.input div')) box.scrollTop = box.scrollHeight;
  byId('more').hidden = body.children.length >= matching.length;
}

function compare(a, b) {
  const [first, second] = [a[order.key], b[order.key]];
  if (first === undefined || second === undefined) return (first === undefined) - (second === undefined);
  return order.sign * (typeof first === 'number' ? first - second : collator.compare(first, second));
}

function refresh() {
  const kind = byId('show').value;
  const fits = FILTERS[kind] ?? ((row) => row.status === kind);
  const sought = byId('search').value.trim().toLowerCase();
  matching = rows.filter(
    (row) => fits(row) && CSV_COLUMNS.some((key) => String(row[key] ?? '').toLowerCase().includes(sought)),
  );
  if (order) matching.sort(compare);
  byId('count').textContent = matching.length.toLocaleString('en-US') + ' of ' + rows.length.toLocaleString('en-US');
  byId('body').replaceChildren();
  showMore();
}

for (const [key, title] of columns) {
  const cell = add(byId('head'), 'th', key);
  add(cell, 'button', '', title).addEventListener('click', () => {
    order = { key, sign: order?.key === key ? -order.sign : 1 };
    for (const other of byId('head').children) other.removeAttribute('aria-sort');
    cell.setAttribute('aria-sort', order.sign > 0 ? 'ascending' : 'descending');
    refresh();
  });
}
byId('show').addEventListener('change', refresh);
byId('search').addEventListener('input', refresh);
byId('more').addEventListener('click', showMore);
byId('export').addEventListener('click', () => {
  const lines = matching.map((row) => csvLine(CSV_COLUMNS.map((key) => row[key])));
  const file = new Blob(['\\ufeff' + CSV_COLUMNS.join(',') + '\\r\\n', ...lines], { type: 'text/csv' });
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: 'rows.csv' }).click();
});
refresh();

const slider = byId('slider');
if (slider) {
  const steps = JSON.parse(byId('steps').textContent);
  const show = () => {
    const step = steps[slider.value];
    for (const key in step) byId('at-' + key).textContent = step[key];
    slider.setAttribute('aria-valuetext', step.threshold);
  };
  slider.addEventListener('input', show);
  show();
}
`;
