import { createContext, Script } from 'node:vm';
import { timeLeft } from '../core/deadline.js';
import { VeridictError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { Generation, Generator } from '../loop/generator.js';
import { readCall } from '../text/conversation/read.js';
import { firstFew, quote } from '../text/quoting.js';

/** A team's own function as a generator. It may report calls and evidence as loosely as an endpoint may. */
export function moduleGenerator(bot: Generator): Generator {
  const stoppable = stopper();
  return async (request) => {
    const returned: unknown = await stoppable(() => bot(request), timeLeft(request.signal));
    if (typeof returned === 'string' || isStream(returned)) return returned as string;
    if (!isRecord(returned) || typeof returned.output !== 'string') {
      const remedy = 'return a string, or { output } with a string';
      throw new VeridictError('invalid_draft', `The bot returned ${described(returned)}: ${remedy}.`);
    }
    const { toolCalls, evidence } = returned;
    return {
      ...returned,
      output: returned.output,
      toolCalls: Array.isArray(toolCalls) ? toolCalls.map(readCall) : toolCalls,
      evidence: typeof evidence === 'string' ? [evidence] : evidence,
    } as Generation;
  };
}

/** No timer fires while code loops without awaiting. The engine can end it, as far as its first `await`. */
function stopper(): (call: () => unknown, ms: number) => unknown {
  const [script, scope] = [new Script('call()'), createContext()];
  return (call, ms) => {
    scope.call = call;
    try {
      const timeout = Number.isFinite(ms) ? Math.max(1, Math.ceil(ms)) : undefined;
      return script.runInContext(scope, { timeout, displayErrors: false });
    } catch (thrown) {
      if (!isRecord(thrown) || thrown.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw thrown;
      throw new VeridictError('timeout', 'The bot was still computing at the deadline: look for an endless loop.');
    }
  };
}

function isStream(value: unknown): boolean {
  return isRecord(value) && !('output' in value) && (Symbol.asyncIterator in value || 'next' in value);
}

// A caller of the service reads this, so it holds no value.
function described(value: unknown): string {
  if (value == null) return 'nothing';
  if (Array.isArray(value)) return 'a list';
  if (!isRecord(value)) return `a ${typeof value}`;
  if ('output' in value) return `${described(value.output)} as its output`;
  const keys = Object.keys(value).map(quote);
  return keys.length > 0 ? `an object with the keys ${firstFew(keys, 8).join(', ')}` : 'an empty object';
}
