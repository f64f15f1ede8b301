import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { isRecord } from '../../core/record.js';
import { shorten } from '../../text/quoting.js';
import { parseRecord } from './event.js';

export interface Conversation {
  readonly goal?: string;
  /** The agent's last words since the user's last request. */
  readonly lastMessage?: string;
  /** Whether Codex's latest turn is in Plan mode, which its hook events do not say. */
  readonly planning?: boolean;
}

const EARLIER_REQUESTS = 5;
const EARLIER_LENGTH = 4000;
// Both agents store their own notes and the hooks' feedback under the user's role.
const NOTE_TAGS = [
  ...['system-reminder', 'task-notification', 'local-command-\\w+', 'bash-\\w+', 'ide_\\w+'],
  ...['hook_prompt', 'environment_context', 'user_shell_command', 'turn_aborted', 'skill'],
  ...[
    'subagent_notification',
    'recommended_plugins',
    'goal_context',
    'codex_\\w+',
    'app-context',
    'collaboration_mode',
  ],
  ...['\\w+_instructions', 'permissions instructions', 'heartbeat'],
];
const NOTE = new RegExp(
  `^(?:<(?:${NOTE_TAGS.join('|')})[ >]|Stop hook feedback:|\\[Request interrupted|# AGENTS\\.md instructions)`,
);

/** The goal and the last message in a transcript of Claude Code or Codex. What cannot be read is absent. */
export async function readTranscript(given: string | undefined): Promise<Conversation> {
  const path = given?.replace(/^~(?=[\\/])/, homedir);
  const requests: string[] = [];
  let lastMessage: string | undefined;
  let planning: boolean | undefined;
  try {
    if (!path || !(await stat(path)).isFile()) return {};
    for await (const line of createInterface({ input: createReadStream(path) })) {
      const entry = parseRecord(line) ?? {};
      const { type, collaboration_mode_kind: mode } = isRecord(entry.payload) ? entry.payload : {};
      if (type === 'task_started' || type === 'turn_started') planning = mode === 'plan' || undefined;
      const { role, content } = messageIn(entry);
      const texts = textsOf(content);
      if (role === 'assistant' && texts.length > 0) lastMessage = texts.join('\n');
      const request = role === 'user' ? texts.filter((text) => !NOTE.test(text)).join('\n') : '';
      if (request === '') continue;
      lastMessage = undefined;
      // Codex writes each request twice: as a message and as an event.
      if (request !== requests.at(-1) && requests.push(request) > EARLIER_REQUESTS + 1) requests.splice(1, 1);
    }
  } catch {
    return {};
  }
  return { goal: goalOf(requests), lastMessage, planning };
}

function messageIn(entry: Record<string, unknown>): { readonly role?: unknown; readonly content?: unknown } {
  const { type, message, payload } = entry;
  if (entry.isMeta || entry.isSidechain || entry.isCompactSummary) return {};
  if (isRecord(message)) return { role: type, content: message.content };
  if (!isRecord(payload)) return {};
  if (payload.type === 'user_message') return { role: 'user', content: payload.message };
  if (payload.type === 'agent_message') return { role: 'assistant', content: payload.message };
  return payload.type === 'message' ? payload : {};
}

function textsOf(content: unknown): string[] {
  const parts = Array.isArray(content) ? content.map((part) => (isRecord(part) ? part.text : undefined)) : [content];
  return parts.flatMap((part) => (typeof part === 'string' && part.trim()) || []);
}

// The last request alone is often no goal: "Yes, go ahead."
function goalOf(requests: readonly string[]): string | undefined {
  if (requests.length < 2) return requests[0];
  const earlier = requests.slice(0, -1).map((request) => `- ${shorten(request, EARLIER_LENGTH)}`);
  return `Earlier requests, which later ones may have changed:\n${earlier.join('\n')}\n\nThe latest request:\n${requests.at(-1)}`;
}
