// Grows a check of a Spring Boot project from one file judge to a jury of four. It needs Maven and Java 17 or later.
// Usage: node examples/spring-boot/tutorial.mjs [--model NAME]
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { allOf, jury, loadModel, majority } from 'veridict';
import { build, correctness, fileContent, fileExists } from 'veridict/workspace';

const CONTROLLER = 'src/main/java/com/example/greeting/HelloController.java';
const { values } = parseArgs({ options: { model: { type: 'string', default: 'local' } } });

// A copy, so that the last step can break it.
const workspace = await mkdtemp(join(tmpdir(), 'veridict-tutorial-'));
const context = {
  input: 'Create a Spring Boot REST controller whose GET /hello answers "Hello, World!".',
  output: 'I added HelloController, which serves GET /hello.',
  workspace,
};
let model;
try {
  await cp(new URL('project', import.meta.url), workspace, { recursive: true });

  const exists = fileExists(CONTROLLER);
  await step('1. One judge: is the file there?', exists);

  const annotated = fileContent(CONTROLLER, { contains: '@RestController' });
  await step('2. An empty file would pass that, so look inside it.', allOf(exists, annotated));

  const compiles = build({ tool: 'maven', args: ['clean', 'compile'] });
  await step('3. So would a file of nonsense, so compile it.', allOf(exists, annotated, compiles));

  model = await loadModel(values.model);
  const done = jury({
    strategy: majority(),
    members: [
      { judge: exists, weight: 1 },
      // Only `required` makes a member impossible to outvote. By weight alone, the others win 3.5 to 2.
      { judge: compiles, weight: 2, required: true },
      { judge: annotated, weight: 1 },
      { judge: correctness(model), weight: 1.5 },
    ],
  });
  const good = await step('4. Code can compile and miss the goal, so add a model, and let the four vote.', done);

  const source = await readFile(join(workspace, CONTROLLER), 'utf8');
  await writeFile(join(workspace, CONTROLLER), source.replace('"!";', '"!"'));
  const broken = await step('5. The same jury, after a semicolon is taken out.', done);

  process.exitCode = good === 'PASS' && broken === 'FAIL' ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await model?.close?.();
  await rm(workspace, { recursive: true, force: true });
}

async function step(title, judge) {
  console.log(`\n${title}`);
  const judgment = await judge.evaluate(context);
  console.log(`${judgment.status} ${judgment.name}: ${judgment.reasoning.split('\n')[0]}`);
  for (const { status, name, weight, reasoning } of judgment.checks) {
    const vote = weight === undefined ? '' : ` (weight ${weight})`;
    console.log(`  ${status} ${name}${vote}: ${reasoning.replaceAll('\n', '\n      ')}`);
  }
  return judgment.status;
}
