import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { csvLines } from '../../src/measure/report/csv.js';
import { curveOf } from '../../src/measure/report/curve.js';
import { htmlReport } from '../../src/measure/report/html-report.js';
import { openPage } from '../support/browser.js';
import { scratchFolder } from '../support/scratch.js';
import { result, results } from './results.js';

const LABELLED = [
  ...results(60, { label: 'pass', score: 0.9, output: 'Good.' }),
  ...results(15, { label: 'pass', status: 'FAIL', score: 0.4 }),
  ...results(5, { label: 'pass', status: 'ABSTAIN' }),
  ...results(4, (at) => ({ label: 'fail', score: 0.7 + at / 100, output: `Refund of $${at}00.` })),
  ...results(35, { label: 'fail', status: 'FAIL', score: 0.1 }),
  result({ label: 'fail', status: 'ERROR' }),
];

async function open(context, rows, options = {}, pageOptions = {}) {
  const { page, problems } = await openPage(context, pageOptions);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(join(scratchFolder({ 'r.html': htmlReport(rows, options) }), 'r.html')).href);
  const texts = async (selector) =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' '));
  const exported = async () => {
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#export')]);
    return readFileSync(await download.path(), 'utf8');
  };
  return { page, problems, requests, texts, exported };
}

describe('the report in a browser', { timeout: 90_000 }, () => {
  it('gives both error rates at the threshold that the slider is on', async (context) => {
    const gates = [{ gate: '--max-false-accept', limit: 0.05, passed: false, message: '0.1 against a limit of 0.05' }];
    const { page, problems, texts } = await open(context, LABELLED, { threshold: 0.5, gates });
    const shown = async () => (await texts('#thresholds output')).map((text) => text.split(';')[0]);
    expect(await shown()).toEqual(['0.7', '10% (4 of 40', '25% (20 of 80']);
    await page.locator('#slider').press('ArrowLeft');
    expect(await shown()).toEqual(['0.4', '10% (4 of 40', '6.3% (5 of 80']);
    expect(await texts('#thresholds tr:has-text("within 5%")')).toEqual([expect.stringMatching(/^0.72 5% /)]);
    expect(problems).toEqual([]);
  });

  it('says so if no threshold meets the limit on false accepts', () => {
    const results = LABELLED.map((result) => (result.label === 'fail' ? { ...result, score: 1 } : result));
    const gates = [{ gate: '--max-false-accept', limit: 0.05, passed: false, message: '' }];
    expect(htmlReport(results, { gates })).toContain('keeps false accepts within 5%');
    expect(htmlReport(LABELLED, { gates })).not.toContain('No threshold');
  });

  it('shows the rates, the matrix and the curves, with the threshold on both', async (context) => {
    const { page, problems, requests, texts } = await open(context, LABELLED, { threshold: 0.5 });
    expect((await texts('.tile')).slice(0, 2)).toEqual([
      'False accepts 10% 95% interval 2.8% to 23.7% 4 of 40 rows labelled fail',
      'False rejects 18.8% 95% interval 10.9% to 29% 15 of 80 rows labelled pass',
    ]);
    expect((await texts('.tile .value'))[2]).toBe('0.813');
    expect(await texts('#matrix b')).toEqual(['60', '15', '5', '0', '4', '35', '0', '1']);
    for (const id of ['#roc', '#coverage']) {
      expect(await page.textContent(`${id} .marked`)).toBe('threshold 0.5');
      const mark = await page
        .locator(`${id} .mark`)
        .evaluate((dot) => `${dot.getAttribute('cx')},${dot.getAttribute('cy')}`);
      expect((await page.getAttribute(`${id} .line`, 'points')).split(' ')).toContain(mark);
    }
    expect({ problems, requests: requests.length }).toEqual({ problems: [], requests: 1 });
  });

  it('filters, searches, sorts and pages the rows, and exports those that match', async (context) => {
    const { page, texts, exported } = await open(context, LABELLED);
    await page.click('#more');
    expect(await page.locator('#body tr').count()).toBe(100);
    await page.selectOption('#show', 'disagree');
    expect(await texts('#count')).toEqual(['25 of 120']);
    await page.selectOption('#show', 'falseAccept');
    await page.dblclick('th.score button');
    expect(await texts('td.score')).toEqual(['0.73', '0.72', '0.71', '0.7']);
    await page.fill('#search', 'REFUND OF $2');
    expect(parse(await exported(), { bom: true, columns: true })).toMatchObject([{ output: 'Refund of $200.' }]);
  });

  it("keeps users' text as text, on the page and in its CSV", async (context) => {
    const text = `</script></title><!--<script>alert(1)</script><img src=x onerror=alert(2)>"'&amp; $& \u2028`;
    const rows = [result({ id: text, label: 'fail', input: '=1+1', output: text, reasoning: text, models: [text] })];
    const calibration = { certified: false, summary: text, maxFalseAccept: 0.05, warnings: [text] };
    const { page, problems, requests, exported } = await open(context, rows, { title: text, judge: text, calibration });
    for (const selector of ['h1', 'td.id', 'td.output', 'td.reasoning', '.certificate p']) {
      expect(await page.locator(selector).first().textContent()).toBe(text);
    }
    expect(await exported()).toBe([...csvLines(rows)].join(''));
    expect({ problems, requests: requests.length, images: await page.locator('img').count() }).toEqual({
      problems: [],
      requests: 1,
      images: 0,
    });
  });

  it('runs no script but its own', async (context) => {
    const { page, problems } = await open(context, LABELLED);
    await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
    });
    expect(await page.title()).not.toBe('ran');
    await expect.poll(() => problems.join()).toMatch(/Content Security Policy/);
  });

  it('shows what each attempt bought for runs of the loop, in the dark and on a phone', async (context) => {
    const attempt = { usage: { inputTokens: 90, outputTokens: 10 }, durationMs: 500 };
    const run = (status, count) => ({ status, reason: 'accepted', attempts: Array(count).fill(attempt) });
    const rows = [
      ...results(3, { run: run('ACCEPTED', 1) }),
      result({ run: run('ACCEPTED', 2) }),
      result({ status: 'FAIL', run: run('FAILED', 2) }),
    ];
    const { page, texts } = await open(
      context,
      rows,
      {},
      { colorScheme: 'dark', viewport: { width: 375, height: 700 } },
    );
    expect(await texts('.tile .value')).toEqual(['80%', '20%', '0%', '0%']);
    expect(await texts('#attempts tbody tr')).toEqual(['1 5 3 500 0.50 s', '2 2 1 200 0.50 s']);
    expect(await page.locator('#matrix, svg').count()).toBe(0);
    expect(
      await page.evaluate(() => [
        getComputedStyle(document.body).backgroundColor,
        document.documentElement.scrollWidth,
      ]),
    ).toEqual(['rgb(16, 19, 25)', 375]);
  });

  it('counts all of a large result, and lists its rare mistakes', async (context) => {
    const rows = [
      ...results(20_000, { label: 'pass', status: 'FAIL', score: 0 }),
      ...results(3, { label: 'fail', score: 1 }),
    ];
    const { page, texts } = await open(context, rows);
    expect(await texts('#matrix b')).toContain('20,000');
    await page.selectOption('#show', 'falseAccept');
    expect(await texts('#count')).toEqual(['3 of 5,000']);
  });
});

