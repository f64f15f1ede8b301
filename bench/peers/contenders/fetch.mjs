import { bodyOf, HEADERS, passed } from '../bare-request.mjs';

export function prepare({ baseURL, criteria }) {
  return async ({ output }) => {
    const request = { method: 'POST', headers: HEADERS, body: bodyOf(criteria, output) };
    return passed(await (await fetch(`${baseURL}/chat/completions`, request)).json());
  };
}
