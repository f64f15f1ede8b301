import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BAD } from './model-replies.js';
import type { Stage } from './stage.js';

/** What a page takes for granted that its reader has. Most pages need none: prefer an example that is complete. */
export interface SetUp {
  /** A file that starts with `#!` is executable. */
  readonly files?: Readonly<Record<string, string>>;
  readonly env?: Readonly<Record<string, string>>;
  /** The files are committed to `main`, which is also `origin/main`. */
  readonly isRepository?: boolean;
  /** Declares, for the compiler alone, the globals of a test under Jest. */
  readonly jestGlobals?: string;
  prepare?(stage: Stage): Promise<void>;
}

const POLICY = 'generator: openai:writer\njudge: openai:judge\nmandatory: [{ criterion: Is true. }]\n';

/** Enough `fail` rows for a certificate at 5%. */
function labelled(bad: number): string {
  const row = (label: string, output: string, index: number) =>
    `${label},Question ${index}?,Returns take 14 days.,${output}`;
  const rows = Array.from({ length: bad + 6 }, (_, index) =>
    index < bad ? row('fail', `${BAD} Even after 90 days.`, index) : row('pass', 'Returns take 14 days.', index),
  );
  return ['label,input,evidence,output', ...rows].join('\n');
}
const ANSWERS = { 'answers.csv': labelled(2) };

const MAVEN = `#!/bin/sh
echo 'Tests run: 40'
mkdir -p target/surefire-reports target/site/jacoco
echo '<testsuite>${'<testcase name="a"/>'.repeat(40)}</testsuite>' > target/surefire-reports/TEST-a.xml
echo '<report name="a"><counter type="LINE" missed="1" covered="9"/></report>' > target/site/jacoco/jacoco.xml`;

const KEY = 'reviewer-0123456789abcdef0123456789';

export const SET_UPS: Readonly<Record<string, SetUp>> = {
  'docs/build-judges.md': { files: { 'pom.xml': '<project/>', mvnw: MAVEN, 'smoke.sh': '#!/bin/sh' } },
  'docs/certificates.md': { files: { 'sample.csv': labelled(59) } },
  'docs/coding-agents.md': {
    files: { 'package.json': '{ "scripts": { "test": "exit 0" } }', 'veridict.yaml': 'mandatory: [{ type: build }]' },
    isRepository: true,
    env: { start: 'main', npm_config_update_notifier: 'false' },
    // The policy that `init` writes takes the place of this one, which the base keeps.
    prepare: ({ folder }) => rm(join(folder, 'veridict.yaml')),
  },
  'docs/command-line.md': { files: { 'plans.txt': 'You can pay monthly.' } },
  'docs/data-sets.md': { files: ANSWERS },
  'docs/deploying.md': { files: { 'billing.yaml': POLICY, 'sales.yaml': POLICY } },
  'docs/eval.md': { files: { ...ANSWERS, 'veridict.yaml': POLICY, 'new.yaml': POLICY } },
  'docs/first-steps.md': { files: ANSWERS },
  'docs/file-judges.md': { files: { 'src/Hello.java': '@RestController class Hello {}' }, isRepository: true },
  // The clouds' models are only loaded, and never asked.
  'docs/models.md': {
    env: {
      ...{ AZURE_OPENAI_ENDPOINT: 'https://azure.example', AZURE_OPENAI_API_KEY: 'unused', INHOUSE_KEY: 'unused' },
      ...{ AWS_REGION: 'us-east-1', AWS_BEARER_TOKEN_BEDROCK: 'unused' },
    },
  },
  'README.md': { files: { 'veridict.yaml': POLICY } },
  'docs/proxy.md': { files: { 'veridict.yaml': POLICY } },
  'docs/review.md': {
    files: {
      'billing.yaml': `${POLICY.replace('true.', 'true., onFail: review')}maxAttempts: 1\nservice: { audit: { share: 1 } }`,
    },
    env: { KEY, VERIDICT_REVIEWER_KEYS: `ann:${KEY}` },
    async prepare(stage) {
      const url = await stage.serve('veridict serve --policy billing.yaml');
      const held = await fetch(`${url}/v1/runs`, {
        method: 'POST',
        headers: { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' },
        body: JSON.stringify({ input: BAD }),
      });
      stage.env.ID = (await held.json()).id;
    },
  },
  'docs/service.md': { files: { 'billing.yaml': POLICY, 'policies/v2.yaml': POLICY } },
  'docs/test-your-bot.md': {
    files: { 'cases.csv': 'question,expected\nHow long do returns take?,14 days\nWhat does postage cost?,$6' },
    env: { BOT_KEY: 'unused' },
  },
  'docs/without-labels.md': { files: ANSWERS },
  'docs/testing.md': {
    jestGlobals: `/** @import {} from 'veridict/jest' */
      const { expect, test } = require('@jest/globals');
      /** @type {typeof import('veridict') & typeof import('veridict/testing')} */
      const veridict = Reflect.get(globalThis, 'veridict');`,
  },
};
