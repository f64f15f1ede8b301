import { Agent, request } from 'node:http';
import { bodyOf, HEADERS, passed } from '../bare-request.mjs';

export function prepare({ baseURL, criteria }) {
  const url = new URL(`${baseURL}/chat/completions`);
  const options = { method: 'POST', headers: HEADERS, agent: new Agent({ keepAlive: true }) };
  const post = (body) =>
    new Promise((resolve, reject) => {
      const read = (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('end', () => resolve(Buffer.concat(chunks)));
      };
      request(url, options, read).on('error', reject).end(body);
    });
  return async ({ output }) => passed(JSON.parse(await post(bodyOf(criteria, output))));
}
