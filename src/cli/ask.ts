import { existsSync } from 'node:fs';
import type { Evidence } from '../core/context.js';
import { formatDuration } from '../core/duration.js';
import { ConfigError } from '../core/errors.js';
import type { LoopEvent } from '../loop/events.js';
import { endedInFault, type Outcome, type Reason } from '../loop/outcome.js';
import type { StreamEvent } from '../loop/stream/events.js';
import { isBlank } from '../text/characters.js';
import { EXIT, type ExitStatus } from './exit.js';
import { flagFolder, readFlagFile, requireOneStandardInput } from './input.js';
import type { PolicyFlags } from './policy-flags.js';
import { painter, printable, printJson, say } from './terminal.js';
import { renderTree } from './tree.js';
import { withPolicy } from './with-policy.js';

export interface AskFlags extends PolicyFlags {
  readonly info?: readonly string[];
  readonly infoFile?: readonly string[];
  readonly expected?: string;
  readonly workspace?: string;
  readonly quiet?: boolean;
  readonly stream?: boolean;
}

const EXPLANATIONS: Readonly<Partial<Record<Reason, string>>> = {
  rejected: 'A judge ruled that this request must not be served.',
  review_required: 'A judge ruled that a person must decide.',
  attempts_exhausted: 'No draft passed the mandatory judges.',
  no_progress: 'A draft that had already failed came back unchanged.',
};

export async function ask(question: string, flags: AskFlags): Promise<ExitStatus> {
  if (isBlank(question)) throw new ConfigError('The question is blank: write it in quotes after "ask".');
  const { info = [], infoFile = [] } = flags;
  requireOneStandardInput(infoFile);
  for (const text of info.filter(existsSync)) {
    say(`Warning: --info takes the information itself: to read the file, write --info-file ${text}.`);
  }
  const evidence: Evidence[] = [...info];
  for (const path of infoFile) evidence.push({ id: path, text: await readFlagFile(path, '--info-file') });
  const request = {
    input: question,
    expected: flags.expected,
    evidence: evidence.filter((piece) => !isBlank(typeof piece === 'string' ? piece : piece.text)),
    workspace: flags.workspace === undefined ? undefined : await flagFolder(flags.workspace),
  };
  const showsSteps = !flags.quiet && (!flags.json || process.stderr.isTTY);
  // While the policy's modules run, process.stdout leads to standard error.
  const write = process.stdout.write.bind(process.stdout);
  const print = (text: string): void => void write(process.stdout.isTTY ? printable(text) : text);
  const printEvent = (event: StreamEvent<unknown>): void => void write(`${JSON.stringify(event)}\n`);
  let hasPrinted = false;
  const onText = (text: string): void => {
    hasPrinted = true;
    if (flags.json) printEvent({ type: 'text', text });
    else print(text);
  };
  const outcome = await withPolicy(flags, { workspace: request.workspace }, async (policy, signal) => {
    const streams = flags.stream || (policy.outline.rehearsed.stream !== undefined && !flags.json);
    // The steps would break into the answer's lines.
    const listeners = streams ? { onText } : { onEvent: showsSteps ? showStep : undefined };
    return (await policy.assistant()).run(request, { signal, ...listeners });
  });
  if (hasPrinted && !flags.json) print('\n');
  report(outcome, flags);
  const closing = outcome.fallback ?? (hasPrinted ? null : outcome.response);
  if (flags.json && flags.stream) printEvent({ type: 'outcome', outcome });
  else if (flags.json) printJson(outcome);
  else if (closing !== null) print(`${closing}\n`);
  if (outcome.status === 'ACCEPTED') return EXIT.passed;
  if (outcome.reason === 'cancelled') return EXIT.interrupted;
  return endedInFault(outcome) ? EXIT.couldNotJudge : EXIT.notPassed;
}

function report(outcome: Outcome<unknown>, { json }: AskFlags): void {
  const { status, reason, attempts, usage } = outcome;
  if (outcome.selfJudged && !endedInFault(outcome)) {
    say(
      'Warning: the same model writes and judges, and may overlook its own mistakes: name another with --judge-model.',
    );
  }
  const tokens = usage.inputTokens + usage.outputTokens;
  const cost = `${attempts} attempt${attempts === 1 ? '' : 's'}, ${formatDuration(outcome.durationMs)}, ${tokens} tokens`;
  const why = outcome.message ?? EXPLANATIONS[reason];
  if (!json || endedInFault(outcome)) say(why ? `${status} (${reason}; ${cost}): ${why}` : `${status} (${cost})`);
  const missing = outcome.code === 'missing_context' && /context\.(workspace|expected)\b/.exec(why ?? '')?.[1];
  if (missing) say(`veridict: Supply context.${missing} with --${missing}.`);
}

/** Shows each step of a run on standard error, as it happens. */
function showStep(event: LoopEvent): void {
  process.stderr.write(render(event, process.stderr));
}

function render(event: LoopEvent, stream: NodeJS.WriteStream): string {
  const paint = painter(stream);
  switch (event.type) {
    case 'attempt':
      return `${paint('bold', `Attempt ${event.attempt} of ${event.maxAttempts}`)}\n`;
    case 'draft':
      return `${printable(event.draft).replace(/^/gm, paint('dim', '  > '))}\n`;
    case 'judgment': {
      const { judgment, mandatory } = event;
      const shown = mandatory ? judgment : { ...judgment, name: `${judgment.name}, preferred` };
      return renderTree(shown, { stream, brief: true, depth: 1 });
    }
    case 'evaluation':
      return `  Decision: ${paint('bold', event.evaluation.decision)}\n\n`;
    case 'outcome':
      return '';
  }
}
