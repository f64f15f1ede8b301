import type { LoopEvent } from '../loop/events.js';
import { painter, printable } from './terminal.js';
import { renderTree } from './tree.js';

/** Shows each step of a run on standard error, as it happens. */
export function showStep(event: LoopEvent): void {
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
