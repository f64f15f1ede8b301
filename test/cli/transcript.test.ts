import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTranscript } from '../../src/cli/hook/transcript.js';
import { scratchFolder } from '../support/scratch.js';

function read(...entries: object[]) {
  const lines = `${entries.map((entry) => JSON.stringify(entry)).join('\n')}\n{"cut`;
  return readTranscript(join(scratchFolder({ 't.jsonl': lines }), 't.jsonl'));
}
const claude = (type: string, content: unknown, more = {}) => ({ type, message: { role: type, content }, ...more });
const codex = (role: string, text: string) => ({
  type: 'response_item',
  payload: { type: 'message', role, content: [{ type: 'input_text', text }] },
});

test("Claude Code's tool results, notes and hook feedback are not the goal", async () => {
  const conversation = await read(
    claude('user', 'Add /hello.'),
    claude('user', [{ type: 'tool_result', content: 'ok' }]),
    claude('user', 'A skill was loaded.', { isMeta: true }),
    claude('user', 'Search the code.', { isSidechain: true }),
    claude('user', 'Stop hook feedback:\nThe build failed.'),
    claude('assistant', [{ type: 'text', text: 'Done.' }]),
    claude('assistant', [{ type: 'tool_use', name: 'Bash' }]),
  );
  expect(conversation).toEqual({ goal: 'Add /hello.', lastMessage: 'Done.' });
});

test("Codex's instructions, doubled requests and hook feedback are not the goal", async () => {
  const conversation = await read(
    codex('developer', 'Rules.'),
    codex('user', '# AGENTS.md instructions for /app'),
    codex('user', '<environment_context>/app</environment_context>'),
    codex('user', '<recommended_plugins>\n- Linear</recommended_plugins>'),
    codex('user', 'Add /hello.'),
    codex('user', '<goal_context>\nKeep going.</goal_context>'),
    codex('user', '<codex_internal_context source="goal">Keep going.</codex_internal_context>'),
    { type: 'event_msg', payload: { type: 'user_message', message: 'Add /hello.' } },
    codex('user', '<hook_prompt hook_run_id="stop:0">The build failed.</hook_prompt>'),
    codex('assistant', 'Done.'),
  );
  expect(conversation).toEqual({ goal: 'Add /hello.', lastMessage: 'Done.' });
});

test("a short follow-up keeps the first request, and an earlier turn's answer is not this one's", async () => {
  const chatter = Array.from({ length: 9 }, (_, index) => claude('user', `Note ${index}`));
  const { goal, lastMessage } = await read(
    claude('user', 'Add /hello.'),
    ...chatter,
    claude('assistant', 'May I?'),
    claude('user', 'Yes.'),
  );
  expect(goal).toMatch(/Add \/hello\.\n- Note 5.*latest request:\nYes\.$/s);
  expect(lastMessage).toBeUndefined();
});

test('a transcript that is absent or no file gives nothing', async () => {
  const folder = scratchFolder();
  for (const path of [undefined, folder, join(folder, 'absent')]) expect(await readTranscript(path)).toEqual({});
});
