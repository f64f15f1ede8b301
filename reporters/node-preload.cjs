// Loaded into each Node process of a test script, through NODE_OPTIONS. It has the runner write its results into the
// folder that TESTS_INTACT_RESULTS names. A file that is run with no runner counts as one test.
const { appendFileSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const results = process.env.TESTS_INTACT_RESULTS;
const main = process.argv[1] ?? '';
const report = (format) => join(results, `${process.pid}.${format}.json`);

// For each runner: its flags that would clash, and the flags that make it report.
const RUNNERS = [
  [/node_modules[\\/]jest(?:-cli)?[\\/]bin[\\/]/, /^--outputFile/, () => ['--json', `--outputFile=${report('jest')}`]],
  [
    /node_modules[\\/]vitest[\\/]vitest\.mjs$/,
    /^--(?:outputFile|reporter)/,
    () => ['--reporter=default', '--reporter=json', `--outputFile.json=${report('jest')}`],
  ],
  [
    /node_modules[\\/]mocha[\\/]bin[\\/]/,
    /^(?:--reporter|-[RO]$)/,
    () => ['--reporter=json', `--reporter-option=output=${report('mocha')}`],
  ],
];

/** Programs that a test starts are no tests. */
function spareChildren() {
  delete process.env.TESTS_INTACT_RESULTS;
  process.env.NODE_OPTIONS = process.env.TESTS_INTACT_NODE_OPTIONS ?? '';
}

function addFlags(clashes, flags) {
  const given = process.argv.splice(2);
  const isValue = (at) => at > 0 && clashes.test(given[at - 1]) && !given[at - 1].includes('=');
  const kept = given.filter((word, at) => !clashes.test(word) && !isValue(at));
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...flags);
  process.argv.push(...kept);
}

/** With `isReported`, the runner tells of the file, and only an early end is news. */
function watchScript(file, isReported) {
  let endedBy;
  const { exit } = process;
  process.exit = (...status) => {
    const [, caller] = /\(?((?:file:\/\/|[A-Za-z]:)?[\\/].*):\d+:\d+\)?$/.exec(new Error().stack.split('\n')[2]) ?? [];
    endedBy = caller?.startsWith('file:') ? fileURLToPath(caller) : caller;
    return exit.apply(process, status);
  };
  process.on('exit', (status) => {
    if (isReported && endedBy === undefined) return;
    const line = {
      kind: isReported ? 'exit' : 'script',
      file,
      name: 'as a script',
      outcome: status === 0 ? 'passed' : 'failed',
      endedBy,
    };
    appendFileSync(join(results, `${process.pid}.lines`), `${JSON.stringify(line)}\n`);
  });
}

function realFile(path) {
  try {
    return realpathSync(require.resolve(path));
  } catch {
    return undefined;
  }
}

// The parent of `node --test` runs no test itself, and its reporter needs the variable.
if (results && isMainThread && (process.env.NODE_TEST_CONTEXT || !process.execArgv.includes('--test'))) {
  const file = realFile(main);
  const runner = file && RUNNERS.find(([path]) => path.test(file));
  if (process.env.NODE_TEST_CONTEXT) {
    if (file) watchScript(file, true);
    spareChildren();
  } else if (runner) {
    // A runner that dies before its report must not look like a script that names no tests.
    appendFileSync(join(results, `${process.pid}.lines`), '');
    addFlags(runner[1], runner[2]());
    spareChildren();
  } else if (file?.startsWith(process.env.TESTS_INTACT_COPY) && !/[\\/](?:node_modules|\.yarn)[\\/]/.test(file)) {
    watchScript(file, false);
  }
}
