const OPENING = /^\s*<(think|thinking|reasoning)>/i;

/**
 * A reply without the think blocks that open it, or `undefined` if one never closes. A tag further on is left alone:
 * there it is part of the answer.
 */
export function withoutReasoning(reply: string): string | undefined {
  let rest = reply;
  for (let opening = OPENING.exec(rest); opening; opening = OPENING.exec(rest)) {
    const closing = new RegExp(`</${opening[1]}>`, 'i').exec(rest);
    if (!closing) return undefined;
    rest = rest.slice(closing.index + closing[0].length).trimStart();
  }
  return rest;
}
