// The smallest of coding agents: it reads a task on standard input, and has a model rewrite one file.
//   AGENT_MODEL=openai:NAME node tiny-agent.mjs FILE < task.txt
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadModel } from 'veridict';

const [file] = process.argv.slice(2);
if (!file) giveUp('Name the file to rewrite: node tiny-agent.mjs FILE < task.txt');

const listing = (path) => `${path}:\n\`\`\`js\n${readFileSync(path, 'utf8')}\`\`\``;
const prompt = [
  listing(file),
  ...readdirSync('test').map((name) => listing(join('test', name))),
  await text(process.stdin),
  `Write the new ${file}, and nothing else, in one code block.`,
].join('\n\n');

try {
  const model = await loadModel(process.env.AGENT_MODEL || 'local');
  const reply = await model.chat({
    messages: [{ role: 'user', content: prompt }],
    temperature: 0.5,
    maxOutputTokens: 2000,
  });
  await model.close?.();
  if (reply.finish !== 'stop') giveUp(`The model's reply is incomplete (${reply.finish}).`);
  writeFileSync(file, /```\w*\r?\n(.*?)```/s.exec(reply.text)?.[1] ?? `${reply.text.trim()}\n`);
  console.log(`Rewrote ${file}.`);
} catch (error) {
  giveUp(error.message);
}

function giveUp(message) {
  console.error(message);
  process.exit(1);
}
