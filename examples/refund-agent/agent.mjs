// A refund agent behind a guard. It needs no key: the embedded model reads the request, unless AGENT_MODEL names another.
//   node agent.mjs "Please refund order A-1002."
//   node agent.mjs approve        or: deny
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { folderApprover, loadModel, nonEmpty, selfEvaluating } from 'veridict';
import { tools } from './shop.mjs';

const FOLDER = '.veridict/refunds';
const approver = folderApprover(FOLDER, { expiresIn: '1h' });
const checkpointFile = (id) => join(FOLDER, `${id}.run.json`);
let model;

/** Has the model fill in one argument. A small model cannot choose among tools, so the order of the calls is fixed. */
async function argument(name, type, question, text, signal) {
  model ??= await loadModel(process.env.AGENT_MODEL || 'local');
  const schema = { type: 'object', properties: { [name]: { type } }, required: [name], additionalProperties: false };
  const messages = [{ role: 'user', content: `${text}\n\n${question} Answer in JSON.` }];
  return JSON.parse((await model.chat({ messages, schema, temperature: 0, maxOutputTokens: 40 }, { signal })).text)[
    name
  ];
}

async function refund(args) {
  const { error, refunded } = await tools.issue_refund(args);
  if (!error) return `I have refunded $${refunded} for order ${args.order_id}.`;
  console.log(`(The guard tells the agent: ${error.replaceAll('\n', ' ')})`);
  return `I am sorry, I could not refund order ${args.order_id}.`;
}

const assistant = selfEvaluating({
  approver,
  mandatory: [nonEmpty()],
  async generate({ input, resumed, signal }) {
    if (resumed) return refund(resumed[0].arguments);
    const request = `A customer writes: ${input}`;
    const order_id = await argument('order_id', 'string', 'What is the id of the order?', request, signal);
    const order = await tools.lookup_order({ order_id });
    if (order.error) return 'I cannot find that order. Please check its number.';
    const facts = `${request}\nThe order's total is $${order.total}.`;
    return refund({
      order_id,
      amount: await argument('amount', 'number', 'How many dollars should be refunded?', facts, signal),
    });
  },
});

async function show({ response, status, message, pending = [], checkpoint }) {
  console.log(response ?? `${status}: ${message}`);
  if (status === 'FAILED') process.exitCode = 1;
  for (const { id, name, arguments: args } of pending) {
    await mkdir(FOLDER, { recursive: true });
    await writeFile(checkpointFile(id), JSON.stringify(checkpoint));
    console.log(`Pending: ${name} ${JSON.stringify(args)}. Run this again with "approve" or "deny".`);
  }
}

const [said = 'Please refund order A-1001.'] = process.argv.slice(2);
if (said === 'approve' || said === 'deny') {
  const [held] = await approver.pending();
  if (held) {
    const checkpoint = JSON.parse(await readFile(checkpointFile(held.id), 'utf8'));
    await approver[said](held.id);
    await show(await assistant.resume(checkpoint));
    await rm(checkpointFile(held.id));
  } else console.log('No call is waiting.');
} else await show(await assistant.run({ input: said }));
await model?.close?.();
