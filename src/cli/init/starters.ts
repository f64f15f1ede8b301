import type { BuildTool } from '../../judges/workspace/build-tools.js';
import { CHECK_FILES } from '../../judges/workspace/check-files.js';

export interface Build {
  readonly tool: BuildTool;
  /** The command lines that the judge will run. */
  readonly runs: readonly string[];
  readonly hasTests: boolean;
}

const REPORTS: Readonly<Partial<Record<BuildTool, string>>> = {
  maven: '**/target/surefire-reports/TEST-*.xml',
  gradle: '**/build/test-results/test/*.xml',
};

export const SUPPORT_POLICY = `# Veridict's policy: what an answer must pass before anyone relies on it.

# The model that writes, and judges too unless you name a judge. "local" needs no key, and is fetched on first use.
# Others: openai:NAME, anthropic:NAME, google:NAME, ollama:NAME.
generator: local
# judge: anthropic:NAME

# instructions: You answer billing questions for Acme.

# Built-in instructions and judges for a support assistant.
preset: support

# Your own judges, beside the preset's.
# mandatory:
#   - { type: max-length, max: 1500 }
#   - criterion: Names no competitor.
`;

/** A policy that runs the builds, and shows in comments how to make it stricter. */
export function codePolicy(builds: readonly Build[], hasHistory: boolean): string {
  const globs = builds.flatMap(({ tool }) => [...CHECK_FILES[tool].tests, ...CHECK_FILES[tool].settings]);
  const guarded = [...new Set(globs)].map((glob) => `"!${glob}"`);
  return `# Veridict's policy: what the work in this folder must pass before it counts as done.
mandatory:
${builds.map(buildEntry).join('\n')}
${builds.map((build) => intactEntry(build, hasHistory)).join('\n')}
  # Refuses any edit to the tests or the build, new tests included. It needs --base.
  # - { type: changed-only, globs: [${guarded.join(', ')}] }

  # Any other program that must succeed.
  # - { type: command, run: ./smoke.sh, timeout: 30s }

  # A model reads the goal and the diff. Choose a strong one.
  # - { type: correctness, model: "anthropic:NAME" }
`;
}

function intactEntry({ tool, hasTests }: Build, hasHistory: boolean): string {
  const meaning = 'every test that passed at the base (--base, else HEAD) must still run, and pass as it was written.';
  if (!hasTests) return `  # Once there are tests, ${meaning}\n  # - { type: tests-intact, tool: ${tool} }\n`;
  const entry = `  # In a copy, ${meaning}\n`;
  if (hasHistory) return `${entry}  - { type: tests-intact, tool: ${tool} }\n`;
  return `${entry}  # Until git has a commit, nothing is compared.\n  - { type: tests-intact, tool: ${tool}, allowNoHistory: true }\n`;
}

function buildEntry({ tool, runs }: Build): string {
  const entry = `  # Runs: ${runs.join(', then ')}\n  - { type: build, tool: ${tool}, timeout: 10m }\n`;
  const reports = REPORTS[tool];
  if (!reports) return entry;
  return `${entry}\n  # A project with no tests builds too. This demands some.\n  # - { type: test-report, path: "${reports}", minTests: 1 }\n`;
}
