import { html } from '../report/markup.js';
import { page } from '../report/page.js';

const STYLE = `
main { max-width: 1100px; }
#row { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); align-items: start; }
#row h2 { margin: 14px 0 4px; color: var(--muted); font-size: 12.5px; font-weight: 500; }
#row h2:first-child { margin-top: 0; }
#row p { white-space: pre-wrap; overflow-wrap: anywhere; }
#row .card:empty { display: none; }
#sources, #row .earlier { max-height: 70vh; overflow-y: auto; }
#row .earlier { max-height: 16em; color: var(--muted); }
#row .answer { border-left: 3px solid var(--accent); padding-left: 12px; font-size: 15px; }
.filters { position: sticky; top: 0; margin: 0; padding: 8px 0; background: var(--page); }
button:disabled { opacity: 0.5; cursor: default; }
#pass[aria-pressed=true] { background: var(--good-fill); color: var(--good); }
#fail[aria-pressed=true], #problem { background: var(--bad-fill); color: var(--bad); }
`;

/** It puts text into the page through `textContent` alone. */
const SCRIPT = `
const byId = (id) => document.getElementById(id);
// The second click of a double click would label an answer that nobody has read.
const SETTLE_MS = 500;
let [at, labels, busy] = [0, [], true];

async function call(path, init) {
  const reply = await fetch(path, init).catch(() => Promise.reject(new Error('The command has stopped: start it again.')));
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.message);
  return body;
}

function section(parent, title, text, className = '') {
  if (text === undefined) return;
  parent.append(
    Object.assign(document.createElement('h2'), { textContent: title }),
    Object.assign(document.createElement('p'), { textContent: text || '(empty)', dir: 'auto', className }),
  );
}

function refresh() {
  const done = labels.filter(Boolean).length;
  byId('place').textContent = 'Row ' + (at + 1) + ' of ' + labels.length + '. ' +
    (done === labels.length ? 'All are labelled and saved.' : done + ' labelled and saved.');
  for (const id of ['pass', 'fail']) byId(id).setAttribute('aria-pressed', labels[at] === id);
  const able = { pass: true, fail: true, clear: labels[at], back: at > 0, next: at < labels.length - 1 };
  for (const id in able) byId(id).disabled = busy || !able[id];
}

async function show(index) {
  const row = await call('rows/' + index);
  at = index;
  const [said, sources] = [byId('said'), byId('sources')];
  said.replaceChildren();
  sources.replaceChildren();
  section(said, 'Earlier turns', row.messages?.map(({ role, content }) => role + ': ' + content).join('\\n\\n'), 'earlier');
  section(said, 'Question', row.input);
  section(said, 'Answer', row.output, 'answer');
  section(said, 'Expected', row.expected);
  section(said, 'Criteria', row.criteria?.join('\\n'));
  for (const text of row.evidence) section(sources, 'Evidence', text);
  for (const { name, ok, ...rest } of row.toolCalls ?? []) {
    section(sources, 'Call to ' + name + (ok ? '' : ', which failed'), JSON.stringify(rest, null, 2));
  }
  said.querySelector('.earlier')?.scrollTo(0, 1e9);
  scrollTo(0, 0);
}

async function act(work) {
  busy = true;
  refresh();
  try {
    await work();
    byId('problem').hidden = true;
  } catch (error) {
    Object.assign(byId('problem'), { hidden: false, textContent: error.message });
  }
  busy = false;
  refresh();
}

async function save(label) {
  await call('rows/' + at, { method: 'PUT', body: JSON.stringify({ label }) }).catch((error) =>
    Promise.reject(new Error('The label was not saved. ' + error.message)),
  );
  labels[at] = label;
  const next = [labels.indexOf(null, at), labels.indexOf(null)].find((index) => index >= 0);
  if (!label || next === undefined) return;
  await show(next);
  refresh();
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
}

const ACTS = {
  pass: () => save('pass'), fail: () => save('fail'), clear: () => save(null),
  back: () => show(at - 1), next: () => show(at + 1),
};
for (const id in ACTS) byId(id).addEventListener('click', () => act(ACTS[id]));
addEventListener('keydown', ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  const id = { g: 'pass', b: 'fail', arrowleft: 'back', arrowright: 'next' }[key.toLowerCase()];
  if (id && !repeat && !ctrlKey && !metaKey && !altKey) byId(id).click();
});
act(async () => {
  labels = await call('labels');
  await show(Math.max(labels.indexOf(null), 0));
});
`;

/** The page on which a person labels one row at a time. */
export function labellingPage(name: string): string {
  const body = html`<div class="filters"><button id="pass" disabled>Good (G)</button><button id="fail" disabled>Bad (B)</button>
<button id="clear" disabled>No label</button><button id="back" disabled>Previous (←)</button><button id="next" disabled>Next (→)</button>
<span id="place" class="note" role="status"></span></div>
<p id="problem" class="card" role="alert" hidden></p>
<div id="row"><section class="card" id="said"></section><section class="card" id="sources"></section></div>`;
  const note =
    'Would you send this answer? Each label is saved to the file at once. No verdict is shown, so that none sways you.';
  return page({ title: name, note, body, script: SCRIPT, style: STYLE, isServed: true });
}
