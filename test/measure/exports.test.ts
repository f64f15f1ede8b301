import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type DataSetOptions, readDataSet } from '../../src/measure/index.js';
import { csvLine } from '../../src/measure/report/csv.js';
import { scratchFolder } from '../support/scratch.js';

async function rowsOf(name: string, content: unknown, options?: DataSetOptions) {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const rows = [];
  for await (const row of await readDataSet(join(scratchFolder({ [name]: text }), name), options)) rows.push(row);
  return rows;
}

const csv = (...lines: string[][]) => lines.map(csvLine).join('');
const user = (content: unknown) => ({ role: 'user', content });
const bot = (content: unknown) => ({ role: 'assistant', content });
const [question, answer, context] = ['Postage?', 'It is $6.', "It's $6."];
const ROW = { input: question, output: answer, evidence: [context] };
const WITH_EXPECTED = { ...ROW, expected: '$6' };

test.each<[string, string, unknown, object]>([
  [
    "RAGAS's CSV",
    'a.csv',
    csv(['user_input', 'retrieved_contexts', 'response', 'reference'], [question, `["It's $6.", 'b']`, answer, '$6']),
    { ...WITH_EXPECTED, evidence: [context, 'b'] },
  ],
  [
    "pandas' print of an array, and of documents",
    'a.csv',
    csv(['answer', 'contexts'], ['x', "['a'\n 'b']"], ['y', "[Document(metadata={'source': 's'}, page_content='c')]"]),
    { evidence: ['a', 'b'] },
  ],
  [
    "RAGAS's conversation",
    'a.json',
    {
      user_input: [
        { type: 'human', content: question },
        { type: 'ai', content: '', tool_calls: [{ name: 'price', args: {} }] },
        { type: 'tool', content: '$6' },
        { type: 'ai', content: answer, tool_calls: null },
      ],
      reference_tool_calls: [{ name: 'price', args: { to: 'UK' } }],
    },
    {
      input: question,
      output: answer,
      toolCalls: [{ name: 'price', result: '$6', ok: true }],
      expectedToolCalls: [{ name: 'price', arguments: { to: 'UK' } }],
    },
  ],
  [
    "DeepEval's test run",
    'a.json',
    {
      testCases: [
        {
          ...{ input: question, actualOutput: answer, expectedOutput: '$6' },
          ...{ context: ['Ideal.'], retrievalContext: [context] },
          toolsCalled: [{ name: 'price', inputParameters: { to: 'UK' }, output: 'Error: down' }],
        },
      ],
    },
    { ...WITH_EXPECTED, toolCalls: [{ name: 'price', arguments: { to: 'UK' }, ok: false }] },
  ],
  [
    "DeepEval's CSV with only a context",
    'a.csv',
    csv(['input', 'actual_output', 'retrieval_context', 'context'], [question, answer, '', context]),
    ROW,
  ],
  [
    "promptfoo's results",
    'a.json',
    {
      evalId: 'e',
      results: {
        prompts: [{ raw: 'x' }],
        results: [{ prompt: { raw: 'Say: Postage?' }, vars: { question, context }, response: { output: answer } }],
      },
    },
    ROW,
  ],
  [
    "LangSmith's lines",
    'a.jsonl',
    { inputs: { question }, outputs: { answer, context: [{ page_content: context }] }, reference_outputs: { a: '$6' } },
    { ...WITH_EXPECTED, evidence: [{ text: context }] },
  ],
  [
    "LangSmith's CSV of an experiment",
    'a.csv',
    csv(['inputs', 'outputs'], [JSON.stringify({ question, context }), `{'output': '${answer}'}`]),
    ROW,
  ],
  [
    "LangSmith's CSV of a data set",
    'a.csv',
    csv(['input_question', 'input_context', 'output_answer'], [question, context, answer]),
    ROW,
  ],
  [
    "an agent's state",
    'a.jsonl',
    { inputs: { messages: [user(question)] }, outputs: { messages: [user(question), bot(answer)] } },
    { input: question, output: answer },
  ],
  [
    "Azure AI's results",
    'a.json',
    {
      rows: [
        { 'inputs.query': question, 'inputs.response': answer, 'inputs.context': context, 'inputs.ground_truth': '$6' },
      ],
    },
    WITH_EXPECTED,
  ],
  [
    "Azure AI's conversation",
    'a.jsonl',
    { conversation: { messages: [user(question), { ...bot(answer), context }] } },
    { ...ROW, evidence: [{ text: context }] },
  ],
  [
    "Azure AI's agent",
    'a.jsonl',
    {
      query: question,
      response: [
        bot([{ type: 'tool_call', tool_call_id: 'a', name: 'price', arguments: {} }]),
        { role: 'tool', tool_call_id: 'a', content: [{ type: 'tool_result', tool_result: { usd: 6 } }] },
        bot([{ type: 'text', text: answer }]),
      ],
    },
    { input: question, output: answer, toolCalls: [{ name: 'price', result: { usd: 6 }, ok: true }] },
  ],
  [
    'a log in a cell',
    'a.csv',
    csv(['messages'], [`[{'role': 'user', 'content': 'Postage?'}, {'role': 'assistant', 'content': 'It is $6.'}]`]),
    { input: question, output: answer },
  ],
  [
    'a test case',
    'a.csv',
    csv(
      ['question', 'Expected answer', 'expected tools', 'tags', 'metadata.plan', 'label'],
      [question, '0042', 'a, b', 'x; y', 'pro', 'Good'],
    ),
    {
      expected: '0042',
      expectedToolCalls: [{ name: 'a' }, { name: 'b' }],
      tags: ['x', 'y'],
      metadata: { plan: 'pro' },
      label: 'pass',
    },
  ],
])('%s loads as it is', async (_, name, content, row) => {
  expect((await rowsOf(name, content))[0]).toMatchObject(row);
});

