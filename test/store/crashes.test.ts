import { expect, test, vi } from 'vitest';
import { queryPostgres } from '../support/postgres.js';
import { builtModule, startApplication } from '../support/processes.js';
import { onBothDatabases, opened } from './databases.js';
import { ended, finished, newRun } from './runs.js';

/** A process with the store open. `say` writes at once, so that a line is there exactly if its write was acknowledged. */
function service(location: string, body: string) {
  const source = `import { writeSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { openStore } from ${builtModule('store/index.js')};
    import { defineJudge } from ${builtModule('core/judge.js')};
    import { selfEvaluating } from ${builtModule('loop/self-evaluating.js')};
    const say = (...words) => writeSync(1, words.join(' ') + '\\n');
    const judge = defineJudge('sure', ({ output }) => ({ status: output === 'hold' ? 'ABSTAIN' : 'PASS' }));
    const answer = async (text) => ({
      outcome: await selfEvaluating({ generate: () => text, mandatory: [judge] }).run({ input: 'Why?' }),
    });
    const run = { owner: 'shop', policy: 'support', request: { input: 'Why?' } };
    const store = await openStore(process.env.STORE);
    ${body}`;
  const { child, output, ended } = startApplication(source, { STORE: location });
  const said = (word: string) =>
    [...output.stdout.matchAll(new RegExp(`^${word} (.*)\n`, 'gm'))].map(([, rest]) => rest ?? '');
  const until = (word: string, count = 1) =>
    vi.waitFor(() => expect(said(word).length, output.stderr).toBeGreaterThanOrEqual(count), { timeout: 60_000 });
  return { child, ended, said, until, kill: () => child.kill('SIGKILL') && ended };
}

const postgres = onBothDatabases(({ it, at }) => {
  at('lets several processes make the store at once', async (location) => {
    const body = `const queue = await store.openJobs(); await queue.enqueue(run); await store.close();`;
    const results = await Promise.all([1, 2, 3].map(() => service(location, body).ended));
    expect(results).toMatchObject([1, 2, 3].map(() => ({ code: 0 })));
    expect((await (await opened(location)).listRuns()).items).toHaveLength(3);
  });

  it('loses no acknowledged run or review to kill -9, and gives each queued run one outcome', async (store, location) => {
    // Every fifth run hangs, so that each kill is sure to strike runs in hand.
    const working = (hangs: boolean) => `const queue = await store.openJobs();
      let started = 0;
      queue.work(async ({ id }) => {
        const hangs = ${hangs} && started++ % 5 === 0;
        say(hangs ? 'hanging' : 'started', id);
        await sleep(hangs ? 1e6 : 20);
        return answer('by ' + process.pid);
      }, { notify: ({ outcome }) => outcome.response });`;
    const loading = `for (const lane of [1, 2, 3]) (async () => {
      for (;; await sleep(20)) {
        say('queued', (await queue.enqueue(run)).run.id);
        const { id } = await store.save(run, await answer('hold'));
        say('saved', id);
        await store.decide(id, { reviewer: 'ann', decision: 'approve' }, { notify: () => 'approved' });
        say('decided', id);
      }
    })();`;
    const killed = [];
    const bystander = store.kind === 'postgres' ? service(location, working(false)) : undefined;
    for (let round = 0; round < 2; round++) {
      const victim = service(location, working(true) + loading);
      await Promise.all([victim.until('decided', 12), victim.until('hanging')]);
      await victim.kill();
      killed.push(victim);
    }
    if (!bystander) service(location, working(false));

    const [queued = [], saved = [], decided = [], hanging = []] = ['queued', 'saved', 'decided', 'hanging'].map(
      (word) => killed.flatMap((victim) => victim.said(word)),
    );
    for (const run of await finished(store, [...queued, ...hanging])) {
      expect(run.status).toBe('ACCEPTED');
      expect(await store.deliveriesOf(run.id)).toMatchObject([{ body: JSON.stringify(run.outcome?.response) }]);
      if (hanging.includes(run.id)) expect(run.tries).toBeGreaterThan(1);
    }
    for (const run of await finished(store, saved)) {
      const approved = run.status === 'ACCEPTED';
      if (decided.includes(run.id)) expect(approved).toBe(true);
      expect([run.reviews.length, (await store.deliveriesOf(run.id)).length]).toEqual(approved ? [1, 1] : [0, 0]);
    }
  });

  it('fails a run that keeps killing its worker, and spares its neighbour', async (store, location) => {
    const queue = await store.openJobs();
    for (const id of ['neighbour', 'poison']) await queue.enqueue(newRun({ id }));
    const body = `let meet;
    const met = new Promise((resolve) => (meet = resolve));
    (await store.openJobs({ maxTries: 2 })).work(async ({ id, tries }) => {
      // On their first try both are in hand when the worker dies, however slow the machine.
      if (id === 'neighbour') meet();
      if (tries === 1) await (id === 'poison' ? met : sleep(1e6));
      await sleep(id === 'poison' ? 500 : 1500);
      if (id === 'poison') process.kill(process.pid, 'SIGKILL');
      return answer('fine');
    });`;
    for (let death = 0; death < 2; death++) {
      expect(await service(location, body).ended).toMatchObject({ code: null, stderr: '' });
    }
    service(location, body);
    expect(await finished(store, ['neighbour', 'poison'])).toMatchObject([
      { status: 'ACCEPTED', tries: 2 },
      { status: 'FAILED', tries: 2, outcome: { code: 'worker_lost' } },
    ]);
  });
});

