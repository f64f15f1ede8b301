import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ConfigError } from '../../src/core/errors.js';
import { type DataSetOptions, readDataSet } from '../../src/measure/data/data-set.js';
import type { Row } from '../../src/measure/row.js';
import { scratchFolder } from '../support/scratch.js';

async function read(name: string, content: string | Uint8Array, options?: DataSetOptions) {
  const rows: Row[] = [];
  for await (const row of await readDataSet(join(scratchFolder({ [name]: content }), name), options)) rows.push(row);
  return rows;
}

const ROWS = [
  { id: '0042', input: 'Café, or €5?', evidence: ['One.\nTwo.'], output: 'N/A', label: 'pass', recorded: { r: 0.75 } },
  { id: '0043', input: 'Price?', evidence: ['a', 'b'], output: '1.50', label: 'fail', recorded: { r: -2 } },
];
const JSONL = ROWS.map((row) => `${JSON.stringify(row)}\n`).join('');
const CSV = `id,input,evidence,output,label,recorded.r
0042,"Café, or €5?","One.
Two.",N/A,pass,0.75
0043,Price?,"[""a"",""b""]",1.50,fail,-2
`;
const YAML = `- id: 0042
  input: Café, or €5?
  evidence: "One.\\nTwo."
  output: N/A
  label: true
  recorded: { r: 0.75 }
- { id: 0043, input: Price?, evidence: [a, b], output: 1.50, label: 0, recorded: { r: -2 } }
`;
const SAVED_BY_A_SPREADSHEET = `sep=;
"Answers" of March, for review;;
;;;;;
ID; Question; Context; Response; LABEL; Recorded.r;
0042;Café, or €5?;"One.
Two.";N/A;Yes;0,75;
;;;;;;

0043;Price?;"[""a"",""b""]";1.50; FALSE ;-2;`;

const FILES = {
  'a.jsonl': JSONL,
  'lines.json': JSONL,
  'joined.jsonl': JSONL.replace('\n', '\n\n\ufeff'),
  'a.json': JSON.stringify(ROWS, null, 2),
  'list.jsonl': JSON.stringify(ROWS),
  'wrapped.json': JSON.stringify({ title: 'x', rows: ROWS }),
  'a.csv': CSV,
  'excel.csv': SAVED_BY_A_SPREADSHEET,
  'a.tsv': `id\tinput\tevidence\toutput\tlabel\trecorded.r\n0042\tCafé, or €5?\t"One.\nTwo."\tN/A\t1\t75%\n0043\tPrice?\t["a","b"]\t1.50\tno\t-2\n`,
  'a.yaml': YAML,
  'wrapped.yml': `cases:\n${YAML}`,
  'table.txt': CSV,
  'yaml.txt': YAML,
};

test.each(Object.entries(FILES))(
  '%s gives the same rows in every encoding and with any line ending',
  async (name, text) => {
    const plain = text.replace('\ufeff', '');
    for (const content of [
      text,
      `\ufeff${text}`,
      text.replaceAll('\n', '\r'),
      iconv.encode(plain.replaceAll('\n', '\r\n'), 'windows-1252'),
      iconv.encode(text.replaceAll('\n', '\r\n'), 'utf-16le', { addBOM: true }),
      iconv.encode(text, 'utf-16be'),
    ]) {
      expect(await read(name, content)).toEqual(ROWS);
    }
  },
);

test('any text survives every format', async () => {
  const piece = fc.constantFrom('a', '0', '"', "'", ',', ';', '\t', '\n', ' ', '#', ': ', '\\', '{', '[', 'é', '😀');
  const texts = fc.array(
    fc.string({ unit: piece }).map((text) => `${text}x${text}`),
    { minLength: 1, maxLength: 4 },
  );
  const property = fc.asyncProperty(texts, async (outputs) => {
    const rows = outputs.map((output, at) => ({ id: `r${at}`, output }));
    const csv = `id,output\n${rows.map(({ id, output }) => `${id},"${output.replaceAll('"', '""')}"`).join('\n')}`;
    expect(await read('a.csv', csv)).toEqual(rows);
    expect(await read('a.json', JSON.stringify(rows))).toEqual(rows);
    expect(await read('a.yaml', stringify(rows))).toEqual(rows);
  });
  await fc.assert(property, { numRuns: 60 });
});

