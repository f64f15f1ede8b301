import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { readText } from '../../policy/text-file.js';

const EVENTS = ['Stop', 'SessionStart', 'UserPromptSubmit'] as const;
// These edit files, and wake the agent when they end. A shell or a monitor may never end.
const WORKERS: readonly unknown[] = ['subagent', 'workflow', 'teammate'];
const ENDED: readonly unknown[] = ['completed', 'failed', 'killed', 'stopped', 'idle'];

/** What Claude Code and Codex both tell a hook. */
export interface HookEvent {
  readonly name: (typeof EVENTS)[number];
  readonly session: string;
  readonly cwd: string;
  /** Whether a stop hook has already sent the agent back in this turn. Absent if the event does not say. */
  readonly continued?: boolean;
  readonly transcript?: string;
  readonly lastMessage?: string;
  /** In plan mode the agent may change nothing. */
  readonly planning: boolean;
  /** How many subagents are still at work in the background. */
  readonly workers: number;
  /** A session also "starts" in mid-work, when its history is compacted. */
  readonly compacted: boolean;
  /** Where Claude Code was started. Its `cwd` follows the agent's `cd`; Codex's does not. */
  readonly project?: string;
}

const REMEDY = 'register "veridict hook" as a Stop hook, or run "veridict judge" by hand';

/** The event on standard input. */
export async function readEvent(): Promise<HookEvent> {
  const event = process.stdin.isTTY ? undefined : parseRecord(await readText(process.stdin, 'The hook event'));
  if (!event) throw new ConfigError(`Standard input holds no hook event in JSON: ${REMEDY}.`);
  const text = (key: string): string | undefined => (typeof event[key] === 'string' ? event[key] : undefined);
  const given = text('hook_event_name') ?? 'Stop';
  const name = EVENTS.find((known) => known === given);
  if (!name) throw new ConfigError(`The event ${given} is not handled: ${REMEDY}.`);
  const tasks = Array.isArray(event.background_tasks) ? event.background_tasks.filter(isRecord) : [];
  const session = text('session_id');
  if (!session) throw new ConfigError(`The hook event has no session_id: ${REMEDY}.`);
  return {
    name,
    session,
    cwd: text('cwd') || process.cwd(),
    continued: typeof event.stop_hook_active === 'boolean' ? event.stop_hook_active : undefined,
    transcript: text('transcript_path'),
    lastMessage: text('last_assistant_message'),
    planning: event.permission_mode === 'plan',
    workers: tasks.filter(({ type, status }) => WORKERS.includes(type) && !ENDED.includes(status)).length,
    compacted: event.source === 'compact',
    // Only Codex sends a turn_id, and it may have inherited the variable from another project's Claude Code.
    project: ('turn_id' in event ? undefined : process.env.CLAUDE_PROJECT_DIR) || undefined,
  };
}

/** The object that a text holds as JSON, if it does. */
export function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