test('outlives a database that goes away, and keeps the answer that was in hand', async (context) => {
  const server = await postgres(context);
  const location = await server.newDatabase();
  const store = await opened(location);
  const queue = await store.openJobs();
  await queue.enqueue(newRun({ id: 'in-hand' }));
  const worker = service(
    location,
    `const queue = await store.openJobs({ onError: (error) => say('error', error.message) });
    const gone = new Promise((resolve) => process.stdin.once('data', resolve));
    queue.work(async ({ id }) => {
      say('started', id);
      await gone;
      say('answered', id);
      return answer('fine');
    });`,
  );
  await worker.until('started');
  await server.stop();
  worker.child.stdin.write('gone');
  await Promise.all([worker.until('answered'), worker.until('error')]);
  const fine = await ended('fine');
  const calls = [store.ping(), store.save(newRun(), fine), queue.enqueue(newRun())];
  const refusals = await Promise.allSettled(calls);
  expect(refusals).toMatchObject(calls.map(() => ({ reason: { code: 'store_unavailable' } })));

  await server.start();
  await queue.enqueue(newRun({ id: 'later' }));
  expect(await finished(store, ['in-hand', 'later'])).toMatchObject([
    { status: 'ACCEPTED', tries: 1 },
    { status: 'ACCEPTED' },
  ]);
  expect(worker.said('started')).toEqual(['in-hand', 'later']);
  expect(worker.said('error').join()).not.toContain(server.password);
});

test('stores no run without its job, and makes a lost job again', async (context) => {
  const location = await (await postgres(context)).newDatabase();
  const store = await opened(location);
  const queue = await store.openJobs();
  await queue.enqueue(newRun({ id: 'orphan' }));
  await queryPostgres(
    location,
    'delete from veridict_jobs.job; alter table veridict_jobs.job add constraint shut check (false)',
  );
  await expect(queue.enqueue(newRun({ id: 'refused' }))).rejects.toMatchObject({ code: 'store_failed' });
  expect(await store.getRun('refused')).toBeUndefined();
  await queryPostgres(location, 'alter table veridict_jobs.job drop constraint shut');
  queue.work(() => ended('fine'));
  expect(await finished(store, ['orphan'])).toMatchObject([{ status: 'ACCEPTED' }]);
});

test('gives the install line when pg-boss is missing, and works without it otherwise', async (context) => {
  const hook = `export function resolve(name, context, next) { return next(name === 'pg-boss' ? 'pg-boss-absent' : name, context); }`;
  const body = `(await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    say('saved', (await store.save(run, await answer('fine'))).status);
    await store.openJobs().catch((error) => say(error.name, error.message));`;
  expect((await service(await (await postgres(context)).newDatabase(), body).ended).stdout).toMatch(
    /^saved ACCEPTED\nConfigError .* npm install pg-boss@12\n$/,
  );
});
