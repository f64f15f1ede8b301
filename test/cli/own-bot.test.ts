import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { evaluateDataSet, readDataSet } from '../../src/measure/index.js';
import { loadPolicy } from '../../src/policy/index.js';
import { running } from '../server/running.js';
import { runCli } from '../support/cli.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const EXPECTED = [{ type: 'matches-expected', mode: 'contains' }];
const CASES = 'question,expected,tags\nReturns?,14 days,returns\nPostage?,$6,"prices, post"\nOpen?,daily,\n';
const answering = (answers: object) =>
  `export default ({ input }) => (console.log('noise'), { output: ${JSON.stringify(answers)}[input], evidence: ['- Found.'] });`;

async function endpoint(reply: (response: ServerResponse) => unknown) {
  const requests: { body: unknown; key?: string }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ body: JSON.parse(await text(request)), key: request.headers.authorization });
    reply(response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/chat` };
}

const json = (body: unknown) => (response: ServerResponse) =>
  response.setHeader('content-type', 'application/json').end(JSON.stringify(body));

async function assistantOf(policy: object, files: Record<string, string> = {}) {
  const folder = scratchFolder({ 'p.json': JSON.stringify({ mandatory: EXPECTED, ...policy }), ...files });
  return (await loadPolicy(join(folder, 'p.json'))).assistant();
}

test('one newly broken case fails the gate, and every file shows its answer', async () => {
  const cwd = scratchFolder({
    'veridict.json': JSON.stringify({ generator: { module: './bot.mjs' }, mandatory: EXPECTED }),
    'bot.mjs': answering({ 'Returns?': 'In 14 days.', 'Postage?': 'It is $6.', 'Open?': 'Never.' }),
    'cases.csv': CASES,
  });
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const first = await runCli(['eval', 'cases.csv', '--out', 'a.json', '--json'], { cwd });
  expect(JSON.parse(first.stdout)).toMatchObject({ counts: { PASS: 2, FAIL: 1 }, generator: './bot.mjs' });
  const gate = ['eval', 'cases.csv', '--baseline', 'a.json', '--fail-on-new-failure'];
  expect((await runCli(gate, { cwd })).status).toBe(0);

  writeFiles(cwd, { 'bot.mjs': answering({ 'Returns?': 'In 14 days.', 'Postage?': '=$60 <b>', 'Open?': 'Daily.' }) });
  const { status, stdout } = await runCli([...gate, '--junit', 'j.xml', '--csv', 'r.csv', '--report', 'r.html'], {
    cwd,
  });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^prices +0 +1 .*Expected: \$6\n {2}Answer: +=\$60.*1 row newly fails: #2/ms);
  expect(read('j.xml')).toMatch(/tests="4" failures="2".*name="#2 Postage\?".*Answer: =\$60 &#60;b/s);
  expect(read('r.html')).toMatch(/Generator: .\/bot.mjs.*A gate failed.*Against the baseline a.json.*By tag.*Found/s);
  const again = [];
  for await (const row of await readDataSet(join(cwd, 'r.csv'))) again.push(row);
  expect(again[1]).toMatchObject({
    output: '=$60 <b>',
    evidence: ['- Found.'],
    expected: '$6',
    tags: ['prices', 'post'],
  });
});

test('an endpoint gets its own body and headers, once, and never the expected answer', async () => {
  const calls = [{ function: { name: 'price', arguments: '{"to":"UK"}' }, result: '$6' }];
  const { url, requests } = await endpoint(json({ data: [{ text: 'It is $6.' }], tool_calls: calls }));
  vi.stubEnv('BOT_KEY', 'k');
  onTestFinished(() => void vi.unstubAllEnvs());
  const body = { q: 'Say: {{input}}', user: '{{metadata.user}}' };
  const generator = { url, headers: { Authorization: `Bearer $\{BOT_KEY}` }, body, output: 'data[0].text' };
  const mandatory = [{ type: 'tools-match-expected' }, { type: 'max-length', max: 1 }];
  const request = { input: '"{{attempt}}"', metadata: { user: 7 }, expectedToolCalls: [{ name: 'price' }] };
  const { history } = await (await assistantOf({ generator, mandatory })).run(request);
  expect(history).toMatchObject([{ draft: 'It is $6.', judgments: [{ status: 'PASS' }, { status: 'FAIL' }] }]);
  expect(requests).toEqual([{ key: 'Bearer k', body: { q: 'Say: "{{attempt}}"', user: 7 } }]);
});

test.each<[string, (response: ServerResponse) => unknown, RegExp]>([
  ['fails', (response) => response.writeHead(500).end('ok'), /HTTP 500/],
  ['redirects', (response) => response.writeHead(307, { location: '/other' }).end(), /final address/],
  ['hangs', () => {}, /time|within/i],
  ['hangs up', (response) => response.destroy(), /no whole reply/],
  ['sends another shape', json({ answer: 'ok' }), /no text at "output", and its keys are "answer"/],
  ['sends untyped JSON', (response) => response.end('{"error":"ok"}'), /no text at "output"/],
  ['sends a page', (response) => response.setHeader('content-type', 'text/html').end('ok'), /not JSON/],
  ['sends nothing', (response) => response.end(), /no text/],
  ['sends bad calls', json({ output: 'ok', toolCalls: 'none' }), /toolCalls must be a list/],
])('an endpoint that %s gives an error row that names the cause', async (name, reply, cause) => {
  const generator = { url: (await endpoint(reply)).url };
  const assistant = await assistantOf({ generator, timeout: name === 'hangs' ? '100ms' : '1m' });
  const { results } = await evaluateDataSet([{ input: 'Hi', expected: 'ok' }], { assistant });
  expect(results).toMatchObject([{ status: 'ERROR', reasoning: expect.stringMatching(cause) }]);
});

test('a module that throws, hangs or returns no text gives error rows, and one that exits gives no verdict', async () => {
  const cwd = scratchFolder({
    'veridict.json': JSON.stringify({ generator: { module: './bot.mjs' }, mandatory: EXPECTED, timeout: '1s' }),
    'bot.mjs': `export default ({ input }) => input === 'Returns?' ? JSON.parse('{') : input === 'Open?' ? { answer: 'daily' } : new Promise(() => {});`,
    'exits.json': JSON.stringify({ mandatory: [{ type: 'module', path: './exits.mjs' }] }),
    'exits.mjs': "export default { name: 'exits', fingerprint: 'f', evaluate: () => process.exit(0) };",
    'cases.csv': CASES,
    'labelled.csv': 'output,label\na,pass\nb,fail',
  });
  const exits = ['labelled.csv', '--policy', 'exits.json'];
  const [broken, ...ended] = await Promise.all([
    runCli(['eval', 'cases.csv', '--json'], { cwd }),
    runCli(['eval', ...exits], { cwd }),
    runCli(['calibrate', ...exits, '--max-false-accept', '5%'], { cwd }),
  ]);
  expect(JSON.parse(broken.stdout)).toMatchObject({ counts: { ERROR: 3 }, errors: { length: 3 } });
  expect([broken, ...ended].map(({ status }) => status)).toEqual([3, 3, 3]);
});

test.each([
  ['for (;;);', /The generator gave no answer/],
  ['return new Promise(() => {});', /The generator gave no answer/],
  ["throw new Error('No database.');", /No database/],
  ["return { answer: 'ok' };", /returned an object with the keys "answer"/],
  ['return { output: 7 };', /returned a number as its output/],
])('a module that does `%s` gives an error row that names the cause', async (code, cause) => {
  const policy = { generator: { module: './bot.mjs' }, timeout: /gave no/.test(cause.source) ? '300ms' : '1m' };
  const assistant = await assistantOf(policy, { 'bot.mjs': `export default async () => { ${code} };` });
  const { results } = await evaluateDataSet([{ input: 'Hi', expected: 'ok' }], { assistant });
  expect(results).toMatchObject([{ status: 'ERROR', reasoning: expect.stringMatching(cause) }]);
});

test('a module may report calls with no `ok`, and one text as its evidence', async () => {
  const bot = "export default () => ({ output: 'It is $6.', evidence: '$6', toolCalls: [{ name: 'price' }] });";
  const mandatory = [{ type: 'tools-match-expected' }, { type: 'facts-match' }];
  const assistant = await assistantOf({ generator: { module: './bot.mjs' }, mandatory }, { 'bot.mjs': bot });
  expect((await assistant.run({ input: 'Hi', expectedToolCalls: [{ name: 'price' }] })).status).toBe('ACCEPTED');
});

test('a policy with a bot and no judge is refused before a model is fetched, and ask takes an expected answer', async () => {
  const generator = { module: './bot.mjs' };
  const cwd = scratchFolder({
    'veridict.json': JSON.stringify({ generator, mandatory: EXPECTED }),
    'bare.json': JSON.stringify({ generator }),
    'bot.mjs': answering({ 'Postage?': 'It is $6.' }),
    'cases.csv': CASES,
  });
  const [bare, asked, unasked] = await Promise.all([
    runCli(['eval', 'cases.csv', '--policy', 'bare.json'], { cwd }),
    runCli(['ask', 'Postage?', '--expected', '$6'], { cwd }),
    runCli(['ask', 'Postage?'], { cwd }),
  ]);
  expect(bare).toMatchObject({ status: 2, stderr: expect.stringContaining('type: matches-expected') });
  expect(asked).toMatchObject({ status: 0, stdout: 'It is $6.\n' });
  expect(unasked).toMatchObject({ status: 3, stderr: expect.stringContaining('with --expected') });
});

test('a gate fails when no judge takes the criteria of the rows', async () => {
  const cwd = scratchFolder({
    'veridict.yaml': 'mandatory: [{ type: non-empty }]',
    'a.csv': 'output,criterion,expected\na,Is kind.,b',
  });
  const { status, stdout, stderr } = await runCli(['eval', 'a.csv', '--min-pass-rate', '1'], { cwd });
  expect([status, stdout, stderr]).toEqual([
    1,
    expect.stringContaining('FAIL criterion'),
    expect.stringContaining('matches-expected'),
  ]);
});

test.each([
  [{ modul: './a.mjs' }, /did you mean "module"/],
  [{ module: './a.mjs', url: 'http://localhost' }, /keep one/],
  [{ url: 'file:///a' }, /must start with http/],
  [{ url: 'http://localhost', body: { q: '{{expected}}' } }, /unknown placeholder/],
  [{ url: 'http://localhost', body: { q: 'Hi' } }, /does not send the question/],
  [{ url: 'http://localhost', headers: { key: `$\{NO_SUCH_KEY}` } }, /needs the environment variable NO_SUCH_KEY/],
])('the generator %j is refused before it is asked', async (generator, message) => {
  await expect(assistantOf({ generator })).rejects.toThrow(message);
});

test("the service stores the evidence and calls of a bot's answer, for its reviewers and labels", async () => {
  const gathered = { evidence: ['Postage is $6.'], toolCalls: [{ name: 'price', result: '$6', ok: true }] };
  const { url } = await endpoint(json({ output: 'It is $6.', ...gathered }));
  const { run, post, get } = await running({
    policies: { own: { generator: { url }, mandatory: [{ type: 'facts-match' }] } },
  });
  const { id } = (await run('Postage?')).body;
  expect((await get(`/v1/runs/${id}/record`)).body.request).toEqual({ input: 'Postage?', ...gathered });
  await post(`/v1/runs/${id}/labels`, { label: 'pass' });
  expect(JSON.parse((await get('/v1/labels')).text)).toMatchObject(gathered);
});

test('the service asks the bot, and a request can name no other', async () => {
  const { url, requests } = await endpoint(json({ output: 'From the bot.' }));
  const { post } = await running({ policies: { own: { generator: { url }, mandatory: [{ type: 'non-empty' }] } } });
  const asked = await post('/v1/runs', { messages: [{ role: 'user', content: 'Hi' }] });
  expect(asked.body).toMatchObject({ status: 'ACCEPTED', response: 'From the bot.' });
  expect((await post('/v1/runs', { input: 'Hi', generator: { url } })).status).toBe(400);
  expect(requests).toMatchObject([{ body: { input: 'Hi', attempt: 1 } }]);
});
