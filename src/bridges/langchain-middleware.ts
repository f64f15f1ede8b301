import { ConfigError } from '../core/errors.js';
import { requireKnownOptions } from '../core/options.js';
import { type MiddlewareOptions, type MiddlewarePolicy, turnChecker } from './checked-turn.js';
import { fieldsOf, recordsOf } from './reading.js';

/** What `createAgent` takes in `middleware`. */
export interface LangChainMiddleware {
  readonly name: string;
  wrapModelCall<Request extends { model: unknown }, Reply>(
    request: Request,
    handler: (request: Request) => Reply | Promise<Reply>,
  ): Promise<Reply>;
}

/**
 * Puts a policy around the model of a LangChain.js agent. The system prompt and the tools' results are the evidence.
 *
 * @example createAgent({ model, tools, middleware: [langChainMiddleware(await loadPolicy('veridict.yaml'))] })
 */
export function langChainMiddleware(policy: MiddlewarePolicy, options: MiddlewareOptions = {}): LangChainMiddleware {
  requireKnownOptions('langChainMiddleware()', options, ['onOutcome']);
  const check = turnChecker('langChainMiddleware()', policy, options);
  return {
    name: 'Veridict',
    async wrapModelCall(request, handler) {
      const { CheckedChatModel } = await import('./langchain-model.js');
      const { responseFormat, tools } = fieldsOf(request);
      let isChecked = false;
      const noted: typeof check = async (turn) => {
        const result = await check(turn);
        isChecked = true;
        return result;
      };
      const format = responseFormat ? { ownTools: recordsOf(tools) } : {};
      const reply = await handler({ ...request, model: new CheckedChatModel(noted, request.model, format) });
      if (!isChecked) {
        throw new ConfigError(
          'A later middleware gave an answer that was not checked: list langChainMiddleware() last.',
        );
      }
      // Anthropic takes reasoning back only in front of the text, and a stream gives the text first.
      const { content } = fieldsOf(reply);
      if (Array.isArray(content)) content.sort((a, b) => Number(a.type === 'text') - Number(b.type === 'text'));
      return reply;
    },
  };
}
