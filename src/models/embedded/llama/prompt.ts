import { randomUUID } from 'node:crypto';
import { Template } from '@huggingface/jinja';
import type { LlamaModel, Token } from 'node-llama-cpp';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { type ChatMessage, ModelError } from '../../model.js';

/** Turns messages into the tokens of a prompt that ends where the assistant's reply begins. */
export type PromptWriter = (messages: readonly ChatMessage[]) => Token[];

/** Added tokens such as `<tool_call>` steer a model too, and llama.cpp finds them even in plain text. */
const MARKUP = /^[<[].+[>\]]$/;

/**
 * A prompt writer for the model's own chat template. The template only ever sees stand-ins for the messages, and
 * control tokens are taken from what it writes before the messages are put back, so no message can hold one.
 */
export function promptWriter(model: LlamaModel): PromptWriter {
  const template = chatTemplate(model);
  const controls = controlTokens(model);
  const controlPattern = anyOf([...controls.keys()]);
  const addedPattern = anyOf([...controls].filter(([, token]) => isAdded(model, token)).map(([text]) => text));
  const mark = randomUUID();
  const standIns = new RegExp(`${mark}:(\\d+):`, 'g');

  const plainTokens = (text: string): Token[] => {
    const cuts = [0, ...Array.from(text.matchAll(addedPattern), ({ index }) => index + 1)];
    return cuts.flatMap((cut, i) =>
      model.tokenize(text.slice(cut, cuts[i + 1]), false, i ? 'trimLeadingSpace' : undefined),
    );
  };

  return (messages) => {
    // The white space around a message stays visible, since many templates trim it.
    const masked = messages.map(({ role, content }, i) => {
      const text = content.trim();
      return { role, content: text ? content.replace(text, `${mark}:${i}:`) : content };
    });
    const parts = render(template, masked, model).split(controlPattern);
    const trims = (at: number, side: 'lstrip' | 'rstrip'): boolean => {
      const token = controls.get(parts[at] ?? '');
      return token !== undefined && model.getTokenAttributes(token)[side];
    };
    const tokens = parts.flatMap((part, at) => {
      if (at % 2 === 1) return controls.get(part) as Token;
      const trimmed = trims(at - 1, 'rstrip') ? part.trimStart() : part;
      const frame = trims(at + 1, 'lstrip') ? trimmed.trimEnd() : trimmed;
      return plainTokens(frame.replace(standIns, (_, i) => messages[Number(i)]?.content.trim() ?? ''));
    });
    const { bos, shouldPrependBosToken } = model.tokens;
    return bos !== null && shouldPrependBosToken && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}

function chatTemplate(model: LlamaModel): Template {
  const source = model.fileInfo.metadata.tokenizer?.chat_template;
  if (!source) throw new ConfigError('This GGUF has no chat template: use a model that is tuned for chat.');
  try {
    return new Template(source);
  } catch (error) {
    throw new ConfigError(`This GGUF's chat template cannot be read (${messageOf(error)}): use another model.`);
  }
}

function render(template: Template, messages: readonly ChatMessage[], model: LlamaModel): string {
  let failure = 'it leaves a message out';
  // Some templates refuse a system message, and some drop it without a word.
  for (const turns of [messages, withoutSystemRole(messages)]) {
    try {
      const text = template.render({
        messages: turns,
        add_generation_prompt: true,
        enable_thinking: false,
        bos_token: model.tokens.bosString ?? '',
        eos_token: model.tokens.eosString ?? '',
      });
      if (messages.every(({ content }) => text.includes(content.trim()))) return text;
    } catch (error) {
      failure = messageOf(error);
    }
  }
  throw new ModelError(
    'bad_request',
    `The model's chat template cannot take these messages (${failure}): use another model.`,
  );
}

/** The same conversation in turns that alternate, with the system's words given by the user. */
function withoutSystemRole(messages: readonly ChatMessage[]): ChatMessage[] {
  const turns: ChatMessage[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const earlier = turns.at(-1)?.role === role ? `${turns.pop()?.content}\n\n` : '';
    turns.push({ role, content: earlier + message.content });
  }
  return turns;
}

function controlTokens(model: LlamaModel): Map<string, Token> {
  const controls = new Map<string, Token>();
  for (const token of model.iterateAllTokens()) {
    const { control, unknown, userDefined } = model.getTokenAttributes(token);
    if (!control && !unknown && !userDefined) continue;
    const text = model.detokenize([token], true);
    if (userDefined ? MARKUP.test(text) : text) controls.set(text, token);
  }
  return controls;
}

function isAdded(model: LlamaModel, token: Token): boolean {
  return model.getTokenAttributes(token).userDefined;
}

/** Captures any of the texts, the longest first. */
function anyOf(texts: readonly string[]): RegExp {
  const escaped = texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`(${escaped.join('|') || '(?!)'})`, 'g');
}
