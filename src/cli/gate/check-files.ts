import type { BuildTool } from '../../judges/workspace/build-tools.js';

interface CheckFiles {
  readonly tests: readonly string[];
  /** Files that decide which tests run, and how. A new one can switch tests off, which a new test seldom does. */
  readonly settings: readonly string[];
}

const SCRIPTS: CheckFiles = {
  tests: ['**/*.{test,spec}.*', '**/{test,tests,__tests__}'],
  settings: ['**/package.json', '**/.{npmrc,yarnrc*,mocharc*}', '**/{jest,vite,vitest}.config.*'],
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
  cargo: { tests: ['**/tests/**'], settings: ['**/Cargo.toml', '.cargo'] },
  go: { tests: ['**/*_test.go'], settings: ['**/go.mod', 'go.work'] },
  pytest: {
    tests: ['**/test_*.py', '**/*_test.py'],
    settings: ['**/conftest.py', '**/{pytest,.pytest}.{ini,toml}', 'pyproject.toml', 'setup.cfg', 'tox.ini'],
  },
};
