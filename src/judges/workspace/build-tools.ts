export const BUILD_TOOLS = ['maven', 'gradle', 'npm', 'pnpm', 'yarn', 'cargo', 'go', 'pytest'] as const;

export type BuildTool = (typeof BUILD_TOOLS)[number];

/** All that differs between build tools. Each pattern is tried on one line of the log. */
export interface Toolchain {
  readonly program: string;
  /** The project's own copies of the program, which come before the one on PATH. */
  readonly wrappers?: readonly string[];
  /** Files that mark a project. */
  readonly markers: readonly string[];
  /** Without a marker, the tool would search the parent folders, and build a project outside the workspace. */
  readonly searchesUpward?: boolean;
  /** Arguments of every run, before the user's. */
  readonly flags?: readonly string[];
  /** The default arguments. Where there are none, the scripts of package.json decide. */
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** The first line of a compiler's error or of a failed test. */
  readonly problem: RegExp;
  /** A line that is worth no room in feedback. */
  readonly noise?: RegExp;
  /** A line that shows that something was compiled or tested. */
  readonly worked: RegExp;
  /** A line that shows that some part found nothing to do. */
  readonly idle?: RegExp;
  /** The default arguments always print a `worked` line when they do anything. */
  readonly announcesWork?: boolean;
}

const WINDOWS = process.platform === 'win32';

// Scripts can run anything: these are the forms of tsc, esbuild, ESLint, node:test, Jest, Vitest and Mocha.
const SCRIPTS = {
  markers: ['package.json'],
  searchesUpward: true,
  // Test runners watch for changes, and so never end, unless they believe that they run in CI.
  env: { CI: 'true' },
  problem:
    /\berror TS\d+|\[ERROR\]|^\s*(?:not ok|FAIL|✖|×|●(?! Console)|\d+\)|\d+:\d+\s+error) |^\s*\w*Error(?: \[\w+\])?:|^\S+\.[cm]?[jt]sx?:\d+$/,
  noise:
    /^\s+at .*\b(?:node:|node_modules)|\bnode:(?:internal|async_hooks)|^\s*(?:duration_ms:|type:|failureType:|---$|\.\.\.$)/,
  worked: /^(?:.*: )?[#ℹ] pass [1-9]|\b[1-9]\d* pass(?:ed|ing)\b(?<!Test (?:Files|Suites:) .*)/,
  idle: /^(?:.*: )?[#ℹ] pass 0$|\bNo test(?:s| files) found|^\s*0 passing|^\s*Tests:? .*\d (?:skipped|todo)/,
} as const;

export const TOOLCHAINS: Readonly<Record<BuildTool, Toolchain>> = {
  maven: {
    program: 'mvn',
    wrappers: [WINDOWS ? 'mvnw.cmd' : 'mvnw'],
    markers: ['pom.xml'],
    flags: ['--batch-mode'],
    args: ['clean', 'verify'],
    problem: /^\[(?:ERROR|FATAL)\] +\S|<<< (?:FAILURE|ERROR)!|^(?:Failed tests|Tests in error):/,
    noise:
      /^\[INFO\]|^\[ERROR\] *(?:$|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|COMPILATION ERROR)|^\s+at (?:org\.(?:junit|apache\.maven)|java\.base)/,
    worked: /\b[Cc]ompiling [1-9]|Nothing to compile - all classes|Tests run: [1-9]|--- kotlin\S*:compile /,
    idle: /No sources to compile|No tests to run/,
    announcesWork: true,
  },
  gradle: {
    program: 'gradle',
    wrappers: [WINDOWS ? 'gradlew.bat' : 'gradlew'],
    markers: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
    searchesUpward: true,
    // A daemon would outlive the judgment, and one that is already running has another environment.
    flags: ['--console=plain', '--no-daemon'],
    args: ['clean', 'build'],
    problem: /:\d+: error: |^e: | FAILED$|^\* What went wrong:/,
    noise: /^\* Try:|^> Run with |^> Get more help/,
    worked: /^> Task \S*:(?:compile\w*|test\w*(?<!Classes))(?: UP-TO-DATE| FROM-CACHE)?$/,
    idle: /^> Task \S+ NO-SOURCE$/,
    announcesWork: true,
  },
  npm: { ...SCRIPTS, program: 'npm' },
  pnpm: { ...SCRIPTS, program: 'pnpm' },
  yarn: { ...SCRIPTS, program: 'yarn' },
  cargo: {
    program: 'cargo',
    markers: ['Cargo.toml'],
    searchesUpward: true,
    args: ['test', '--workspace'],
    problem: /^error(?:\[\w+\])?: |^test .* FAILED$|^thread .* panicked at /,
    noise: /^note: run with `RUST_BACKTRACE|^test .* ok$|^For more information about/,
    worked: /^\s*Finished /,
  },
  go: {
    program: 'go',
    markers: ['go.mod', 'go.work'],
    searchesUpward: true,
    args: ['test', './...'],
    problem: /^\S+\.go:\d+(?::\d+)?: |^\s*--- FAIL: |^panic: |^FAIL\s|^go: (?!downloading)/,
    noise: /^(?:ok|\?)\s/,
    worked: /^(?:ok|\?)\s/,
    idle: /matched no packages|no packages to test/,
  },
  pytest: {
    program: 'pytest',
    wrappers: ['.venv', 'venv'].map((venv) => (WINDOWS ? `${venv}/Scripts/pytest.exe` : `${venv}/bin/pytest`)),
    markers: ['pytest.ini', 'pytest.toml', 'conftest.py', 'pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini'],
    // The verbosity overrides a -qq in the project's settings, which would hide the count of tests.
    args: ['--verbosity=0', '--tb=short'],
    // Python takes cached bytecode for current if the source has the same size and second, as after a quick edit.
    env: { PYTHONDONTWRITEBYTECODE: '1' },
    problem: /^_+ .+ _+$|^E {2,}|^(?:FAILED|ERROR):? /,
    noise: /^=+ .* =+$/,
    worked: /\b[1-9]\d* passed\b/,
    idle: /\b\d+ (?:skipped|deselected|xfailed)\b|no tests ran|tests? collected/,
    announcesWork: true,
  },
};
