import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { measured } from '../../src/policy/certificate.js';
import { loadPolicy } from '../../src/policy/load.js';
import { scriptedDecisionModel } from '../../src/testing/scripted-model.js';
import { runCli, startCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const FIXTURE = readFileSync(new URL('../measure/fixtures/certificate-v1.json', import.meta.url), 'utf8');
// Its score is the number in the output.
const JUDGE = `export default { name: 'own', fingerprint: 'v1', evaluate: async ({ output }) => ({
  status: Number(output) >= 0.5 ? 'PASS' : 'FAIL', score: { kind: 'numerical', value: Number(output), min: 0, max: 1 } }) };`;
const POLICY =
  'certificate: veridict.certificate.json\nmandatory:\n  - type: non-empty\n  - { type: module, path: judge.mjs }\n';

function sample(failRows, more = {}) {
  const rows = [...Array(20).keys()].map((at) => ({ label: 'pass', score: at < 2 ? 0.6 : 0.9 }));
  for (let at = 0; at < failRows; at++) rows.push({ label: 'fail', score: (70 - at) / 100 });
  return rows
    .map(({ label, score }) => JSON.stringify({ label, output: `${score}`, recorded: { other: score * 10 }, ...more }))
    .join('\n');
}
const project = (files = {}) =>
  scratchFolder({ 'veridict.yaml': POLICY, 'judge.mjs': JUDGE, 'data.jsonl': sample(59), ...files });
const calibrate = (cwd, args = [], env = {}) =>
  runCli(['calibrate', 'data.jsonl', '--max-false-accept', '5%', '--json', '--quiet', ...args], { cwd, env });
const judgeIn = async (cwd) => (await loadPolicy(join(cwd, 'veridict.yaml'))).judge();

describe('veridict calibrate', () => {
  it('writes a certificate and a report, and the policy then runs at the threshold', async () => {
    const cwd = project();
    const { status, stdout } = await calibrate(cwd, ['--report', 'report.html']);
    expect(status).toBe(0);
    const written = JSON.parse(readFileSync(join(cwd, 'veridict.certificate.json'), 'utf8'));
    expect(written).toMatchObject({
      threshold: 0.7001,
      failBelow: 0.5,
      falseAccept: { count: 0, of: 59 },
      goodNotAccepted: { count: 2, of: 20 },
    });
    expect(JSON.parse(stdout)).toMatchObject({ certified: true, ...written });
    expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toMatch(/Certified.*threshold 0.7001/s);
    const measuredAgain = JSON.parse((await runCli(['eval', 'data.jsonl', '--json'], { cwd })).stdout);
    expect(measuredAgain.countsByLabel).toEqual({
      pass: { PASS: 18, FAIL: 0, ABSTAIN: 2, ERROR: 0 },
      fail: { PASS: 0, FAIL: 38, ABSTAIN: 21, ERROR: 0 },
    });
  });

  it('refuses to start once the judge has changed, and the command that it suggests mends that', async () => {
    const cwd = project({ 'veridict.certificate.json': FIXTURE, 'judge.mjs': JUDGE.replace('v1', 'v2') });
    const stale = await runCli(['eval', 'data.jsonl'], { cwd });
    expect(stale).toMatchObject({ status: 2, stderr: expect.stringMatching(/veridict.yaml:1.*fingerprint differs/) });
    const command = /"veridict (.*)"/.exec(stale.stderr)[1].replace('DATA', 'data.jsonl').split(' ');
    expect((await runCli(command, { cwd })).stdout).toMatch(/^Certified/);
    expect((await runCli(['eval', 'data.jsonl'], { cwd })).status).toBe(0);
  });

  it('exits with 1 and keeps the earlier certificate when there are too few labels', async () => {
    const cwd = project({ 'data.jsonl': sample(58), 'veridict.certificate.json': FIXTURE });
    const { status, stdout, stderr } = await calibrate(cwd);
    expect([status, JSON.parse(stdout).certified]).toEqual([1, false]);
    expect(stderr).toMatch(/59, 93 or 124.*earlier veridict.certificate.json is kept/s);
    expect(readFileSync(join(cwd, 'veridict.certificate.json'), 'utf8')).toBe(FIXTURE);
  });

  it('certifies recorded scores, in a certificate that no policy takes for its own', async () => {
    const cwd = project({
      'data.jsonl': sample(59, { drawn: 'random' }),
      'veridict.yaml': POLICY.replace('veridict.', 'recorded.'),
    });
    expect(JSON.parse((await calibrate(cwd, ['--recorded', 'Other'])).stdout)).toMatchObject({
      certified: true,
      threshold: 7.0001,
    });
    await expect(judgeIn(cwd)).rejects.toThrow(/recorded scores of Other/);
  });

  it.each([
    [
      'rows from the review queue',
      { 'data.jsonl': sample(59, { drawn: 'review' }) },
      [],
      /review queue.*random sample/,
    ],
    ['rows from an audit', { 'data.jsonl': sample(59, { drawn: 'audit' }) }, [], /an audit.*random sample/],
    ['a judge with no fingerprint', { 'judge.mjs': 'export default () => true;' }, [], /no fingerprint/],
    ['a score that no row has', {}, ['--recorded', 'gpt'], /use one of other/],
    ['a confidence of 1', {}, ['--confidence', '1'], /confidence must be/],
    ['to write over the policy that it finds', {}, ['--out', 'veridict.yaml'], /would overwrite/],
    ['to write over the data', {}, ['--out', 'data.jsonl'], /would overwrite/],
  ])('refuses %s', async (_, files, args, message) => {
    const cwd = project(files);
    expect(await calibrate(cwd, args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(existsSync(join(cwd, 'veridict.certificate.json'))).toBe(false);
  });

  it("certifies a chat model as it stands, on the rows' criterion and for the version that answered", async () => {
    let model = 'judge-2026-01';
    const provider = await mockProvider(({ keys, prompt }) =>
      keys.length === 0
        ? 'Fine.'
        : { model, results: prompt.includes('0.9') || prompt.includes('Fine.') ? 'SATISFIED' : 'NOT_SATISFIED' },
    );
    const cwd = scratchFolder({ 'data.jsonl': sample(59, { criterion: 'Is right.' }) });
    const { stdout } = await calibrate(cwd, ['--judge-model', 'openai:judge'], provider.env);
    expect(JSON.parse(stdout)).toMatchObject({ certified: true, threshold: null, models: [model] });

    writeFileSync(
      join(cwd, 'veridict.yaml'),
      'generator: openai:judge\ncertificate: veridict.certificate.json\nmandatory:\n  - type: model-judge\n',
    );
    for (const [name, value] of Object.entries(provider.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const assistant = await (await loadPolicy(join(cwd, 'veridict.yaml'))).assistant();
    const run = (criterion) => assistant.run({ input: 'Q', criteria: [criterion] });
    expect((await run('Is right.')).status).toBe('ACCEPTED');
    expect(await run('Rhymes.')).toMatchObject({ reason: 'judge_error', code: 'uncertified_criteria' });
    model = 'judge-2026-06';
    expect(await run('Is right.')).toMatchObject({ reason: 'judge_error', code: 'uncertified_model' });
  });
});

describe('veridict calibrate with a hosted decision model', () => {
  const HOSTED = 'judge: systemone:jev\ncertificate: veridict.certificate.json\nmandatory:\n  - criterion: Is right.\n';
  // Five fail rows certify 50%. The model's probability is the number in the output.
  const ARGS = ['calibrate', 'data.csv', '--max-false-accept', '50%', '--json', '--quiet'];
  const DATA = 'output,label\np=0.9,pass\np=0.7,fail\np=0.4,fail\np=0.3,fail\np=0.2,fail\np=0.1,fail\np=0.8,\n';
  const replyTo = ({ prompt }) => ({ probabilities: [Number(/p=([\d.]+)/.exec(prompt)[1])] });
  const setUp = async (script, policy = HOSTED) => {
    const mock = await mockProvider(script);
    const cwd = scratchFolder({ 'veridict.yaml': policy, 'data.csv': DATA });
    return { mock, cwd, env: { ...mock.env, VERIDICT_CACHE_DIR: scratchFolder() } };
  };

  it('finishes the row under way at Ctrl-C, and resumes without paying twice', async () => {
    const { mock, ...options } = await setUp((request) => ({
      ...replyTo(request),
      delayMs: request.index === 2 ? 1500 : 0,
    }));
    const { child, finished } = startCli([...ARGS, '--concurrency', '1'], options);
    await vi.waitFor(() => expect(mock.requests).toHaveLength(3), { timeout: 30_000, interval: 10 });
    child.kill('SIGINT');
    expect(await finished).toMatchObject({ status: 130, stdout: '', stderr: expect.stringMatching(/after 3 of 6/) });
    expect(existsSync(join(options.cwd, 'veridict.certificate.json'))).toBe(false);

    const { stdout, stderr } = await runCli([...ARGS, '--concurrency', '99'], options);
    expect(stderr).toMatch(/lowered to 32.*Resumed: 3 of 6/s);
    expect(JSON.parse(stdout)).toMatchObject({ certified: true, threshold: 0.7001, falseAccept: { count: 0, of: 5 } });
    expect(mock.requests).toHaveLength(6);
  });

  it("takes none of an unfinished eval's results, which were judged at another threshold", async () => {
    const script = (request) => (request.index === 0 ? { error: 'No.' } : replyTo(request));
    const { mock, ...options } = await setUp(script, HOSTED.replace(/certificate.*\n/, ''));
    expect((await runCli(['eval', 'data.csv'], options)).status).toBe(3);
    expect((await runCli(ARGS, options)).status).toBe(0);
    expect(mock.requests).toHaveLength(7 + 6);
  });

  it('gives a policy its threshold and doubtful band, for one criterion and one model version', async () => {
    const { mock, ...options } = await setUp(replyTo);
    expect((await runCli(ARGS, options)).status).toBe(0);
    for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const judge = await judgeIn(options.cwd);
    const judgments = await Promise.all(['p=0.71', 'p=0.7', 'p=0.49'].map((output) => judge.evaluate({ output })));
    expect(judgments.map(({ status }) => status)).toEqual(['PASS', 'ABSTAIN', 'FAIL']);

    mock.script([{ probabilities: [0.99], model: 'jev-002' }]);
    expect(await judge.evaluate({ output: 'A' })).toMatchObject({
      status: 'ERROR',
      checks: [{ code: 'uncertified_model' }],
    });
    writeFileSync(join(options.cwd, 'veridict.yaml'), HOSTED.replace('right', 'kind'));
    await expect(judgeIn(options.cwd)).rejects.toThrow(/fingerprint differs/);
  });

  it('refuses rows that two judges would share, before it asks either', async () => {
    const { env, requests } = await mockProvider();
    const cwd = scratchFolder({ 'data.csv': 'output,label,criterion\na,pass,Rhymes.\nb,fail,' });
    const { status, stderr } = await runCli([...ARGS, '--model', 'systemone:jev'], { cwd, env });
    expect([status, stderr, requests]).toEqual([2, expect.stringMatching(/two judges/), []]);
  });
});

describe('a policy with a certificate', () => {
  it('still opens one of version 1, and keeps to it', async () => {
    const judge = await judgeIn(project({ 'veridict.certificate.json': FIXTURE }));
    const judgments = await Promise.all(['0.71', '0.7', '0.49'].map((output) => judge.evaluate({ output })));
    expect(judgments.map(({ status }) => status)).toEqual(['PASS', 'ABSTAIN', 'FAIL']);
  });

  it.each([
    [
      'a newer version',
      { 'veridict.certificate.json': FIXTURE.replace('"version": 1', '"version": 2') },
      /version 2.*upgrade/,
    ],
    ['a threshold of 0', { 'veridict.certificate.json': FIXTURE.replace('0.7001', '0') }, /no valid "threshold"/],
    ['a file that is cut short', { 'veridict.certificate.json': FIXTURE.slice(0, 90) }, /not JSON/],
    ['another kind of file', { 'veridict.certificate.json': '{}' }, /not a certificate/],
    ['a missing file', {}, /does not exist/],
    [
      'a new mark',
      { 'veridict.certificate.json': FIXTURE, 'veridict.yaml': POLICY.replace('mjs', 'mjs, onFail: review') },
      /fingerprint differs/,
    ],
  ])('refuses to start with %s', async (_, files, message) => {
    await expect(judgeIn(project(files))).rejects.toThrow(message);
  });

  it('gets no warning about unmeasured criteria from an embedded model', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const model = scriptedDecisionModel(() => 0.9, { embedded: { engine: 't5', isDefault: true } });
    const ask = (given) => modelJudge(given, { criteria: ['Is kind.'] }).evaluate({ output: 'A' });
    await ask(await measured({ model: async () => model }).model('local'));
    expect(warn).not.toHaveBeenCalled();
    await ask(model);
    expect(warn).toHaveBeenCalledOnce();
  });
});
