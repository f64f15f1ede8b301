import type { Command } from 'commander';
import { type Finish, repeatable, withPolicyFlags } from './shared.js';

export function addMeasureCommands(program: Command, finish: Finish): void {
  withDataFlags(program.command('eval'))
    .description('judge a data set; with labels, measure the judge; with no outputs, run the loop')
    .option('--threshold <score>', 'with --recorded: accept a score at or above this (default: 0.5)')
    .option('--max-false-accept <rate>', 'fail if more of the "fail" rows are accepted, such as 0.05 or 5%')
    .option('--max-false-reject <rate>', 'fail if more of the "pass" rows are refused')
    .option('--min-pass-rate <rate>', 'fail if fewer of all rows pass')
    .option('--min-balanced-accuracy <rate>', 'fail if balanced accuracy is lower')
    .option('--min-auroc <rate>', 'fail if AUROC is lower')
    .option('--max-error-rate <rate>', 'the share of rows that may end in an error (default: 0)')
    .option('--baseline <file>', 'compare, row by row, with a result that --out wrote')
    .option('--fail-on-regression', 'fail if the result is worse than the baseline by more than noise')
    .option('--fail-on-new-failure', 'fail if any row fails that did not fail in the baseline')
    .option('--out <file>', 'write the result, with every row, as JSON')
    .option('--no-text', "leave the rows' own texts out of --out")
    .option('--junit <file>', 'write each row and gate as a test case in JUnit XML')
    .option('--report <file>', 'write a self-contained HTML report')
    .option('--csv <file>', "write each row's result as CSV")
    .action(async (data, flags) => finish(await (await import('../eval.js')).evalCommand(data, flags)));

  withDataFlags(program.command('calibrate'))
    .description('pick a threshold that keeps false accepts within a limit, and write a certificate')
    .requiredOption('--max-false-accept <rate>', 'the limit on accepted "fail" rows, such as 0.05 or 5%')
    .option('--confidence <level>', 'how sure the bound is', '0.95')
    .option('--max-false-reject <rate>', 'the limit on "pass" rows that fail outright; the doubtful go to a person')
    .option('--out <file>', 'where to write the certificate (default: veridict.certificate.json)')
    .option('--report <file>', 'write a self-contained HTML report')
    .action(async (data, flags) => finish(await (await import('../calibrate.js')).calibrate(data, flags)));

  withFileFlags(program.command('fit'))
    .description('fit the embedded grounding judge to your labels, and write its weights if they gain anything')
    .option('--out <file>', 'where to write the weights (default: veridict.weights.json)')
    .option('--judge-model <name>', 'the embedded checker (default: local)')
    .option('--group-by <field>', 'group the rows that have no group by equal evidence or input')
    .option('--quiet', 'do not show progress')
    .option('--json', 'print the result as JSON')
    .action(async (data, flags) => finish(await (await import('../fit.js')).fit(data, flags)));

  addInspectCommands(program, finish);
}

/** The commands for a team that has no labels yet. */
function addInspectCommands(program: Command, finish: Finish): void {
  program
    .command('compare')
    .description('set two results of eval side by side, row by row')
    .argument('<a>', 'a result that eval --out wrote')
    .argument('<b>', 'another, of the same rows')
    .option('--judge-model <name>', 'ask this model which answer is better, in both orders')
    .option('--criterion <text>', 'what makes an answer better (repeatable)', repeatable)
    .option('--policy <file>', "take the judge's provider and recordings from this policy")
    .option('--timeout <duration>', 'for one question to the judge, such as 30s or 2m')
    .option('--report <file>', 'write a self-contained HTML report')
    .option('--json', 'print the result as JSON')
    .action(async (a, b, flags) => finish(await (await import('../compare.js')).compare(a, b, flags)));

  withDataFlags(program.command('probe'), { takesScores: false })
    .description('seed known faults into answers that pass, and see which the policy catches')
    .option('--rows <count>', 'the most rows to start from', '100')
    .option('--min-caught <rate>', 'fail if fewer of any kind of fault are caught, such as 0.9 or 90%')
    .option('--out <file>', 'write the seeded rows as JSON Lines')
    .action(async (data, flags) => finish(await (await import('../probe.js')).probe(data, flags)));

  withFileFlags(program.command('label'))
    .description("label a file's answers in a page, with the verdicts hidden")
    .option('--out <file>', 'leave the file as it is, and keep its rows and their labels in this JSON Lines file')
    .option('--port <number>', 'the port on this machine; 0 takes a free one', '0')
    .action(async (data, flags) => finish(await (await import('../label.js')).label(data, flags)));
}

function withFileFlags(command: Command): Command {
  return command
    .argument('<data>', 'a JSON Lines, JSON, CSV, TSV or YAML file, or - for standard input')
    .option(
      '--column <field=name>',
      'read a field from a column, such as output=Reply or input=inputs.question; FIELD= reads none (repeatable)',
      repeatable,
    )
    .option('--format <name>', 'jsonl, json, csv, tsv or yaml (default: by the name, else by the content)')
    .option('--last-reply', "take each log's last reply, even if the user spoke after it");
}

function withDataFlags(command: Command, { takesScores = true } = {}): Command {
  withFileFlags(withPolicyFlags(command)).option(
    '--criterion <text>',
    'a further criterion; with no policy file, in place of the preset (repeatable)',
    repeatable,
  );
  if (takesScores)
    command.option('--recorded <name>', "take each row's recorded score of this name in place of a judge");
  command
    .option('--group-by <field>', 'group the rows that have no group by equal evidence or input')
    .option('--concurrency <rows>', 'rows judged at once (default: 4; 1 with an embedded model or a build)')
    .option('--fresh', 'do not resume an unfinished run')
    .option('--quiet', 'do not show progress');
  const timeout = command.options.find(({ long }) => long === '--timeout');
  if (timeout) timeout.description = 'for one row, such as 30s or 2m';
  return command;
}
