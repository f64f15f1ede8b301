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
}

function withDataFlags(command: Command): Command {
  withPolicyFlags(command)
    .argument('<data>', 'a JSON Lines, JSON, CSV, TSV or YAML file, or - for standard input')
    .option(
      '--criterion <text>',
      'a further criterion; with no policy file, in place of the preset (repeatable)',
      repeatable,
    )
    .option('--recorded <name>', "take each row's recorded score of this name in place of a judge")
    .option(
      '--column <field=name>',
      'read a field from a column, such as output=Reply or input=inputs.question; FIELD= reads none (repeatable)',
      repeatable,
    )
    .option('--format <name>', 'jsonl, json, csv, tsv or yaml (default: by the name, else by the content)')
    .option('--group-by <field>', 'group the rows that have no group by equal evidence or input')
    .option('--last-reply', "judge each log's last reply, even if the user spoke after it")
    .option('--concurrency <rows>', 'rows judged at once (default: 4; 1 with an embedded model or a build)')
    .option('--fresh', 'do not resume an unfinished run')
    .option('--quiet', 'do not show progress');
  const timeout = command.options.find(({ long }) => long === '--timeout');
  if (timeout) timeout.description = 'for one row, such as 30s or 2m';
  return command;
}