test.each(['utf-8', 'utf-16le', 'windows-1252'])(
  'a long file in %s is read whole, with a late first accent',
  async (encoding) => {
    const outputs = Array.from({ length: 9000 }, (_, at) =>
      at < 6000 ? `plain answer ${at}` : `${'€'.repeat(at % 40)}é`,
    );
    const rows = await read('a.csv', iconv.encode(`output\r\n${outputs.join('\r\n')}`, encoding));
    expect(rows.map(({ output }) => output)).toEqual(outputs);
  },
);

test('lists and objects may be JSON in a cell, and text that only looks like it stays text', async () => {
  const csv = `output,evidence,tool_calls,messages,criteria,drawn
a,[1] Refunds take 5 days.,"[{""name"":""refund"",""ok"":true}]","[{""role"":""user"",""content"":""Hi""}]","[""x"",""y""]",Audit
b,"[{""id"":7,""text"":""t""}]",,,Is polite.,
c,"{""order"":42}",[],,,`;
  expect(await read('a.csv', csv)).toEqual([
    {
      id: '#1',
      output: 'a',
      evidence: ['[1] Refunds take 5 days.'],
      toolCalls: [{ name: 'refund', ok: true }],
      messages: [{ role: 'user', content: 'Hi' }],
      criterion: ['x', 'y'],
      drawn: 'audit',
    },
    { id: '#2', output: 'b', evidence: [{ id: '7', text: 't' }], criterion: 'Is polite.' },
    { id: '#3', output: 'c', evidence: ['{"order":42}'], toolCalls: [] },
  ]);
});

test('YAML keeps the types in tool calls, and rows may share an anchor', async () => {
  const yaml = `- {output: a, evidence: &faq [007], toolCalls: [{name: pay, ok: true, arguments: {n: 5}}]}\n${'- {output: b, evidence: *faq}\n'.repeat(150)}`;
  const rows = await read('a.yaml', yaml);
  expect(rows[0]?.toolCalls).toEqual([{ name: 'pay', ok: true, arguments: { n: 5 } }]);
  expect(rows[150]?.evidence).toEqual(['007']);
});

test('an empty output is an empty answer, unless the whole column is empty', async () => {
  expect((await read('a.csv', 'input,output\nq,\nr,a')).map(({ output }) => output)).toEqual(['', 'a']);
  expect((await read('a.csv', 'input,output\nq,\nr,')).map(({ output }) => output)).toEqual([undefined, undefined]);
});

test('a mapping names a column, settles a doubt or leaves a field unread', async () => {
  const csv = 'id,Bot said,answer,verdict,GPT\n1,a,ref,pass,"1.250,5"\n1,b,ref,fail,n/a';
  const columns = { output: 'bot_said', label: 'Verdict', id: '', 'recorded.gpt': 'GPT' };
  expect(await read('a.csv', csv, { columns })).toEqual([
    { id: '#1', output: 'a', label: 'pass', recorded: { gpt: 1250.5 } },
    { id: '#2', output: 'b', label: 'fail' },
  ]);
  await expect(read('a.csv', 'output\na', { columns: { label: 'Grade' } })).rejects.toThrow(/no column "Grade"/);
  await expect(read('a.csv', csv, { columns: { ouptut: 'answer' } })).rejects.toThrow(/no field "ouptut"/);
});

test('rows with equal evidence can be grouped', async () => {
  const rows = await read('a.csv', 'output,evidence,group\na,x,\nb,x,\nc,y,\nd,x,own\ne,,', { groupBy: 'evidence' });
  const groups = rows.map(({ group }) => group);
  expect(groups).toEqual([groups[0], groups[0], groups[2], 'own', undefined]);
  expect(new Set(groups).size).toBe(4);
});

