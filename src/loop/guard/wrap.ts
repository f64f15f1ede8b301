import { type Context, type ToolCall, toContext } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { type Denial, denialIn } from '../../judges/actions/calls.js';
import { conversationBefore, readConversation, requestOf } from '../../text/conversation/read.js';
import { quote } from '../../text/quoting.js';
import { type Answer, type Checker, type Invocation, Session } from './session.js';

type Fields = Record<string, unknown>;
type Callable = (...parameters: unknown[]) => unknown;

type WrappedTool<Tool> = Tool extends (...parameters: infer Parameters) => infer Result
  ? (...parameters: Parameters) => Promise<Awaited<Result> | Denial>
  : Tool;

/** The same tools, guarded. A plain function becomes asynchronous, and may give a `Denial`. */
export type Wrapped<Tools> = Tools extends (...parameters: never[]) => unknown
  ? WrappedTool<Tools>
  : Tools extends { readonly invoke: unknown } | { readonly asTool: unknown }
    ? Tools
    : { [Name in keyof Tools]: WrappedTool<Tools[Name]> };

/** A framework's account of the run in which it calls a tool. */
interface Found {
  /** An object that the calls of one step, or of one run, share. */
  readonly key: unknown;
  readonly messages?: unknown;
}

type Call = (invocation: Invocation, found?: Found) => Promise<Answer>;

/** Guards a tool, a list or a record of tools, or an agent of the OpenAI Agents SDK. */
export function wrapTools(guard: Checker, given: unknown, runs: WeakMap<object, Session>): unknown {
  const contextIn = (messages: unknown): Context => {
    const conversation = readConversation(messages ?? [], { toolFailed: (call) => guard.failed(call) });
    // This leaves out the calls that have no result yet, which are the very ones being made.
    return toContext(requestOf(conversationBefore(conversation, Number.POSITIVE_INFINITY)));
  };
  let own: Session | undefined;
  let hasWarned = false;
  // A judge that needs the user's words denies every call without them, and only the agent would hear of it.
  async function outsideRun(session: Session, invocation: Invocation): Promise<Answer> {
    const answer = await session.call(guard, invocation);
    if (hasWarned || !('denial' in answer) || answer.denial.decision !== 'DENY' || session.context.input) return answer;
    hasWarned = true;
    process.emitWarning(
      `A call to ${quote(invocation.name)} was denied by a guard that could not see the conversation. If its judges ` +
        'need that, use guard.run(context, work), or guard.wrap(agent) with the OpenAI Agents SDK.',
      'VeridictWarning',
    );
    return answer;
  }
  const call: Call = (invocation, found) => {
    const current = Session.current();
    // In the loop the agent's messages hold a refused draft and its feedback, which must bear nothing out.
    const seen = (): readonly ToolCall[] => contextIn(found?.messages).toolCalls ?? [];
    if (current) return current.call(guard, found?.messages ? { ...invocation, seen } : invocation);
    if (typeof found?.key !== 'object' || found.key === null) {
      own ??= new Session({});
      return outsideRun(own, invocation);
    }
    const session = runs.get(found.key) ?? new Session(contextIn(found.messages));
    runs.set(found.key, session);
    return outsideRun(session, invocation);
  };

  function wrapOne(tool: unknown, key?: string): unknown {
    const fields = tool as Fields | undefined;
    const name = typeof tool === 'function' || isAiSdkTool(tool) ? (key ?? fields?.name) : (fields?.name ?? key);
    if (typeof name !== 'string' || name === '') {
      throw new ConfigError('guard.wrap() needs each tool with its name: pass an object, as in wrap({ refund }).');
    }
    if (typeof tool === 'function') return wrapFunction(tool as Callable, name, call);
    if (isAiSdkTool(tool)) return wrapAiSdkTool(tool, name, call);
    if (isRecord(tool) && typeof tool._call === 'function') return wrapLangChainTool(tool, name, call);
    if (isRecord(tool) && tool.type === 'function' && typeof tool.invoke === 'function') {
      return wrapAgentsTool(tool, name, call);
    }
    const rules = guard.tools.get(name);
    if (isRecord(tool) && rules?.readOnly && rules.gates.length === 0) return tool;
    throw new ConfigError(
      `The tool ${quote(name)} has no function that runs here, so it cannot be guarded: leave it out of guard.wrap().`,
    );
  }

  if (Array.isArray(given)) return given.map((tool) => wrapOne(tool));
  if (typeof given === 'function') return wrapOne(given);
  if (!isRecord(given)) throw new ConfigError('guard.wrap() takes a tool, or a list or an object of tools.');
  if (typeof given.asTool === 'function' && Array.isArray(given.tools)) {
    // The OpenAI Agents SDK shows a tool nothing of the conversation. It tells the agent's listeners.
    const agent = (given.clone as Callable)({ tools: given.tools.map((tool) => wrapOne(tool)) }) as Fields;
    (agent.on as Callable)('agent_start', (runContext: object, _agent: unknown, input: unknown) => {
      runs.set(runContext, new Session(contextIn(input)));
    });
    return agent;
  }
  if (typeof given.invoke === 'function' || (isAiSdkTool(given) && 'inputSchema' in given)) return wrapOne(given);
  return Object.fromEntries(Object.entries(given).map(([name, tool]) => [name, wrapOne(tool, name)]));
}

