import { expect, test } from 'vitest';
import { type MockRequest, mockProvider } from '../support/mock-provider.js';
import { usePostgres } from '../support/postgres.js';
import { scratchFolder } from '../support/scratch.js';
import { started } from './process.js';
import { receiver } from './receiver.js';
import { ASYNC, type clientOf, eventually, gated, holdRefunds, POLICY, running } from './running.js';

type Client = ReturnType<typeof clientOf>;

const postgres = usePostgres();
const MOST_ROUNDS = 400;

/** A project whose generator hangs on "stuck" questions until `unstick()`, so that a kill surely catches some. */
async function project() {
  const { open, script } = gated();
  const mock = await mockProvider((request: MockRequest) =>
    (request.prompt.includes('stuck') ? script : holdRefunds)(request),
  );
  const { webhook, env, events } = await receiver();
  const cwd = scratchFolder({ 'veridict.yaml': JSON.stringify({ ...POLICY, service: { webhook } }) });
  const stuck = () => mock.requests.filter(({ prompt }) => prompt.includes('stuck')).length;
  return { options: { cwd, env: { ...mock.env, ...env } }, unstick: open, stuck, events };
}

/** Sends runs, queued runs and reviews until the server dies, and notes each one that was acknowledged. */
function load({ run, post }: Client) {
  const acknowledged = { runs: [] as string[], queued: [] as string[], reviews: [] as string[] };
  const note = (list: string[], status: number, reply: Awaited<ReturnType<Client['run']>>) => {
    expect(reply.status).toBe(status);
    list.push(reply.body.id);
  };
  const steps = [
    async () => note(acknowledged.runs, 200, await run('Hi')),
    async () => note(acknowledged.queued, 202, await run('Hi', ASYNC)),
    async () => {
      const { id } = (await run('A refund?')).body;
      note(acknowledged.reviews, 200, await post(`/v1/reviews/${id}`, { decision: 'approve', response: 'Soon.' }));
    },
  ];
  const senders = [...steps, ...steps].map(async (step) => {
    for (let round = 0; round < MOST_ROUNDS; round++) await step();
  });
  const ended = Promise.allSettled(senders).then((results) => {
    // Each sender ends at its first broken connection, and for no other reason.
    for (const result of results) if (result.status === 'rejected') expect(result.reason).toBeInstanceOf(TypeError);
  });
  const underWay = eventually(() => expect(Object.values(acknowledged).every((ids) => ids.length >= 10)).toBe(true));
  return { acknowledged, underWay, ended };
}

async function expectNothingLost({ get }: Client, { runs, queued, reviews }: ReturnType<typeof load>['acknowledged']) {
  for (const status of ['QUEUED', 'RUNNING']) {
    await eventually(async () => expect((await get(`/v1/runs?status=${status}`)).body.items).toEqual([]));
  }
  const record = async (id: string) => (await get(`/v1/runs/${id}/record`)).body;
  const served = { outcome: { response: 'Hello.' }, drafts: [{ attempt: 1 }] };
  for (const id of runs) expect(await record(id)).toMatchObject(served);
  // A webhook is written with each outcome, so a run that had ended twice would have two.
  for (const id of queued) expect(await record(id)).toMatchObject({ ...served, webhooks: [{}] });
  for (const id of reviews) {
    expect(await record(id)).toMatchObject({ outcome: { response: 'Soon.' }, reviews: [{}], webhooks: [{}] });
  }
  let stored = 0;
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { items, next } = (await get(`/v1/runs?limit=200${cursor}`)).body;
    stored += items.length;
    cursor = next && `&cursor=${next}`;
  }
  expect((await get('/internal/dashboard')).body.runs).toBe(stored);
}

test('kill -9 under load on SQLite loses nothing that was acknowledged, and each queued run ends once', async () => {
  const { options, unstick, stuck } = await project();
  const first = await started('serve', [], options);
  const caught = (await first.run('stuck', ASYNC)).body.id;
  const keyed = { headers: { 'idempotency-key': 'k' } };
  const cutOff = first.run('stuck', keyed).catch(() => 'cut off');
  await eventually(() => expect(stuck()).toBe(2));
  const { acknowledged, underWay, ended } = load(first);
  await underWay;
  await first.stop('SIGKILL');
  await ended;
  expect(await cutOff).toBe('cut off');

  unstick();
  const second = await started('serve', [], options);
  expect((await second.run('stuck', keyed)).body).toMatchObject({ status: 'ACCEPTED' });
  await expectNothingLost(second, { ...acknowledged, queued: [caught, ...acknowledged.queued] });
  expect((await second.get(`/v1/runs/${caught}/record`)).body.tries).toBe(2);
});

test('kill -9 of a server and one of two workers on PostgreSQL loses nothing, and each queued run ends once', async (context) => {
  const db = ['--db', await (await postgres(context)).newDatabase()];
  const { options, unstick, stuck, events } = await project();
  const serve = () => started('serve', [...db, '--jobs', '0'], options);
  const [first, doomed] = await Promise.all([serve(), started('worker', db, options)]);
  const caught = (await first.run('stuck', ASYNC)).body.id;
  await eventually(() => expect(stuck()).toBe(1));
  const [second, survivor] = await Promise.all([serve(), started('worker', db, options)]);
  const { acknowledged, underWay, ended } = load(first);
  await underWay;
  await Promise.all([first.stop('SIGKILL'), doomed.stop('SIGKILL')]);
  await ended;

  unstick();
  await expectNothingLost(second, { ...acknowledged, queued: [caught, ...acknowledged.queued] });
  expect((await second.get(`/v1/runs/${caught}/record`)).body.tries).toBe(2);
  await eventually(() => expect(events().some(({ data }) => data.id === caught)).toBe(true));
  expect(await Promise.all([second.stop('SIGTERM'), survivor.stop('SIGTERM')])).toEqual([0, 0]);
}, 120_000);

test('while the database is away no answer is given and health says so, and it needs no restart', async (context) => {
  const database = await postgres(context);
  const { run, get } = await running({ db: await database.newDatabase() });
  await database.stop();
  const replies = [await run('Hi'), await run('Hi', ASYNC), await get('/v1/labels'), await get('/healthz')];
  expect(replies.map(({ status }) => status)).toEqual([503, 503, 503, 503]);
  expect(replies.map(({ text }) => text).join()).not.toMatch(new RegExp(`Hello|127.0.0.1|${database.password}`));

  await database.start();
  await eventually(async () => expect((await get('/healthz')).status).toBe(200));
  expect((await run('Hi')).body).toMatchObject({ response: 'Hello.' });
  const { id } = (await run('Hi', ASYNC)).body;
  await eventually(async () => expect((await get(`/v1/runs/${id}`)).body).toMatchObject({ response: 'Hello.' }));
});
