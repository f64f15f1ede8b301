// Calls and prompt characters for 4 criteria, on a 1,500-character answer with 3,000 of evidence.
import { CRITERIA, longCase } from '../peers/cases.mjs';
import { labelOf, PEERS, VERIDICT } from '../peers/catalog.mjs';
import { notMeasured, whole } from '../peers/figures.mjs';
import { startContender, startMock } from '../peers/processes.mjs';

const MAX_CHARACTERS = 6000;

export async function measure() {
  const mock = await startMock({ keepBodies: true });
  try {
    const [one, other] = await requestsOf(VERIDICT, mock);
    const ours = sizeOf(one);
    const lines = [
      {
        ...lineOf(VERIDICT, ours),
        target: `1 call, under ${whole(MAX_CHARACTERS)}`,
        met: ours.calls === 1 && ours.messages < MAX_CHARACTERS,
      },
      {
        measure: 'The same, counting the schema as prompt: Veridict',
        result: whole(ours.messages + ours.schema),
        target: `under ${whole(MAX_CHARACTERS)}`,
        met: ours.messages + ours.schema < MAX_CHARACTERS,
      },
      prefixLine(textOf(one[0]), textOf(other[0])),
    ];
    for (const peer of PEERS) {
      const size = await requestsOf(peer, mock).then(([requests]) => sizeOf(requests), notMeasured);
      lines.push(lineOf(peer, size));
    }
    return lines;
  } finally {
    await mock.stop();
  }
}

/** The requests of two judgments that share nothing but their criteria. One must pass, and the other fail. */
async function requestsOf(contender, mock) {
  console.error(`Asking through ${labelOf(contender)}`);
  const running = await startContender(contender, mock, CRITERIA.length);
  async function judge(number) {
    await mock.take();
    await running.ask({ longCase: number });
    const requests = (await mock.take()).bodies.map((body) => JSON.parse(body));
    const sent = requests.map(textOf).join('');
    const { input, output, evidence } = longCase(number);
    if (![...CRITERIA, input, output, evidence].every((text) => sent.includes(text.trim()))) {
      throw new Error('it did not send the model every criterion and text');
    }
    return requests;
  }
  try {
    return [await judge(2), await judge(3)];
  } finally {
    await running.stop();
  }
}

function textOf({ messages }) {
  const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text) : content));
  return parts.join('');
}

function sizeOf(requests) {
  const schemaOf = ({ response_format, tools }) => JSON.stringify(response_format?.json_schema?.schema ?? tools) ?? '';
  const total = (part) => requests.map(part).join('').length;
  return { calls: requests.length, messages: total(textOf), schema: total(schemaOf) };
}

function lineOf(contender, size) {
  const measure = `Calls and characters for 4 criteria: ${labelOf(contender)}`;
  if (typeof size === 'string') return { measure, result: size };
  const { calls, messages, schema } = size;
  const more = schema > 0 ? `, with ${whole(schema)} more in schemas` : '';
  return { measure, result: `${calls} and ${whole(messages)}${more}` };
}

function prefixLine(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  const { input, output, evidence } = longCase(2);
  const fixed = one.length - input.length - output.length - evidence.length;
  const firstText = Math.min(...[input, output, evidence].map((text) => one.indexOf(text)));
  return {
    measure: 'Common prefix of two different requests: Veridict',
    result: `${whole(length)} of the ${whole(fixed)} characters that are not the case's own`,
    target: 'the unchanging part first',
    met: length >= firstText && CRITERIA.every((criterion) => one.slice(0, length).includes(criterion)),
  };
}
