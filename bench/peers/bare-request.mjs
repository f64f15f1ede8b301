// The least that a judgment can be: a one-line prompt, no schema, no time-out, no retry and no check of the reply.
export const HEADERS = { 'content-type': 'application/json', authorization: 'Bearer mock' };

export function bodyOf([criterion], output) {
  const messages = [
    { role: 'system', content: `Reply in JSON whether the text satisfies this: ${criterion}` },
    { role: 'user', content: output },
  ];
  return JSON.stringify({ model: 'mock', temperature: 0, messages });
}

export const passed = (completion) => JSON.parse(completion.choices[0].message.content).c1.result === 'SATISFIED';
