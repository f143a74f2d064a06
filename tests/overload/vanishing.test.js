import assert from 'node:assert/strict';
import { test } from 'node:test';
import { signal } from '../e2e/support/processes.js';
import { Scripted } from '../e2e/support/servers.js';
import { callOf, RawClient } from './support/raw-client.js';
import { Trial, unruly } from './support/trial.js';
import { usageOf } from './support/usage.js';

test('1,500 clients that vanish mid-call leave no call, descriptor or memory behind', async (t) => {
  const trial = new Trial(t, { capMib: 150 });
  const slow = new Scripted(trial.box, 'slow', { tools: ['sleep'] });
  const node = await trial.begin({ slow: slow.entry });
  const before = usageOf(node.pid).descriptors;
  const call = callOf(node, 'slow__sleep', { ms: 600_000, ballast: 'x'.repeat(100_000) });
  for (let wave = 1; wave <= 5; wave++) {
    const clients = await RawClient.crowd(trial.box, 300, () => call);
    await node.childWith('slow', { open_calls: 300 });
    await slow.sees('call sleep', 64 * wave);
    for (const client of clients.toReversed()) client.vanish();
    await node.childWith('slow', { open_calls: 0 });
  }

  await trial.until('each call that reached the server is cancelled there', () => {
    return slow.count('notifications/cancelled') === slow.count('call sleep');
  });
  await trial.until('all are closed', () => usageOf(node.pid).descriptors < before + 15);
  await trial.end();
});

test('results of 768 MiB for legacy clients that have vanished are not all kept', async (t) => {
  const trial = new Trial(t, { capMib: 450 });
  const node = await trial.begin({ unruly });
  const sessions = await Promise.all(Array.from({ length: 4 }, () => node.openSession()));
  await trial.client.text('unruly__echo', { text: 'started' });
  const { pid } = await node.childWith('unruly', { state: 'running' });
  signal(pid, 'SIGSTOP');
  const clients = await RawClient.crowd(trial.box, 48, (id) =>
    callOf(node, 'unruly__fill', { mebibytes: 16 }, { id, session: sessions[id % 4] }),
  );
  await trial.until('each call can be resumed', () =>
    clients.every(({ tail }) => /^id:/m.test(tail)),
  );
  for (const client of clients) client.vanish();
  signal(pid, 'SIGCONT');

  await trial.until('the server has answered all', async () =>
    (await node.actors('child')).some((child) => child.pid === pid && child.open_calls === 0),
  );
  assert.equal(await trial.client.text('unruly__echo', { text: 'after' }), 'after');
  await trial.end();
});
