import type { Context } from '../../core/context.js';
import { VeridictError } from '../../core/errors.js';
import { overallStatus, type Verdict } from '../../core/judgment.js';
import { addUsage, NO_USAGE } from '../../core/usage.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import { askDecision } from '../../models/asking/ask-decision.js';
import { askJson, type JsonQuestion } from '../../models/asking/ask-json.js';
import type { Asked, Spent } from '../../models/asking/asked.js';
import {
  type ChatModel,
  type DecisionModel,
  type DecisionQuestion,
  type DecisionRequest,
  type DecisionState,
  ModelError,
} from '../../models/model.js';
import { type Sentence, sentencesInSteps } from '../../text/sentences.js';
import { type Turns, turnsFor } from '../../text/steps.js';

/** A yes/no question about some texts. */
export interface NarrowQuestion extends Omit<DecisionRequest, 'questions'> {
  readonly text: string;
}

type Finder<Item, Found> = (items: readonly Item[]) => Promise<readonly Found[]>;

/** The model calls of one judgment. A call that gives no answer ends the judgment. */
export interface Inquiry {
  probability(model: DecisionModel, question: NarrowQuestion): Promise<number>;
  /** Several questions about one state, in one request. */
  probabilities(
    model: DecisionModel,
    state: DecisionState,
    questions: readonly Omit<DecisionQuestion, 'id'>[],
  ): Promise<number[]>;
  /** What `find` gives for each item. In a stream it gets only those that an earlier judgment has not dealt with. */
  remembered<Item, Found>(
    items: readonly Item[],
    keyOf: (item: Item) => unknown,
    find: Finder<Item, Found>,
  ): Promise<Found[]>;
  json<T>(model: ChatModel, question: Omit<JsonQuestion<T>, 'signal'>): Promise<T>;
  /** Reads a long text without holding up other callers or the deadline. */
  readonly inTurns: Turns;
}

class Unanswered extends Error {
  constructor(readonly verdict: Verdict) {
    super(verdict.reasoning);
  }
}

/** Runs a judge's questions, and adds what they cost to its verdict, even if one of them fails. The judgments of
 * one stream share a `memory`, so that no question is paid for twice. */
export async function inquire(
  signal: AbortSignal,
  work: (inquiry: Inquiry) => Promise<Verdict>,
  memory: Map<string, unknown> = new Map(),
): Promise<Verdict> {
  let spent: Spent = { usage: NO_USAGE };
  const take = <T>(asked: Asked<T>): T => {
    spent = { usage: addUsage(spent.usage, asked.usage), model: asked.model ?? spent.model };
    if (asked.failure) throw new Unanswered(asked.failure);
    return asked.value;
  };
  async function ask(model: DecisionModel, request: DecisionRequest): Promise<number[]> {
    const key = JSON.stringify([model.id, request.questions, request.state]);
    const known = request.questions.length === 0 ? [] : (memory.get(key) as number[] | undefined);
    if (known) return known;
    signal.throwIfAborted();
    const probabilities = take(await askDecision(model, request, { signal })).map((answer) => {
      if ('probability' in answer) return answer.probability;
      throw new ModelError('refusal', `${model.id} refused to judge: try another model.`);
    });
    memory.set(key, probabilities);
    return probabilities;
  }
  const inquiry: Inquiry = {
    inTurns: turnsFor({ signal }),
    async remembered<Item, Found>(items: readonly Item[], keyOf: (item: Item) => unknown, find: Finder<Item, Found>) {
      const key = (item: Item): string => JSON.stringify(keyOf(item));
      const fresh = items.filter((item) => !memory.has(key(item)));
      const found = fresh.length > 0 ? await find(fresh) : [];
      for (const [at, item] of fresh.entries()) memory.set(key(item), found[at]);
      return items.map((item) => memory.get(key(item)) as Found);
    },
    probability: async (model, { text, ...about }) =>
      (await ask(model, { ...about, questions: [{ id: 'q', text }] }))[0] as number,
    probabilities: (model, state, questions) =>
      ask(model, { state, questions: questions.map((question, at) => ({ id: `q${at + 1}`, ...question })) }),
    json: async (model, question) => take(await askJson(model, { ...question, signal })),
  };
  try {
    const verdict = await work(inquiry);
    return { ...verdict, ...spent };
  } catch (thrown) {
    const { status, reasoning, code } =
      thrown instanceof Unanswered ? thrown.verdict : judgmentOfThrow('model', thrown);
    return { status, reasoning, code, ...spent };
  }
}

/** The verdict of checks that must all pass. It has the lowest of their probabilities, if they have any. */
export function verdictOfAll(checks: readonly Verdict[], whenPassed: string): Verdict {
  const status = overallStatus(checks);
  const causes = checks.filter((check) => check.status === status);
  const reasoning = status === 'PASS' ? whenPassed : causes.map((check) => check.reasoning).join(' ');
  if (status === 'ERROR' || status === 'ABSTAIN') return { status, reasoning, checks, code: causes[0]?.code };
  if (checks.every(({ probability }) => probability === undefined)) {
    return { status, reasoning, checks, score: { kind: 'boolean', value: status === 'PASS' } };
  }
  const value = Math.min(...checks.map((check) => check.probability ?? Number(check.status === 'PASS')));
  return { status, reasoning, checks, probability: value, score: { kind: 'numerical', value, min: 0, max: 1 } };
}

/** Refuses at once what would take a model call for each of thousands of parts. */
export function requireAtMost(limit: number, parts: ArrayLike<unknown>, what: string): void {
  if (parts.length <= limit) return;
  throw new VeridictError(
    'too_long',
    `There are ${parts.length} ${what}, and at most ${limit} are judged: split the text.`,
  );
}

/** A check that passes if its probability reaches the threshold. */
export function scoredCheck(
  name: string,
  probability: number,
  threshold: number,
  wording: { readonly passed: string; readonly failed: string },
): Verdict {
  const score = { kind: 'numerical', value: probability, min: 0, max: 1 } as const;
  if (probability >= threshold) return { name, status: 'PASS', reasoning: wording.passed, score, probability };
  return { name, status: 'FAIL', reasoning: wording.failed, score, probability };
}

const MAX_SENTENCES = 500;

/** The sentences of the output, of which there must not be too many. */
export async function sentencesToJudge(inquiry: Inquiry, { output = '' }: Context): Promise<Sentence[]> {
  const sentences = await inquiry.inTurns(sentencesInSteps(output));
  requireAtMost(MAX_SENTENCES, sentences, 'sentences in the output');
  return sentences;
}
