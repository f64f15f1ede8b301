/** A Stop hook's answer. Claude Code and Codex read the same fields, and Codex refuses any that it does not know. */
export interface Reply {
  readonly decision?: 'block';
  /** For the agent. */
  readonly reason?: string;
  /** For the user. */
  readonly systemMessage?: string;
}

/** Lets the agent stop, and tells the user why its work has not passed. */
export function notVerified(why: string): Reply {
  return { systemMessage: `Veridict: not verified. ${why}` };
}

export function sendReply(reply: Reply): void {
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
