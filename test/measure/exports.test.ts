import { join } from 'node:path';
import { expect, test } from 'vitest';
import { factsMatch } from '../../src/index.js';
import { type DataSetOptions, evaluateDataSet, readDataSet } from '../../src/measure/index.js';
import { csvLine, csvLines } from '../../src/measure/report/csv.js';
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
      tool_calls: [{ type: 'tool_call', tool_call_id: 'a', name: 'price', arguments: {} }],
    },
    { input: question, output: answer, toolCalls: [{ name: 'price', result: { usd: 6 }, ok: true }] },
  ],
  [
    'a list for each column',
    'a.json',
    { question: [question, 'b'], answer: [answer, 'b'], contexts: [[context], []] },
    ROW,
  ],
  ["pandas' JSON", 'a.json', { user_input: { 0: question }, response: { 0: answer }, context: { 0: context } }, ROW],
  ["Python's NaN", 'a.jsonl', '{"faithfulness": NaN, "x": [-Infinity], "response": "\\"NaN"}', { output: '"NaN' }],
  ["RAGAS's older CSV", 'a.csv', csv(['answer', 'ground_truths'], [answer, "['$6']"]), { expected: '$6' }],
  [
    "DeepEval's latest run, with tools by name",
    'a.json',
    { testRunData: { testCases: [{ input: question, actualOutput: answer, toolsCalled: ['price'] }] } },
    { output: answer, toolCalls: [{ name: 'price', ok: false }] },
  ],
  [
    "promptfoo's table",
    'a.csv',
    csv(
      ['question', 'context', '[openai:gpt] {{question}}', 'Status', 'Grader Reason'],
      [question, context, answer, 'FAIL', 'No.'],
    ),
    ROW,
  ],
  [
    "promptfoo's chat prompt and structured answer",
    'a.jsonl',
    { prompt: { raw: JSON.stringify([user(question)]) }, vars: { answer: '6' }, response: { output: { usd: 6 } } },
    { input: question, output: '{"usd":6}' },
  ],
  [
    "LangSmith's run of a chain",
    'a.jsonl',
    { inputs: { query: question }, outputs: { query: question, result: answer, source_documents: [context] } },
    ROW,
  ],
  [
    "LangSmith's run of a model",
    'a.jsonl',
    { inputs: { messages: [[user(question)]] }, outputs: { generations: [[{ text: answer }]], llm_output: {} } },
    { input: question, output: answer },
  ],
  [
    "a log of OpenAI's requests",
    'a.jsonl',
    { request: { messages: [user(question)] }, response: { choices: [{ message: bot(answer) }] } },
    { input: question, output: answer },
  ],
  [
    "Azure AI's results for a target",
    'a.json',
    {
      rows: [
        { 'inputs.query': question, 'inputs.response': 'Old.', 'outputs.response': answer, 'outputs.context': context },
      ],
    },
    ROW,
  ],
  ["Azure AI's items", 'a.jsonl', { item: { query: question, response: answer, context } }, ROW],
  [
    "Azure AI's citations",
    'a.jsonl',
    { messages: [user(question), { ...bot(answer), context: { citations: [{ content: 'a' }, { content: 'b' }] } }] },
    {
      evidence: [
        { id: 'document-1', text: 'a' },
        { id: 'document-1.2', text: 'b' },
      ],
    },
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
      [question, '0042', 'a, b', 'x; y', 'pro', 'Good.'],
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

test.each<[string, string, unknown]>([
  ["promptfoo's results", 'a.jsonl', { vars: { question }, response: { error: 'It is down.' } }],
  [
    "promptfoo's table",
    'a.csv',
    csv(['query', '[echo] a', 'Status', 'Grader Reason'], [question, 'It is down.', 'ERROR', '']),
  ],
  [
    "LangSmith's table",
    'a.csv',
    csv(['inputs', 'outputs', 'error'], [JSON.stringify({ question }), 'null', 'It is down.']),
  ],
])('a call that failed in %s is an error row, and still is once exported', async (_, name, content) => {
  const judged = async (file: string, text: string) =>
    (await evaluateDataSet(join(scratchFolder({ [file]: text }), file), { judge: factsMatch(), keepText: true }))
      .results;
  const results = await judged(name, typeof content === 'string' ? content : JSON.stringify(content));
  const erred = [{ status: 'ERROR', code: 'recorded_error', reasoning: expect.stringContaining('It is down.') }];
  expect(results).toMatchObject(erred);
  const exported = [...csvLines(results)].join('');
  expect(await judged('b.csv', exported)).toMatchObject(erred);
  expect(await rowsOf('b.csv', exported, { columns: { output: '' } })).toEqual([{ id: '#1', input: question }]);
});

test('an answer that an export holds under an unknown name is asked for, and not written anew', async () => {
  const row = { inputs: { question }, outputs: { said: answer, took: 3 } };
  await expect(rowsOf('a.jsonl', row)).rejects.toThrow('None of ["outputs.said","outputs.took"] is known');
  const [asCase] = await rowsOf('a.jsonl', row, { columns: { expected: 'outputs.said' } });
  expect(asCase).toEqual({ id: '#1', input: question, expected: answer });
  await expect(rowsOf('a.csv', csv(['query', '[echo] a'], [question, '[PASS] Hi.']))).rejects.toThrow('as JSON');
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