describe('the report', () => {
  it.each([
    ['no rows', []],
    ['one label', results(3, { label: 'pass', score: 0.7 })],
    ['only errors', results(4, (at) => ({ label: at % 2 ? 'pass' : 'fail', status: 'ERROR' }))],
    ['no scores', results(4, (at) => ({ label: at % 2 ? 'pass' : 'fail', score: at % 2 }))],
  ])('draws no curve and invents no figure for %s', (_, rows) => {
    expect(htmlReport(rows).split('<script')[0]).not.toMatch(/<svg|NaN|undefined|Infinity/);
  });

  it('thins the curve of many scores, and keeps both ends', () => {
    const points = curveOf(results(20_000, (at) => ({ label: at % 3 ? 'pass' : 'fail', score: at / 20_000 })));
    expect(points.length).toBeLessThan(700);
    expect([points[0].coverage, points.at(-1).coverage]).toEqual([0, 1]);
  });
});

describe('CSV', () => {
  const cellOf = (output) =>
    parse([...csvLines([result({ output, score: -2 })])].join(''), { bom: true, columns: true })[0];

  it.each(['=1+1', '+1', '-1+2', '@SUM(A1)', ' =1', '\tx', '\rx', '＝1'])('disarms %j', (text) => {
    expect(cellOf(text).output).toBe(`'${text}`);
  });

  it('disarms a formula after a semicolon, and leaves other text and numbers as they are', () => {
    expect(cellOf('a;=1+1').output).toBe("a;'=1+1");
    expect(cellOf('Say "hi", 2 - 1\né')).toMatchObject({ output: 'Say "hi", 2 - 1\né', score: '-2' });
  });
});