test('a dotted column reaches into objects, lists and cells', async () => {
  const columns = { input: 'run.ask', output: 'response.choices[0].message.content' };
  const response = { choices: [{ message: bot(answer) }] };
  const expected = [{ id: '#1', input: question, output: answer }];
  expect(await rowsOf('a.jsonl', { run: { ask: question }, response }, { columns })).toEqual(expected);
  const table = csv(['run', 'response'], [`{'ask': '${question}'}`, JSON.stringify(response)]);
  expect(await rowsOf('a.csv', table, { columns })).toEqual(expected);
  await expect(rowsOf('a.jsonl', { output: 'a' }, { columns: { input: 'run.ask' } })).rejects.toThrow('no column');
});

test('a column that only shares a common name is no fault, and never displaces a field', async () => {
  const given = { output: 'a', conversation: 'c-17', prediction: 'b', input_id: 3, tags: [{}] };
  expect(await rowsOf('a.jsonl', given)).toEqual([{ id: '#1', output: 'a' }]);
});

test('a log that ends with the user is answered, unless it has a label or its last reply is asked for', async () => {
  const messages = [user(question), bot(answer), user('Bye.')];
  const outputOf = async (row: object, options?: DataSetOptions) => (await rowsOf('a.jsonl', row, options))[0]?.output;
  expect(await outputOf({ messages })).toBeUndefined();
  expect(await outputOf({ messages, label: 'Bad' })).toBe(answer);
  expect(await outputOf({ messages }, { lastReply: true })).toBe(answer);
});

test('rows share an anchor, and aliases that multiply are still refused', async () => {
  const shared = await rowsOf(
    'a.yaml',
    '- &a { evidence: &e one, output: x }\n- { <<: *a }\n- { output: &e two, input: *e }',
  );
  expect(shared).toMatchObject([{}, { evidence: ['one'] }, { input: 'two' }]);
  const levels = Array.from({ length: 9 }, (_, at) => `l${at + 1}: &l${at + 1} [${`*l${at},`.repeat(9)}]`);
  await expect(rowsOf('a.yaml', `output: &l0 x\n${levels.join('\n')}`)).rejects.toThrow('fewer aliases');
});
