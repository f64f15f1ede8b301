import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import { sendJson } from '../send.js';
import type { Dialogue, Events, Mark, Opening, Send } from './protocols/protocol.js';
import type { Reply } from './reply.js';

/** Sends one reply, whole or as events. */
export interface Delivery {
  /** Sends text ahead of the reply. Only a request for a stream has it. */
  readonly text?: (piece: string) => void;
  readonly hasBegun: () => boolean;
  /** `rest` is the reply's content that `text` has not been given. */
  end(reply: Reply, rest?: string): Response;
}

/** No header is sent before there is something to say, so that an error keeps its HTTP status for as long as it can. */
export function deliveryOf(context: Context, dialogue: Dialogue, early: Opening): Delivery {
  const { outgoing } = context.env as HttpBindings;
  let events: Events | undefined;
  let sent = '';

  // A slow reader's events wait in the socket's buffer, so it holds up neither the model nor the judges.
  const send: Send = (data, name) =>
    void outgoing.write(
      `${name ? `event: ${name}\n` : ''}data: ${data === '[DONE]' ? data : JSON.stringify(data)}\n\n`,
    );

  function begin(opening: Opening): Events {
    // Without the last, nginx would hold the events back.
    const headers = {
      ...headersOf(opening.mark),
      'content-type': 'text/event-stream; charset=utf-8',
      'x-accel-buffering': 'no',
    };
    for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
    return dialogue.stream(send, opening);
  }

  function text(piece: string, opening = early): void {
    if (piece === '') return;
    events ??= begin(opening);
    sent += piece;
    events.text(piece);
  }

  function end(reply: Reply, rest = 'failure' in reply ? '' : (reply.content ?? '')): Response {
    const headers = headersOf(reply.mark);
    if ('failure' in reply) {
      // The loop has retried all that is worth it, and a client's retry would pay for every attempt again.
      const final = { ...headers, 'x-should-retry': 'false' };
      if (!events) return sendJson(context, dialogue.error(reply.failure, reply.mark), reply.failure.status, final);
      events.fail(reply.failure, reply.mark);
    } else {
      if (!dialogue.request.stream) return sendJson(context, dialogue.body(reply), 200, headers);
      text(rest, reply);
      (events ?? begin(reply)).end({ ...reply, content: sent || reply.content });
    }
    outgoing.end();
    return RESPONSE_ALREADY_SENT;
  }

  return { text: dialogue.request.stream ? (piece) => text(piece) : undefined, hasBegun: () => sent !== '', end };
}

function headersOf({ runId, policy, mode, status, reason, fallback, pending }: Mark): Record<string, string> {
  return {
    'x-veridict-run-id': runId,
    'x-veridict-policy': encodeURIComponent(policy),
    'x-veridict-mode': mode,
    'x-veridict-status': status,
    ...(reason && { 'x-veridict-reason': reason }),
    ...(fallback && { 'x-veridict-fallback': 'true' }),
    ...(pending && { 'x-veridict-pending': pending.join(', ') }),
  };
}
