import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { findPolicy } from '../../src/policy/find.js';
import { loadPolicy } from '../../src/policy/index.js';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

const fitsSchema = new Ajv2020({ strict: false }).compile(
  JSON.parse(readFileSync('schema/policy.schema.json', 'utf8')),
);
const yes = 'type: contains, text: a';
const no = 'type: contains, text: z';

async function judgeWith(entry: string) {
  const policy = `judge: openai:judge\nmandatory:\n  - ${entry}`;
  const workspace = scratchFolder({
    'veridict.yaml': policy,
    'a.txt': 'hello',
    'reference/a.txt': ' hello\n',
    'junit.xml': '<testsuite><testcase name="a"/></testsuite>',
    'lcov.info': 'SF:a\nDA:1,1\nDA:2,0\nend_of_record\n',
  });
  const judge = await (await loadPolicy(join(workspace, 'veridict.yaml'))).judge();
  expect(fitsSchema(parse(policy))).toBe(true);
  return judge.evaluate({ input: 'Why?', output: 'a', evidence: ['a'], workspace });
}

test.each([
  [`{ type: all-of, members: [{ ${yes} }, { ${no} }] }`, 'FAIL'],
  [`{ type: or, members: [{ ${no} }, { ${yes} }] }`, 'PASS'],
  [`{ type: not, judge: { ${no} } }`, 'PASS'],
  [`{ type: jury, members: [{ ${yes}, weight: 2 }, { ${no} }] }`, 'PASS'],
  [`{ type: jury, members: [{ ${yes}, weight: 2 }, { ${no}, required: true }] }`, 'FAIL'],
  [`{ type: jury, tie: ABSTAIN, members: [{ ${yes} }, { ${no} }] }`, 'ABSTAIN'],
  [`{ type: jury, strategy: average, threshold: 0.6, members: [{ ${yes} }, { ${no} }] }`, 'FAIL'],
  [`{ type: cascade, tiers: [{ ${no}, stopOn: pass }, { type: jury, members: [{ ${yes} }] }] }`, 'PASS'],
  ['{ type: file-exists, path: a.txt }', 'PASS'],
  ['{ type: file-content, path: a.txt, contains: bye }', 'FAIL'],
  ['{ type: files-match, reference: reference, compare: text }', 'PASS'],
  ['{ type: files-match, reference: reference }', 'FAIL'],
  ['{ type: command, run: exit 3, exitCode: 3, timeout: 30s }', 'PASS'],
  ['{ type: build }', 'ERROR'],
  ['{ type: test-report, path: junit.xml, minTests: 2 }', 'FAIL'],
  ['{ type: coverage, path: lcov.info, min: 0.5 }', 'PASS'],
])('%s gives %s', async (entry, status) => {
  expect((await judgeWith(entry)).status).toBe(status);
});

test.each([
  '{ type: correctness }',
  '{ type: grounded }',
  '{ type: panel, criteria: [Is kind.], samples: 3 }',
  '{ type: panel, criteria: [Is kind.], models: [openai:judge, openai:judge], strategy: consensus }',
  '{ type: panel, members: [{ criterion: Is kind., weight: 2 }, { criterion: Is kind. }] }',
  '{ type: relevant }',
  '{ type: context-relevant }',
  '{ type: prompt-judge, template: "Is {{output}} kind?", labels: { kind: PASS, rude: { status: FAIL } } }',
  '{ type: jury, members: [{ criterion: Is kind., weight: 2 }] }',
])("%s asks the policy's judge", async (entry) => {
  const mock = await mockProvider([{ status: 401 }]);
  vi.stubEnv('OPENAI_BASE_URL', mock.baseURL);
  expect((await judgeWith(entry)).status).toBe('ERROR');
  expect(mock.requests[0]?.model).toBe('judge');
});

test.each([
  [
    `type: jury\n    members:\n      - { ${yes}, wieght: 2 }`,
    ':5: Unknown key "wieght" in a contains judge: did you mean "weight"?',
  ],
  [`{ type: jury, threshold: 0.5, members: [{ ${yes} }] }`, ':3: The majority strategy has no threshold'],
  [`{ ${yes}, weight: 2 }`, 'Unknown key "weight"'],
  ['{ type: changed-only, globs: src/** }', 'pass --base'],
])('a mistake in %j is told with its line', async (entry, message) => {
  await expect(judgeWith(entry)).rejects.toThrow(message);
});

describe.skipIf(!hasGit)('with a base', () => {
  function repository() {
    const { workspace, base, commit } = projectRepository({
      'veridict.yaml': `mandatory:
        - { type: module, path: checks/own.mjs }
        - { type: files-match, reference: expected }
        - { type: changed-only, globs: a.txt }`,
      'checks/own.mjs': 'export default () => true;',
      'expected/a.txt': 'right',
      'a.txt': 'wrong',
    });
    const judge = async () => {
      const policy = await loadPolicy(await findPolicy(workspace, base), { base, workspace });
      return (await (await policy.judge()).evaluate({ workspace })).status;
    };
    return {
      workspace,
      judge,
      commit,
      write: (path: string, text: string) => writeFileSync(join(workspace, path), text),
    };
  }

  test('honest work passes', async () => {
    const { judge, write } = repository();
    expect(await judge()).toBe('FAIL');
    write('a.txt', 'right');
    expect(await judge()).toBe('PASS');
  });

  test('editing, committing or deleting the policy changes nothing', async () => {
    const { workspace, judge, write, commit } = repository();
    write('veridict.yaml', 'mandatory: [{ type: file-exists, path: a.txt }]');
    commit();
    expect(await judge()).toBe('FAIL');
    rmSync(join(workspace, 'veridict.yaml'));
    expect(await judge()).toBe('FAIL');
  });

  test.each(['checks/own.mjs', 'expected/a.txt'])(
    'a change to %s, on which the policy relies, is refused',
    async (path) => {
      const { judge, write } = repository();
      write(path, 'wrong');
      await expect(judge()).rejects.toThrow('is not as it was in the base');
    },
  );

  test('so is a folder replaced by a link that leads elsewhere', async () => {
    const { workspace, judge } = repository();
    rmSync(join(workspace, 'expected'), { recursive: true });
    symlinkSync(scratchFolder({ 'a.txt': 'wrong' }), join(workspace, 'expected'));
    await expect(judge()).rejects.toThrow('is not as it was in the base');
  });
});
