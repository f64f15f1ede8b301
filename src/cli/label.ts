import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, statSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import PQueue from 'p-queue';
import { evidenceTexts } from '../core/context.js';
import { ConfigError, messageOf } from '../core/errors.js';
import { contextOf } from '../measure/finding.js';
import { type LabelFile, openLabelFile } from '../measure/labelling/label-file.js';
import { labellingPage } from '../measure/labelling/page.js';
import type { Label, Row } from '../measure/row.js';
import { type DataFlags, dataSetOf, dataSetOptionsOf } from './data-flags.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { requireWritable, writeOutput } from './output-file.js';
import { say } from './terminal.js';

export interface LabelFlags extends DataFlags {
  readonly out?: string;
  readonly port: string;
}

export async function label(data: string, flags: LabelFlags): Promise<ExitStatus> {
  if (!/^\d{1,5}$/.test(flags.port) || Number(flags.port) > 65_535) {
    throw new ConfigError(`--port must be a number from 0 to 65535, not "${flags.port}".`);
  }
  const signal = interruptSignal();
  const { path, file } = await fileToLabel(data, flags, signal);
  requireWritable({ 'The file': path }, []);
  const labels = file.rows.map((row) => row.label);
  const queue = new PQueue({ concurrency: 1 });
  let known = statSync(path);

  async function save(at: number, given: Label | undefined): Promise<void> {
    const now = statSync(path);
    if (now.mtimeMs !== known.mtimeMs || now.size !== known.size) {
      throw new ConfigError(`Another program has changed ${path}: start the command again.`);
    }
    await writeOutput(path, [file.textWith(labels.with(at, given))]);
    chmodSync(path, now.mode);
    [known, labels[at]] = [statSync(path), given];
  }

  // Other pages and other users of this machine can reach the port, but do not know this part of the address.
  const secret = `/${randomUUID()}`;
  const app = routes(basename(path), file.rows, labels, (at, given) => queue.add(() => save(at, given)));
  const server = createAdaptorServer({ fetch: new Hono({ strict: false }).route(secret, app).fetch }) as Server;
  await once(server.listen(Number(flags.port), '127.0.0.1'), 'listening').catch((thrown) => {
    throw new ConfigError(`The port ${flags.port} cannot be used (${messageOf(thrown)}): leave out --port.`);
  });
  const unanswered = file.rows.filter((row) => !hasAnswer(row)).length;
  if (unanswered > 0) say(`${unanswered} rows have no output, and are left out.`);
  say(`Open this address to label the rows. Each label is saved to ${path} at once. Ctrl-C stops.`);
  process.stdout.write(`http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}/\n`);
  if (!signal.aborted) await once(signal, 'abort');
  server.close().closeAllConnections();
  await queue.onIdle();
  say(`${labels.filter(Boolean).length} of ${labels.length} rows in ${path} have a label.`);
  return EXIT.passed;
}

/** The data set itself or, where that is not to be changed, a copy of its rows as JSON Lines. */
async function fileToLabel(
  data: string,
  flags: LabelFlags,
  signal: AbortSignal,
): Promise<{ path: string; file: LabelFile }> {
  const dataSet = await dataSetOf(data, flags, signal);
  const rows: Row[] = [];
  for await (const row of dataSet) if (row.error === undefined) rows.push(row);
  if (!rows.some(hasAnswer)) {
    throw new ConfigError(
      `${dataSet.name} has no answers to label: write some with eval --csv, name their column with --column output=NAME, or pass --last-reply.`,
    );
  }
  const own = flags.out === undefined && (await openLabelFile(data, dataSetOptionsOf(flags)));
  if (own) return { path: data, file: own };
  if (flags.out === undefined && data === '-')
    throw new ConfigError('Standard input cannot be saved: name a file with --out.');
  const path = flags.out ?? `${data.replace(/\.\w+$/, '')}.labelled.jsonl`;
  if (!/\.jsonl$/i.test(path)) throw new ConfigError('--out writes JSON Lines: give it a name that ends in .jsonl.');
  requireWritable({ '--out': path }, [data]);
  if (!existsSync(path))
    await writeOutput(
      path,
      rows.map((row) => `${JSON.stringify(row)}\n`),
    );
  const file = await openLabelFile(path, {});
  const isCopy = ({ id, output }: Row, at: number): boolean => id === rows[at]?.id && output === rows[at].output;
  if (file?.rows.length === rows.length && file.rows.every(isCopy)) return { path, file };
  throw new ConfigError(`${path} holds other rows than ${dataSet.name}: name a new file with --out.`);
}

function routes(
  name: string,
  rows: readonly Row[],
  labels: readonly (Label | undefined)[],
  save: (at: number, given?: Label) => Promise<void>,
): Hono {
  const answered = rows.flatMap((row, at) => (hasAnswer(row) ? at : []));
  return new Hono()
    .onError((error, context) => context.json({ message: messageOf(error) }, error instanceof ConfigError ? 409 : 400))
    .get('/', (context) => context.html(labellingPage(name)))
    .get('/labels', (context) => context.json(answered.map((at) => labels[at] ?? null)))
    .all('/rows/:index{\\d+}', bodyLimit({ maxSize: 1000 }), async (context) => {
      const at = answered[Number(context.req.param('index'))];
      if (at === undefined) return context.json({ message: 'There is no such row.' }, 404);
      if (context.req.method !== 'PUT') return context.json(shownOf(rows[at] as Row));
      const { label: given } = await context.req.json();
      if (given !== 'pass' && given !== 'fail' && given !== null)
        throw new Error('"label" must be pass, fail or null.');
      await save(at, given ?? undefined);
      return context.json({ label: given });
    });
}

function hasAnswer({ output, error }: Row): boolean {
  return output !== undefined && error === undefined;
}

/** An id, a tag or a score could give a verdict away. */
function shownOf(row: Row): object {
  const { input, output, messages, expected, toolCalls, evidence, criteria } = contextOf(row);
  const texts = criteria?.map((criterion) => (typeof criterion === 'string' ? criterion : criterion.text));
  return { input, output, messages, expected, toolCalls, evidence: evidenceTexts(evidence), criteria: texts };
}
