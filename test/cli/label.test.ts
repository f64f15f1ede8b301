import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openLabelFile } from '../../src/measure/labelling/label-file.js';
import { openPage } from '../support/browser.js';
import { startCli } from '../support/cli.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

async function labelling(cwd: string, file: string) {
  const cli = startCli(['label', file], { cwd });
  await vi.waitFor(() => expect(cli.seen.stdout).toContain('\n'), { timeout: 30_000 });
  return { ...cli, address: cli.seen.stdout.trim() };
}

test.each([
  [
    'a.csv',
    'Title\r\nanswer;note\r\n"a;\r\nb";é\r\n\r\nanswer;note\r\nc\r\nd;"x ""y"""\r\n',
    '\ufeffTitle\r\nanswer;note;label\r\n"a;\r\nb";é;pass\r\n\r\nanswer;note;label\r\nc;;fail\r\nd;"x ""y""";\r\n',
  ],
  ['a.tsv', 'Human label\toutput\nGood\ta\n\tb\nBad\tc', 'Human label\toutput\nGood\ta\nfail\tb\n\tc\n'],
  [
    'a.jsonl',
    '{"output":"a","n":12345678901234567890}\n\n {"label":null,"output":"b"}\n{"output":"c"}',
    '{"output":"a","n":12345678901234567890,"label": "pass"}\n\n {"label":"fail","output":"b"}\n{"output":"c"}',
  ],
  [
    'a.json',
    '{"rows": [{"output": "a"},\n null, {"output": "b"}], "n": 1.50}',
    '{"rows": [{"output": "a","label": "pass"},\n null, {"output": "b","label": "fail"}], "n": 1.50}',
  ],
])('labels go into %s, and all else in it stays', async (name, before, after) => {
  const file = await openLabelFile(join(scratchFolder({ [name]: before }), name), {});
  expect(file?.textWith(['pass', 'fail'])).toBe(after);
});

test('a person labels rows with the verdicts hidden, and each label is in the file at once', async (context) => {
  const { page, problems } = await openPage(context);
  const head = 'id,status,reasoning,question,context,answer';
  const cwd = scratchFolder({
    'a.csv': `${head}\nq1,FAIL,SWAYS,Postage?,It is $6.,<img src=x>$9\nq2,PASS,SWAYS,Open?,,Daily.\nq3,,,Hi,,Hello.\n`,
  });
  const labels = () =>
    readFileSync(join(cwd, 'a.csv'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(',')[6]);
  const { address, child, finished } = await labelling(cwd, 'a.csv');
  await page.goto(address);
  await page.getByText('<img src=x>$9').waitFor();
  expect(await page.content()).toMatch(/^(?!.*(?:SWAYS|q1)).*It is \$6/s);
  await page.getByRole('button', { name: 'Bad' }).dblclick();
  await page.getByText('Row 2 of 3. 1 labelled').waitFor();
  await page.locator('#pass:enabled').waitFor();
  expect(labels()).toEqual(['label', 'fail', '', '']);
  await page.keyboard.press('g');
  await page.getByText('Hello.').waitFor();
  await page.reload();
  await page.getByText('Row 3 of 3. 2 labelled').waitFor();
  await page.getByRole('button', { name: 'Previous' }).click();
  await page.getByRole('button', { name: 'Good', pressed: true }).waitFor();
  await page.getByRole('button', { name: 'Bad' }).click();
  await page.getByText('Row 3 of 3').waitFor();
  expect([labels(), problems]).toEqual([['label', 'fail', 'fail', ''], []]);

  writeFiles(cwd, { 'a.csv': 'edited elsewhere' });
  await page.getByRole('button', { name: 'Good' }).click();
  await page.getByRole('alert').getByText('not saved').waitFor();
  expect(readFileSync(join(cwd, 'a.csv'), 'utf8')).toBe('edited elsewhere');
  child.kill('SIGINT');
  expect((await finished).status).toBe(0);
});

test('YAML is labelled in a copy, and only at the address that was printed', async () => {
  const cwd = scratchFolder({ 'a.yaml': '- &a { output: a }\n- { <<: *a }' });
  const { address } = await labelling(cwd, 'a.yaml');
  const put = async (base: string, label: string) =>
    (await fetch(new URL('rows/1', base), { method: 'PUT', body: JSON.stringify({ label }) })).status;
  expect([await put(new URL(address).origin, 'pass'), await put(address, 'so-so'), await put(address, 'fail')]).toEqual(
    [404, 400, 200],
  );
  expect(readFileSync(join(cwd, 'a.labelled.jsonl'), 'utf8')).toMatch(/"a"\}\n.*"label": "fail"/);
});
