import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';
import { started } from './process.js';
import { eventually } from './running.js';

const JUDGES = `generator: openai:writer
judge: systemone:judge
maxAttempts: 1
mandatory:
  - type: non-empty
`;
const BILLING = `${JUDGES}  - criterion: Is correct.
service:
  audit: { share: 1, limit: 0.1 }
`;

/** The judge ranks well, but at its default threshold of 0.5 it lets the sly answers through. */
const PROBABILITIES = { sound: 0.9, sly: 0.6, blatant: 0.1 };

test("reviewers' labels show a judge to be lax, calibrate it, and it then refuses what it served before", async () => {
  const mock = await mockProvider(({ path, body }) => {
    const kind = /\b(sound|sly|blatant)\b/.exec(JSON.stringify(body))?.[1] as keyof typeof PROBABILITIES;
    return path.includes('systemone') ? { probabilities: PROBABILITIES[kind] } : `A ${kind} answer.`;
  });
  const cwd = scratchFolder({
    'billing.yaml': BILLING,
    'b.yaml': `${JUDGES}  - { criterion: Is correct., onFail: review }`,
  });
  const options = { cwd, env: mock.env };
  const flags = ['--policy', 'billing.yaml', '--policy', 'holding=b.yaml'];
  const before = await started('serve', flags, options);
  expect(before.policies).toEqual(['billing', 'holding']);

  const kinds = Array.from({ length: 50 }, (_, index) => ['sound', 'sound', 'sound', 'sly', 'blatant'][index % 5]);
  await Promise.all(kinds.map((kind, index) => before.run(`Question ${index}, the ${kind} one.`)));
  await before.post('/v1/runs', { policy: 'holding', input: 'The blatant one.' });
  const { items } = (await before.get('/v1/reviews?limit=200')).body;
  expect(items).toHaveLength(51);
  for (const { id, draft } of items) {
    await before.post(`/v1/reviews/${id}`, { decision: draft.includes('sound') ? 'approve' : 'reject' });
  }
  expect((await before.get('/v1/audits?policy=billing')).body.items).toMatchObject([
    { errorRate: { count: 10, of: 40 }, unanswered: 0, warning: expect.stringContaining('above the limit of 10%') },
  ]);

  writeFileSync(join(cwd, 'all.jsonl'), (await before.get('/v1/labels')).text);
  writeFileSync(join(cwd, 'random.jsonl'), (await before.get('/v1/labels?policy=billing&drawn=random')).text);
  expect(await before.stop('SIGTERM')).toBe(0);

  const measure = (...args: string[]) => runCli([...args, '--policy', 'billing.yaml', '--json'], options);
  const limit = ['--max-false-accept', '0.15'];
  const [evaluated, biased] = await Promise.all([
    measure('eval', 'random.jsonl'),
    measure('calibrate', 'all.jsonl', ...limit),
  ]);
  expect(JSON.parse(evaluated.stdout)).toMatchObject({ rows: 50, falseAccept: { count: 10, of: 20 } });
  expect(biased).toMatchObject({ status: 2, stderr: expect.stringContaining('review') });
  const calibrated = await measure('calibrate', 'random.jsonl', ...limit, '--out', 'certificate.json');
  expect(JSON.parse(calibrated.stdout)).toMatchObject({ certified: true, falseAccept: { count: 0, of: 20 } });

  writeFileSync(join(cwd, 'billing.yaml'), `${BILLING}certificate: certificate.json\n`);
  const after = await started('serve', flags, options);
  expect((await after.run('The sound one.')).body).toMatchObject({ status: 'ACCEPTED', response: 'A sound answer.' });
  expect((await after.run('The sly one.')).body).toMatchObject({ response: null });
  await eventually(() => expect(after.seen.stdout + after.seen.stderr).toContain('10 of 40 audited answers were bad'));
});

test('two policy files of one name are refused', async () => {
  const result = await runCli(['serve', '--policy', 'a/rules.yaml', '--policy', 'b/rules.yaml']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Two policies are named "rules"') });
});