test.each<[string, string | Uint8Array, RegExp]>([
  ['a.csv', 'Title\noutput,label\n"a\r\nb",pass\n\nc,maybe', /line 6, column 2: "maybe" is not a label/],
  ['a.csv', 'id,answer,response\n1,a,b', /line 1, column 3: Both "answer" and "response" could be the output/],
  ['a.csv', 'id,output\n7,a\n7,b', /line 3, column 1: Row 1 has the id "7" too/],
  ['a.csv', 'output,label\nYes, we do,pass', /line 2, column 3: The row has 3 cells and the header 2/],
  ['a.csv', 'input,output,label\nq,a', /line 2, column 3: The row has 2 cells/],
  ['a.csv', 'id,output,label\n1,"open,pass\n2,"b",fail\n', /line 2, column 2: A quote is out of place/],
  ['a.csv', 'id,output\n1,a\n2,"open\n3,b\n', /line 3, column 2: A quote is out of place or never closed/],
  ['a.csv', 'output;recorded.r\na;1,250', /line 2, column 2: "1,250" could be 1.250 or 1250/],
  ['a.csv', 'output,recorded.r\na,high', /line 2, column 2: "high" is not a score/],
  ['a.csv', 'id,output,recorded.r\n1,a,2\nTotal,,2', /line 3: This looks like a row of totals/],
  ['a.csv', `output,evidence\na,"['x', 'y"`, /line 2, column 2: evidence is not valid JSON/],
  [
    'a.csv',
    'output,toolCalls\na,"[{""name"":""x"",""ok"":1}]"',
    /line 2, column 2: toolCalls must be a list of \{ name, ok/,
  ],
  ['a.csv', 'foo,bar\n1,2', /line 1: No header names a field in \["foo","bar"\]/],
  ['a.csv', 'output,label\n', /has no rows/],
  ['a.csv', '', /has no rows/],
  ['a.csv', Buffer.concat([Buffer.from('output\né\n'), Buffer.from([0xe9])]), /line 3: This line is not UTF-8/],
  ['a.xlsx', Buffer.from('PK\x03\x04\x14\0\0\0'), /is not a text file/],
  ['a.jsonl', '{"output":"a"}\n\n{"output":"b",}', /line 3, column 15: This is not valid JSON/],
  ['a.jsonl', '{"output":"a"}\n{"output":Nope}', /line 2, column 11: This is not valid JSON/],
  ['a.jsonl', '{"output":"a"}\n{"output":"cut', /line 2, .*ends too soon/],
  ['a.jsonl', '{"output":"a"}\n"b"', /line 2, column 1: A row must be an object/],
  ['a.jsonl', '{"output":"a\\\\","label":1,"label":0}', /line 1, column 27: The key "label" is given twice/],
  ['a.jsonl', '{"id":12345678901234567890,"output":"a"}', /too long to read exactly/],
  ['a.jsonl', '{"output":{"text":"a"}}', /output must be text/],
  ['a.jsonl', '{"text":"a"}', /no input, output or recorded score among \["text"\]/],
  ['a.jsonl', '{"output":"a","drawn":"best"}', /drawn must be one of random, audit, review/],
  ['a.jsonl', `{"output":"a","toolCalls":${'['.repeat(99)}${']'.repeat(99)}}`, /nested more than 64 deep/],
  ['a.json', '[\n {"output": "a"},\n {"output": "b",\n  "label": 2}\n]', /line 4, column 3: 2 is not a label/],
  ['a.yaml', '- output: a\n- output: b\n  label: maybe', /line 3, column 10: "maybe" is not a label/],
  ['a.yaml', '- output: Order #12 has shipped', /line 1, column 11: YAML takes "#12 has shipped" for a comment/],
  ['a.yaml', '- output: Note: this', /line 1, column \d+: .*in quotes/],
  ['a.yaml', '- output: a\n  toolCalls: &c [{name: x, ok: true, result: *c}]', /nested more than 64 deep/],
])('a fault in %s is named with its place (%#)', async (name, content, message) => {
  const error = await read(name, content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConfigError);
  expect(error.message).toContain(name);
  expect(error.message).toMatch(message);
});

test('a row past the limit of size is refused', async () => {
  await expect(read('a.jsonl', `{"output":"${'a'.repeat(9 * 2 ** 20)}"}`)).rejects.toThrow(
    /line 1: .*longer than 8 MiB/,
  );
});

test('a data set tells what it holds, and refuses to go on once its file has changed', async () => {
  const path = join(scratchFolder({ 'a.csv': 'output,lable,recorded.x\na,pass,1\n' }), 'a.csv');
  const dataSet = await readDataSet(path);
  expect(dataSet).toMatchObject({
    size: 1,
    unread: ['lable'],
    recorded: ['x'],
    hash: expect.stringMatching(/^\w{64}$/),
  });
  appendFileSync(path, 'b,fail,0\n');
  await expect(dataSet[Symbol.asyncIterator]().next()).rejects.toThrow(/changed while it was being read/);
  await expect(readDataSet(`${path}x`)).rejects.toThrow(/does not exist/);
});
