import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { JUDGE_TYPES } from '../../src/policy/catalogue.js';
import { MANUAL, PAGES, readPage } from './pages.js';

const prose = (path: string) => readPage(path).prose;
const anchorsOf = (path: string) =>
  Array.from(prose(path).matchAll(/^#+ (.*)$/gm), ([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES.map(({ path }) => path))('every link in %s leads somewhere', (page) => {
  const links = Array.from(
    prose(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)\s]+)\)/g),
    ([, link = '']) => link,
  );
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README links every page of the manual, and the guide for contributors', () => {
  expect([...MANUAL, 'CONTRIBUTING.md'].filter((page) => !prose('README.md').includes(`(${page})`))).toEqual([]);
});

test("the policy's page lists every type of judge", () => {
  expect(Object.keys(JUDGE_TYPES).filter((type) => !prose('docs/policy.md').includes(`\`${type}\``))).toEqual([]);
});

test('every file and folder that the guide for contributors names exists', () => {
  const named =
    prose('CONTRIBUTING.md').match(/(?<=`)(?:src|test|docs|web|bench|scripts|schema)\/[\w./-]*(?=`)/g) ?? [];
  expect(named).toContain('src/index.ts');
  expect(named.filter((path) => !existsSync(path))).toEqual([]);
});
