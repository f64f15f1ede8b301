import type { LlamaModel, Token } from 'node-llama-cpp';
import {
  type ChatMessage,
  type DecisionAnswer,
  type DecisionQuestion,
  type DecisionReply,
  type DecisionRequest,
  type DecisionState,
  ModelError,
} from '../../model.js';
import { renderSections } from '../../sections.js';
import type { LoadedLlama } from './loaded.js';

/** Below this, the model was about to say something else, and the ratio of yes to no is noise. */
const LEAST_MASS = 0.01;
/** Copying the whole vocabulary's probabilities out of llama.cpp takes as long as reading a few tokens. */
const LIKELIEST = { temperature: 1, topK: 1024, topP: 1 };
/** llama.cpp multiplies this many tokens at a time on a processor. A remainder takes longer than a whole group. */
const GROUP = 4;

/** Answers each question from the probabilities of the first token of a reply. What they share is read once. */
export async function decide(
  llama: LoadedLlama,
  request: DecisionRequest,
  signal: AbortSignal,
): Promise<Omit<DecisionReply, 'model'>> {
  const asked = request.questions.map((question) => ({
    id: question.id,
    prompt: llama.writePrompt(conversation(request, question)),
  }));
  for (const { prompt } of asked) llama.reader.requireFit(prompt);
  const longest = asked.reduce((most, { prompt }) => Math.max(most, prompt.length), 0);
  const [yesTokens, noTokens] = [spellings(llama.model, 'Yes'), spellings(llama.model, 'No')];

  const answers: DecisionAnswer[] = [];
  let inputTokens = 0;
  let previous: readonly Token[] = [];
  for (const { id, prompt } of asked) {
    const probabilities = await nextTokenProbabilities(llama, prompt, signal, longest - prompt.length);
    const massOf = (tokens: Token[]): number => tokens.reduce((sum, token) => sum + (probabilities.get(token) ?? 0), 0);
    const [yes, no] = [massOf(yesTokens), massOf(noTokens)];
    if (!(yes + no >= LEAST_MASS)) {
      throw new ModelError(
        'invalid_reply',
        `The embedded model answered neither yes nor no to the question "${id}": reword it, or choose another model with --judge-model.`,
      );
    }
    answers.push({ id, probability: yes / (yes + no) });
    const firstNew = prompt.findIndex((token, at) => token !== previous[at]);
    inputTokens += firstNew < 0 ? 0 : prompt.length - firstNew;
    previous = prompt;
  }
  return { answers, usage: { inputTokens, outputTokens: answers.length } };
}

/** The probabilities of the likeliest tokens after a prompt. `room` is for longer prompts that will share its start. */
export async function nextTokenProbabilities(
  { reader, pace }: LoadedLlama,
  prompt: readonly Token[],
  signal: AbortSignal,
  room = 0,
): Promise<ReadonlyMap<Token, number>> {
  const { sequence, unread } = await reader.read(prompt, room, signal);
  const spare = sequence.contextSize - 1 - prompt.length;
  const missing = (GROUP - (unread.length % GROUP)) % GROUP;
  const last = unread.pop() as Token;
  // No token attends to a later one, so these change nothing.
  const padding = Array<Token>(missing <= spare ? missing : 0).fill(last);
  const outputs = await pace(() =>
    sequence.controlledEvaluate([
      ...unread,
      [last, { generateNext: { probabilities: true, options: LIKELIEST } }],
      ...padding,
    ]),
  );
  return outputs[unread.length]?.next.probabilities ?? new Map();
}

/** The question comes last, so that all before it is the same for every question. */
function conversation({ state, examples = [] }: DecisionRequest, question: DecisionQuestion): ChatMessage[] {
  const asking = [
    question.text,
    question.yesWhen && `Yes means: ${question.yesWhen}`,
    question.noWhen && `No means: ${question.noWhen}`,
    'Answer Yes or No.',
  ];
  const ask = (about: DecisionState): ChatMessage => ({
    role: 'user',
    content: `${renderSections(Object.entries(about))}\n\n${asking.filter(Boolean).join('\n')}`.trimStart(),
  });
  const worked = examples.flatMap((example): ChatMessage[] => [
    ask(example.state),
    { role: 'assistant', content: example.yes ? 'Yes' : 'No' },
  ]);
  return [...worked, ask(state)];
}

/** The single tokens that spell a word. The first piece of a longer spelling would also start other words. */
function spellings(model: LlamaModel, word: string): Token[] {
  const forms = [word, word.toLowerCase(), word.toUpperCase()].flatMap((form) => [form, ` ${form}`]);
  const tokenized = forms.map((form) => model.tokenize(form, false, 'trimLeadingSpace'));
  return [...new Set(tokenized.filter((tokens) => tokens.length === 1).flat())];
}
