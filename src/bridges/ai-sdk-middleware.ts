import type { Context } from '../core/context.js';
import { requireKnownOptions } from '../core/options.js';
import { withoutAbsent } from '../core/record.js';
import { finishWord } from '../models/ai-sdk.js';
import { readFinish } from '../models/finish.js';
import {
  type MiddlewareOptions,
  type MiddlewarePolicy,
  type Piece,
  type Turn,
  type TurnResult,
  turnChecker,
} from './checked-turn.js';
import { fieldsOf, recordsOf } from './reading.js';

/** What `wrapLanguageModel` takes, in AI SDK 6 and 7. */
export interface AiSdkMiddleware {
  readonly specificationVersion: 'v3';
  wrapGenerate<Result>(call: { doGenerate(): PromiseLike<Result>; params: object; model: object }): Promise<Result>;
  wrapStream<Result>(call: { doStream(): PromiseLike<Result>; params: object; model: object }): Promise<Result>;
}

type Part = Record<string, unknown>;

interface SdkModel {
  readonly modelId: string;
  doGenerate(params: object): PromiseLike<Part>;
  doStream(params: object): PromiseLike<Part & { readonly stream: ReadableStream<Part> }>;
}

/**
 * Puts a policy around `generateText` and `streamText`. The system prompt and the tools' results are the evidence.
 *
 * @example const model = wrapLanguageModel({ model: openai('NAME'), middleware: aiSdkMiddleware(await loadPolicy('veridict.yaml')) });
 */
export function aiSdkMiddleware(policy: MiddlewarePolicy, options: MiddlewareOptions = {}): AiSdkMiddleware {
  requireKnownOptions('aiSdkMiddleware()', options, ['onOutcome']);
  const check = turnChecker('aiSdkMiddleware()', policy, options);
  return {
    specificationVersion: 'v3',
    wrapGenerate: ({ params, model }) => generate(check, model as SdkModel, params as Part) as Promise<never>,
    wrapStream: ({ params, model }) => stream(check, model as SdkModel, params as Part) as Promise<never>,
  };
}

type Check = ReturnType<typeof turnChecker>;

async function generate(check: Check, model: SdkModel, params: Part): Promise<Part> {
  const content: Part[] = [];
  let last: Part = {};
  const result = await check<Part>({
    ...turnOf(params, false),
    async *ask(...asked) {
      last = await model.doGenerate(paramsFor(params, ...asked));
      yield* piecesOf(model, [...recordsOf(last.content), { ...last, type: 'finish' }], false);
    },
    onText: (text) => content.push({ type: 'text', text }),
    onPart: (part) => content.push(part),
  });
  const isReasoning = ({ type }: Part): number => Number(type === 'reasoning');
  return {
    ...last,
    ...endOf(last, result),
    content: content.sort((a, b) => isReasoning(b) - isReasoning(a)),
    warnings: last.warnings ?? [],
    // The raw bodies hold drafts that were refused.
    request: undefined,
    response: { ...fieldsOf(last.response), body: undefined },
  };
}

/** Resolves once the model has answered, so that the SDK can still retry a request that the provider refuses. */
function stream(check: Check, model: SdkModel, params: Part): Promise<Part> {
  const leaving = new AbortController();
  let out: ReadableStreamDefaultController<Part>;
  const parts = new ReadableStream<Part>({
    start(controller) {
      out = controller;
    },
    cancel: (reason) => leaving.abort(reason),
  });
  const open = new Map<string, Part>();
  let finish: Part = {};
  let isStarted = false;
  let texts = 0;
  const send = (part: Part): void => {
    if (leaving.signal.aborted || (part.type === 'stream-start' && isStarted)) return;
    isStarted = true;
    const [, kind, edge] = /^(text|reasoning)-(start|end)$/.exec(String(part.type)) ?? [];
    if (edge === 'start') open.set(`${kind} ${part.id}`, { type: `${kind}-end`, id: part.id });
    if (edge === 'end') open.delete(`${kind} ${part.id}`);
    out.enqueue(part);
  };
  const textId = (): string => `veridict-${texts}`;
  const endText = (): void => {
    if (open.has(`text ${textId()}`)) send({ type: 'text-end', id: textId() });
  };

  return new Promise((resolve, reject) => {
    const turn = turnOf(params, true);
    let isOpen = false;
    check<Part>({
      ...turn,
      signal: turn.signal ? AbortSignal.any([turn.signal, leaving.signal]) : leaving.signal,
      async *ask(...asked) {
        const opened = await model.doStream(paramsFor(params, ...asked));
        isOpen = true;
        resolve({ stream: parts, response: opened.response });
        const signal = asked[2];
        const watch = new TransformStream<Part, Part>({
          transform(part, next) {
            if (part.type === 'finish') finish = part;
            next.enqueue(part);
          },
        });
        yield* piecesOf(model, opened.stream.pipeThrough(watch, { signal }), recordsOf(params.tools).length > 0);
      },
      onText(delta) {
        if (!open.has(`text ${textId()}`)) send({ type: 'text-start', id: `veridict-${++texts}` });
        send({ type: 'text-delta', id: textId(), delta });
      },
      onPart(part) {
        if (String(part.type).startsWith('tool-')) endText();
        send(part);
      },
    })
      .then(
        (result) => [{ type: 'finish', ...endOf(finish, result) }],
        (error: unknown) => {
          if (!isOpen) reject(error);
          const ending = { ...endOf(finish), finishReason: { unified: 'error', raw: undefined } };
          return [
            { type: 'error', error },
            { type: 'finish', ...ending },
          ];
        },
      )
      .then((ending) => {
        for (const part of [...open.values(), ...ending]) send(part);
        if (!leaving.signal.aborted) out.close();
        resolve({ stream: parts });
      });
  });
}

