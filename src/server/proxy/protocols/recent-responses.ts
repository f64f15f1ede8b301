import { Refusal } from '../../refusal.js';
import type { Item, ResponsesRequest } from './responses-request.js';

const KEPT_MS = 3_600_000;
const MOST_CHARACTERS = 32 * 2 ** 20;
const LONGEST_CONVERSATION = 2 ** 22;

/** What a client of the Responses API may refer to in place of sending it again. */
export interface RecentResponses {
  /** A request's whole conversation. */
  itemsOf(owner: string, request: ResponsesRequest): Item[];
  /** The ids of `output` end in an underscore and the response's id. */
  keep(owner: string, id: string, input: readonly Item[], output: readonly Item[]): void;
}

/** It is in memory, since the store masks what it keeps, and the generator needs the conversation as it was. */
export function recentResponses(): RecentResponses {
  const kept = new Map<string, { readonly input: string; readonly output: string; readonly until: number }>();
  let size = 0;

  function recall(owner: string, id: string, part: 'input' | 'output'): Item[] {
    const found = kept.get(`${id} ${owner}`);
    if (found && found.until > Date.now()) return JSON.parse(found[part]);
    const remedy = 'send the whole conversation in "input", with "store": false';
    throw new Refusal(
      400,
      `This server process no longer has the response ${JSON.stringify(id.slice(0, 64))}: ${remedy}.`,
    );
  }

  function referred(owner: string, id: string): Item {
    const item = recall(owner, id.slice(id.lastIndexOf('_') + 1), 'output').find((other) => other.id === id);
    if (item) return item;
    throw new Refusal(400, `No response has the item ${JSON.stringify(id.slice(0, 64))}: send the item itself.`);
  }

  return {
    itemsOf(owner, { previous_response_id: previous, input }) {
      const earlier = previous ? [...recall(owner, previous, 'input'), ...recall(owner, previous, 'output')] : [];
      // Each item is looked up once, so that a short request cannot grow without bound.
      const wanted = new Set(input.filter(isReference).map(({ id }) => id));
      const items = input.flatMap((item) =>
        !isReference(item) ? [item] : wanted.delete(item.id) ? [referred(owner, item.id)] : [],
      );
      return [...earlier, ...items];
    },
    keep(owner, id, input, output) {
      const entry = { input: JSON.stringify(input), output: JSON.stringify(output), until: Date.now() + KEPT_MS };
      if (entry.input.length > LONGEST_CONVERSATION) return;
      kept.set(`${id} ${owner}`, entry);
      size += entry.input.length + entry.output.length;
      for (const [key, oldest] of kept) {
        if (size <= MOST_CHARACTERS && oldest.until > Date.now()) break;
        kept.delete(key);
        size -= oldest.input.length + oldest.output.length;
      }
    },
  };
}

function isReference(item: Item): item is Item & { id: string } {
  return typeof item.id === 'string' && (item.type === 'item_reference' || (!item.type && !item.role));
}
