// A reporter for node:test that writes one line for each test into the folder that TESTS_INTACT_RESULTS names.
import { appendFileSync } from 'node:fs';
import { basename, join } from 'node:path';

export default async function* report(events) {
  const path = join(process.env.TESTS_INTACT_RESULTS, `${process.pid}.lines`);
  appendFileSync(path, '');
  const parents = [];
  for await (const { type, data } of events) {
    if (type === 'test:stderr') yield data.message;
    if (type === 'test:start') parents.splice(data.nesting, parents.length, data.name);
    if ((type !== 'test:pass' && type !== 'test:fail') || data.details?.type === 'suite') continue;
    // Node reports a file in place of its tests if it has none, or if its process fails.
    const isFile = data.nesting === 0 && data.line === 1 && basename(data.name) === basename(data.file ?? '');
    const error = data.details?.error;
    const line = {
      kind: isFile ? 'script' : undefined,
      file: data.file,
      name: isFile ? 'as a script' : [...parents.slice(0, data.nesting), data.name].join(' > '),
      outcome: 'skip' in data || 'todo' in data ? 'skipped' : error ? 'failed' : 'passed',
      message: String(error?.cause?.message ?? error?.message ?? ''),
    };
    appendFileSync(path, `${JSON.stringify(line)}\n`);
  }
}
