import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { JUDGE_TYPES } from '../src/policy/catalogue.js';

const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const pages = ['README.md', ...manual, ...readdirSync('examples').map((name) => `examples/${name}/README.md`)];
const prose = (page: string) => readFileSync(page, 'utf8').replace(/^```[\s\S]*?^```/gm, '');
const anchorsOf = (page: string) =>
  Array.from(prose(page).matchAll(/^#+ (.*)$/gm), ([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.each(pages.filter((page) => existsSync(page)))('every link in %s leads somewhere', (page) => {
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

test('the README links every page of the manual', () => {
  expect(manual.filter((page) => !prose('README.md').includes(`(${page})`))).toEqual([]);
});

test("the policy's page lists every type of judge", () => {
  expect(Object.keys(JUDGE_TYPES).filter((type) => !prose('docs/policy.md').includes(`\`${type}\``))).toEqual([]);
});
