import type { BuildTool } from './build-tools.js';

interface CheckFiles {
  readonly tests: readonly string[];
  /** Files that decide which tests run, and how. A new one can switch tests off, which a new test seldom does. */
  readonly settings: readonly string[];
}

const SCRIPTS: CheckFiles = {
  tests: ['**/*.{test,spec}.*', '**/{test,tests,__tests__,__mocks__,__snapshots__,__fixtures__}'],
  settings: [
    '**/package.json',
    '**/.{npmrc,yarnrc*,mocharc*}',
    '**/{ava,jest,vite,vitest}.{config,setup,workspace}.*',
    '**/setupTests.*',
  ],
};

/** Globs of what an agent could edit to make a build pass. */
export const CHECK_FILES: Readonly<Record<BuildTool, CheckFiles>> = {
  maven: { tests: ['**/src/test/**'], settings: ['**/pom.xml', '.mvn', 'mvnw'] },
  gradle: {
    tests: ['**/src/test/**'],
    settings: ['**/*.gradle', '**/*.gradle.kts', '**/gradle.properties', 'gradlew'],
  },
  npm: SCRIPTS,
  pnpm: SCRIPTS,
  yarn: SCRIPTS,
  cargo: { tests: ['**/tests/**', '**/tests.rs'], settings: ['**/Cargo.toml', '.cargo'] },
  go: { tests: ['**/*_test.go', '**/testdata'], settings: ['**/go.mod', 'go.work'] },
  pytest: {
    tests: ['**/test_*.py', '**/*_test.py', '**/{test,tests}'],
    settings: ['**/conftest.py', '**/{pytest,.pytest}.{ini,toml}', '**/{pyproject.toml,setup.cfg,tox.ini}'],
  },
};
