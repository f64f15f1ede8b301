import type { VNode } from 'preact';
import type { StoredCall } from '../api/calls.js';
import { outline } from '../claims/sources.js';
import { dateTime } from '../format.js';
import { Written } from './labels.js';

type CallProps = Pick<StoredCall, 'action'> & Partial<Pick<StoredCall, 'masked' | 'state' | 'expiresAt'>>;

/** A tool call with every argument. */
export function Call({ action, masked, state, expiresAt }: CallProps): VNode {
  const given = action.arguments;
  const isObject = typeof given === 'object' && given !== null && !Array.isArray(given);
  const fields = isObject ? Object.entries(given) : [['arguments', given] as const];
  return (
    <div class="proposed">
      <code>{action.name}</code>
      {fields.length === 0 && <p class="note">It takes no arguments.</p>}
      <dl>
        {fields.map(([name, value]) => (
          <div key={name}>
            <dt class="note">{name}</dt>
            <dd>
              <Written>{revealed(outline(value))}</Written>
            </dd>
          </div>
        ))}
      </dl>
      {masked && <p class="note">A secret among the arguments is masked here. The call runs with the real value.</p>}
      {(state === 'held' || state === 'approved') && (
        <p class="note">
          An approval lets it run once, with exactly these arguments{expiresAt && `, until ${dateTime(expiresAt)}`}.
        </p>
      )}
    </div>
  );
}

/** A character that reorders or hides text could make a reviewer approve another value than the one they read. */
function revealed(text: string): string {
  return text.replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
