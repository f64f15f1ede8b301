import { isRecord } from '../../../core/record.js';

type Merge = (base: string, work: string) => string;

// The keys of package.json that say how tests run.
const TEST_KEYS = ['scripts', 'config', 'ava', 'jest', 'mocha', 'tap', 'vitest'];
const CARGO_DEPENDENCIES = /^\s*\[(?:workspace\.|target\..+\.)?(?:dev-|build-)?dependencies[\].]/;
// Maven has <dependencies> and <properties> inside these too.
const NESTED_IN_POM = /<!--[\s\S]*?-->|<(build|profiles|reporting|dependencyManagement)>[\s\S]*?<\/\1>/g;

/**
 * By file name: how to give the base's build settings the dependencies of the work, without which new source would not
 * compile. A manifest that the work added belongs to a new module, and is kept whole.
 */
export const MANIFESTS: ReadonlyMap<string, Merge> = new Map<string, Merge>([
  ['package.json', mergePackages],
  ['Cargo.toml', mergeCrates],
  ['pom.xml', mergePoms],
  ['go.mod', (base, work) => (replacements(base) === replacements(work) ? work : base)],
  ['build.gradle', mergeGradle],
  ['build.gradle.kts', mergeGradle],
]);

/** The object in a package.json, or an empty one. */
export function readPackage(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text.trim());
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function mergePackages(base: string, work: string): string {
  const before = readPackage(base);
  return JSON.stringify({ ...readPackage(work), ...Object.fromEntries(TEST_KEYS.map((key) => [key, before[key]])) });
}

function mergeCrates(base: string, work: string): string {
  const tables = (text: string, ofDependencies: boolean): string[] =>
    text.split(/^(?=\[)/m).filter((table) => CARGO_DEPENDENCIES.test(table) === ofDependencies);
  return [...tables(base, false), ...tables(work, true)].join('\n');
}

// A replacement could swap the library of assertions for one that objects to nothing.
function replacements(goMod: string): string {
  return (goMod.match(/\S.*=>.*\S/g) ?? []).join('\n');
}

function mergePoms(base: string, work: string): string {
  let merged = base;
  for (const name of ['dependencyManagement', 'dependencies', 'modules']) {
    merged = withElement(merged, name, elementOf(work, name)?.text ?? '');
  }
  // Only those that name a dependency's version: another could be skipTests.
  const properties = elementOf(merged, 'properties')?.text ?? '<properties></properties>';
  const versions = (elementOf(work, 'properties')?.text.match(/<([\w.-]+)>[^<]*<\/\1>/g) ?? []).filter((property) => {
    const name = property.slice(1, property.indexOf('>'));
    return work.includes(`<version>\${${name}}</version>`) && !properties.includes(`<${name}>`);
  });
  return withElement(
    merged,
    'properties',
    `<properties>${versions.join('')}${properties.slice('<properties>'.length)}`,
  );
}

/** An element directly beneath <project>. */
function elementOf(pom: string, name: string): { readonly at: number; readonly text: string } | undefined {
  const outline = pom.replace(NESTED_IN_POM, (text, inner) => (inner === name ? text : ' '.repeat(text.length)));
  const found = new RegExp(`<${name}>[\\s\\S]*?</${name}>`).exec(outline);
  return found ? { at: found.index, text: pom.slice(found.index, found.index + found[0].length) } : undefined;
}

function withElement(pom: string, name: string, element: string): string {
  const { at, text } = elementOf(pom, name) ?? { at: pom.lastIndexOf('</project>'), text: '' };
  return at < 0 ? pom : pom.slice(0, at) + element + pom.slice(at + text.length);
}

// A script can run any code, so only lines that plainly declare a dependency are taken over.
function mergeGradle(base: string, work: string): string {
  const declaration =
    /^\s*(?:api|implementation|compileOnly|runtimeOnly)[ (]+(?:['"][\w.:+-]+['"]|libs\.[\w.]+)\)?\s*$/gm;
  const added = (work.match(declaration) ?? []).filter((line) => !base.includes(line.trim()));
  return added.length > 0 ? `${base}\ndependencies {\n${added.join('\n')}\n}\n` : base;
}