function turnOf(params: Part, isStream: boolean): Omit<Turn<Part>, 'ask' | 'onText' | 'onPart'> {
  const more = fieldsOf(fieldsOf(params.providerOptions).veridict);
  requireKnownOptions('providerOptions.veridict', more, ['evidence', 'metadata']);
  return {
    messages: params.prompt as unknown[],
    more: more as Context,
    signal: params.abortSignal as AbortSignal | undefined,
    isStream,
    isJson: fieldsOf(params.responseFormat).type === 'json',
  };
}

function paramsFor(params: Part, ...[system, turns, abortSignal]: Parameters<Turn<Part>['ask']>): Part {
  const prompt = [
    ...(system === '' ? [] : [{ role: 'system', content: system }]),
    ...recordsOf(params.prompt),
    ...turns.map(({ role, content }) => ({ role, content: [{ type: 'text', text: content }] })),
  ];
  return { ...params, prompt, abortSignal };
}

/** Reads a stream's parts, or a result's content. Any other part could hold unjudged text, and is left out. */
async function* piecesOf(
  { modelId }: SdkModel,
  parts: AsyncIterable<Part> | Iterable<Part>,
  keepsPlaces: boolean,
): AsyncGenerator<Piece<Part>> {
  const served = new Map<unknown, Part>();
  for await (const part of parts) {
    const type = String(part.type);
    const id = part.toolCallId ?? part.id;
    if (type === 'error') throw part.error;
    if (part.providerExecuted && type !== 'tool-result') served.set(id, part);
    if (type === 'text' || type === 'text-delta') yield { kind: 'text', text: String(part.text ?? part.delta ?? '') };
    else if (type === 'stream-start' || type === 'response-metadata') yield { kind: 'live', part };
    // Anthropic takes reasoning back only in front of the text, so an empty part keeps its place there.
    else if (type === 'reasoning-start') yield { kind: keepsPlaces ? 'live' : 'reasoning', part };
    else if (type.startsWith('reasoning')) yield { kind: 'reasoning', part };
    else if (type === 'source' || type === 'file') yield { kind: 'attachment', part };
    else if (type === 'tool-result') {
      const done = {
        name: String(part.toolName),
        arguments: served.get(id)?.input,
        result: part.result,
        ok: !part.isError,
      };
      yield { kind: 'live', part, done: part.preliminary ? undefined : done };
    } else if (type.startsWith('tool-')) {
      const call = type === 'tool-call' ? { name: String(part.toolName), arguments: part.input } : undefined;
      yield served.has(id) && type !== 'tool-approval-request' ? { kind: 'live', part } : { kind: 'call', part, call };
    } else if (type === 'finish') {
      const { inputTokens, outputTokens } = fieldsOf(part.usage);
      const usage = {
        inputTokens: Number(fieldsOf(inputTokens).total ?? 0),
        outputTokens: Number(fieldsOf(outputTokens).total ?? 0),
      };
      const word = finishWord(part.finishReason);
      // A provider closes a stream that was cut with a finish that has no reason.
      if (!word && Symbol.asyncIterator in parts) return;
      yield { kind: 'end', usage, finish: word === 'tool-calls' ? 'stop' : readFinish({ id: modelId }, word, usage) };
    }
  }
}

function endOf(last: Part, result?: TurnResult): Part {
  const { inputTokens, outputTokens } = fieldsOf(last.usage);
  return {
    finishReason: result?.calledTools ? last.finishReason : { unified: 'stop', raw: undefined },
    usage: {
      inputTokens: { ...fieldsOf(inputTokens), ...(result && { total: result.usage.inputTokens }) },
      outputTokens: { ...fieldsOf(outputTokens), ...(result && { total: result.usage.outputTokens }) },
    },
    providerMetadata: result && {
      ...(!result.mark.fallback && fieldsOf(last.providerMetadata)),
      veridict: withoutAbsent(result.mark),
    },
  };
}