function isAiSdkTool(tool: unknown): tool is Fields & { readonly execute: Callable } {
  return isRecord(tool) && typeof tool.execute === 'function';
}

function resultOf(answer: Answer): unknown {
  return 'denial' in answer ? answer.denial : 'recalled' in answer ? answer.recalled : answer.returned;
}

/** A tool that takes no object with named fields is judged as if its argument were named `input`. */
function named(input: unknown): unknown {
  return input === undefined || isRecord(input) ? input : { input };
}

/** A tool that streams has done its work only when its last result has come. */
async function finished(returned: unknown): Promise<unknown> {
  const result = await returned;
  if (!isRecord(result) || !(Symbol.asyncIterator in result) || typeof result.next !== 'function') return result;
  let last: unknown;
  for (;;) {
    const { done, value } = (await result.next()) as IteratorResult<unknown, unknown>;
    if (done) return value ?? last;
    last = value;
  }
}

function wrapFunction(tool: Callable, name: string, call: Call): Callable {
  async function guarded(this: unknown, ...parameters: unknown[]): Promise<unknown> {
    const [first, ...rest] = parameters;
    // Further objects after the arguments are a caller's options, such as a signal.
    const isOne = rest.length === 0 || (isRecord(first) && rest.every((more) => more === undefined || isRecord(more)));
    const run = (): Promise<unknown> => finished(tool.apply(this, parameters));
    return resultOf(await call({ name, arguments: named(isOne ? first : parameters), run }));
  }
  return Object.defineProperty(guarded, 'name', { value: name });
}

function wrapAiSdkTool(tool: Fields & { readonly execute: Callable }, name: string, call: Call): Fields {
  const { toModelOutput } = tool;
  const wrapped: Fields = {
    ...tool,
    async execute(input: unknown, options?: { messages?: unknown[]; abortSignal?: AbortSignal }): Promise<unknown> {
      const { messages, abortSignal: signal } = options ?? {};
      const run = (): Promise<unknown> => finished(tool.execute(input, options));
      const answer = await call(
        { name, arguments: named(input), signal, run },
        { key: messages?.length && messages, messages },
      );
      // A result from the conversation has been through toModelOutput already.
      return 'recalled' in answer && toModelOutput ? { earlierResult: answer.recalled } : resultOf(answer);
    },
  };
  if (typeof toModelOutput !== 'function') return wrapped;
  wrapped.toModelOutput = (options: { output: unknown }): unknown => {
    const { output } = options;
    const isOurs = denialIn(output) || (isRecord(output) && 'earlierResult' in output);
    return isOurs ? { type: 'json', value: output } : toModelOutput.call(tool, options);
  };
  return wrapped;
}

function wrapLangChainTool(tool: Fields, name: string, call: Call): Fields {
  const hasArtifact = tool.responseFormat === 'content_and_artifact';
  const copy: Fields = Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool));
  // Every way of invoking a tool ends in _call, with the arguments as its schema parsed them.
  copy._call = async (input: unknown, manager: unknown, config?: Fields): Promise<unknown> => {
    const scratchpad = (config?.configurable as Fields | undefined)?.__pregel_scratchpad as Fields | undefined;
    const state = config?.state ?? scratchpad?.currentTaskInput;
    const listed = isRecord(state) ? state.messages : state;
    const messages = Array.isArray(listed) ? listed : undefined;
    const invocation: Invocation = {
      name,
      arguments: named(input),
      signal: config?.signal as AbortSignal | undefined,
      run: () => finished((tool._call as Callable)(input, manager, config)),
      resultIn(returned) {
        const content = hasArtifact && Array.isArray(returned) ? returned[0] : returned;
        if (!isRecord(content) || !('tool_call_id' in content)) return content;
        return content.status === 'error' ? { error: content.content } : content.content;
      },
    };
    const answer = await call(invocation, { key: messages?.at(-1), messages });
    // A message or a command of the earlier call carries that call's id, so only its result is given again.
    if (
      'returned' in answer &&
      !(answer.isRepeat && isRecord(answer.returned) && answer.returned.lc_direct_tool_output)
    ) {
      return answer.returned;
    }
    const result = 'returned' in answer ? invocation.resultIn?.(answer.returned) : resultOf(answer);
    const text = typeof result === 'string' ? result : JSON.stringify(result ?? null);
    return hasArtifact ? [text, undefined] : text;
  };
  return copy;
}

function wrapAgentsTool(tool: Fields, name: string, call: Call): Fields {
  return {
    ...tool,
    async invoke(runContext: unknown, input: string, details?: { signal?: AbortSignal }): Promise<unknown> {
      const run = async (): Promise<unknown> => (tool.invoke as Callable)(runContext, input, details);
      return resultOf(await call({ name, arguments: input, signal: details?.signal, run }, { key: runContext }));
    },
  };
}
