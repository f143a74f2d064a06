import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { clientKinds, connect, failureOf } from './support/clients.js';
import { descendsFrom, signal } from './support/processes.js';
import { Random } from './support/random.js';
import { fleetgate, Sandbox } from './support/sandbox.js';
import { quick, writeLauncher } from './support/servers.js';
import { until } from './support/wait.js';

const idsOf = ({ servers }) => servers.map(({ id }) => id).sort();

/** Kills this many of the node's children, each picked at random from those with a process. */
async function killChildren(node, random, count) {
  const killed = new Set();
  const crashes = new Map();
  const restarts = [];
  while (killed.size < count) {
    const children = await until('a child runs', async () => {
      const alive = (await node.actors('child')).filter(({ pid }) => pid && !killed.has(pid));
      return alive.length > 0 && alive;
    });
    const { pid, label } = random.pick(children);
    if (!descendsFrom(pid, node.pid) || !signal(pid, 'SIGKILL')) continue;
    killed.add(pid);
    crashes.set(label, (crashes.get(label) ?? 0) + 1);
    await pause(random.below(60));
    // Left alone it would pause ever longer and then be parked, and the load would die down.
    if (crashes.get(label) % 3 === 0)
      restarts.push(node.http('POST', `/api/servers/${label}/restart`));
  }
  await Promise.all(restarts);
}

test('200 kills of children under load lose no answer, and repeat no call', async (t) => {
  const box = new Sandbox(t);
  const random = new Random(t);
  const journal = box.write('journal');
  const names = Array.from({ length: 30 }, (_, n) => `s${n}`);
  const entry = { ...quick(journal), isolation: 'shared', max_concurrency: 1 };
  const node = await box.serve(Object.fromEntries(names.map((name) => [name, entry])));
  const clients = await Promise.all(clientKinds.map((kind) => connect(box, kind)));

  const calls = [];
  let isOver = false;
  async function keepCalling(name, client) {
    while (!isOver) {
      const call = { client, ticket: `ticket-${calls.length}` };
      calls.push(call);
      call.result = await client.call(`${name}__punch`, { ticket: call.ticket });
    }
  }
  // Two callers for each server, so that a kill finds one call at the server and one in the queue.
  const load = names.flatMap((name, n) =>
    [n, n + 1].map((turn) => keepCalling(name, clients[turn % clients.length])),
  );
  await Promise.all([...load, killChildren(node, random, 200).finally(() => (isOver = true))]);

  for (const client of clients) {
    const { answeredIds } = client;
    assert.equal(answeredIds.length, calls.filter((call) => call.client === client).length);
    assert.equal(new Set(answeredIds).size, answeredIds.length);
  }
  const punches = readFileSync(journal, 'utf8').match(/ticket-\d+/g);
  const punched = new Set(punches);
  assert.equal(punched.size, punches.length, 'a call reached a server twice');
  const tally = { answered: 0, delivered: 0, undelivered: 0 };
  for (const { ticket, result } of calls) {
    if (!result.isError) {
      assert.equal(result.content[0].text, ticket);
      tally.answered++;
      continue;
    }
    const { code, delivered, retryable } = failureOf(result);
    assert.deepEqual([code, retryable], ['child-unavailable', !delivered]);
    assert.ok(delivered || !punched.has(ticket), `${ticket} is said not to have been delivered`);
    tally[delivered ? 'delivered' : 'undelivered']++;
  }
  t.diagnostic(`${calls.length} calls: ${JSON.stringify(tally)}`);
  for (const [outcome, count] of Object.entries(tally)) assert.ok(count > 0, `none ${outcome}`);

  for (const name of names) {
    await node.http('POST', `/api/servers/${name}/restart`);
    assert.equal(await clients[0].text(`${name}__punch`, { ticket: 'last' }), 'last');
  }
});

test('50 kills of the node amid catalog writes lose nothing that was acknowledged', async (t) => {
  const box = new Sandbox(t);
  const random = new Random(t);
  const entry = quick(box.path('journal'));
  /** A name is in neither set while its change is unanswered, as it may then go either way. */
  const [present, absent] = [new Set(), new Set()];
  let [added, acknowledged, cutShort] = [0, 0, 0];
  let last = { generation: 0 };

  async function change(node) {
    if (present.size > 4 + random.below(16)) {
      const name = random.pick([...present]);
      present.delete(name);
      const { status, text } = await node.http('DELETE', `/api/servers/${name}`);
      assert.equal(status, 200, text);
      absent.add(name);
    } else {
      const name = `s${added++}`;
      const { status, text } = await node.http('POST', '/api/servers', { body: { name, entry } });
      assert.equal(status, 201, text);
      present.add(name);
    }
    acknowledged++;
    const stamp = await node.stamp();
    if (stamp.generation > last.generation) last = stamp;
  }

  async function keepChanging(node) {
    try {
      for (;;) await change(node);
    } catch (error) {
      if (!node.program.child.killed || error instanceof assert.AssertionError) throw error;
    }
  }

  async function reopen() {
    const node = await box.listen();
    const fleet = await node.fleet();
    assert.equal(fleet.error, null);
    assert.ok(fleet.catalog_generation >= last.generation, `generation ${last.generation} is lost`);
    if (fleet.catalog_generation === last.generation && last.digest)
      assert.equal(fleet.snapshot_digest, last.digest);
    const ids = idsOf(fleet);
    for (const name of present) assert.ok(ids.includes(name), `${name} is lost`);
    for (const name of ids) assert.ok(!absent.has(name), `${name} is back`);
    cutShort += ids.length - present.size;
    for (const name of ids) present.add(name);
    return node;
  }

  for (let kill = 0; kill < 50; kill++) {
    const node = await reopen();
    const killer = pause(random.below(200)).then(() => node.program.child.kill('SIGKILL'));
    await Promise.all([keepChanging(node), keepChanging(node), killer]);
    await node.program.ended();
  }
  await change(await reopen());
  t.diagnostic(`${acknowledged} changes acknowledged, up to generation ${last.generation}`);
  t.diagnostic(`${cutShort} servers were found whose change had got no answer`);
  assert.ok(acknowledged > 1);
});

/**
 * Mounts a small file system on the data directory, in a namespace that lasts as long as the test.
 * Gives the options that start a node in there, or the reason why this machine cannot.
 */
async function mountSmallDisk(box) {
  const inside = 'mount -t tmpfs -o size=16m,mode=700 none "$0" && echo mounted && exec cat';
  const script = `command -v nsenter && exec unshare -Urm sh -c '${inside}' "$0"`;
  const holder = box.start(['-c', script, box.data], { command: 'sh' });
  await until('the disk is mounted', () => holder.stdout.includes('mounted') || holder.hasEnded);
  if (holder.hasEnded) return { obstacle: holder.stderr.trim() || 'nsenter is missing' };
  const { pid } = holder.child;
  const args = ['--target', pid, '--user', '--mount', '--preserve-credentials', fleetgate];
  writeLauncher(box, 'enter', { command: 'nsenter', args });
  box.data = `/proc/${pid}/root${box.data}`;
  return { options: { command: box.path('enter') } };
}

test('on a full disk changes fail and calls go on, and freeing space mends it', async (t) => {
  const box = new Sandbox(t);
  const { options, obstacle } = await mountSmallDisk(box);
  if (obstacle) return t.skip(`cannot mount a tmpfs: ${obstacle}`);
  const entry = quick(box.path('journal'));
  const node = await box.serve({ running: entry, resting: entry }, options);
  const client = await connect(box);
  const punch = async (caller, name) =>
    assert.equal(await caller.text(`${name}__punch`, { ticket: name }), name);
  await punch(client, 'running');
  const add = (name) => {
    const env = { BALLAST: randomBytes(48_000).toString('base64') };
    return node.http('POST', '/api/servers', { body: { name, entry: { ...entry, env } } });
  };

  const filler = join(box.data, 'filler');
  assert.throws(() => writeFileSync(filler, Buffer.alloc(17 << 20)), { code: 'ENOSPC' });
  const kept = ['resting', 'running'];
  // A first change may still fit in the last block of a file.
  const refusal = await until('a change is refused', async () => {
    const name = `s${kept.length}`;
    const answer = await add(name);
    if (answer.status !== 201) return answer;
    kept.push(name);
  });
  assert.deepEqual([refusal.status, refusal.json.code], [503, 'store-unavailable']);
  assert.equal((await add('refused')).json.code, 'store-unavailable');
  assert.deepEqual(idsOf(await node.fleet()), kept.toSorted());
  assert.equal((await node.http('GET', '/readyz')).status, 200);
  await punch(client, 'running');
  await punch(await connect(box, { era: 'modern' }), 'resting');

  rmSync(filler);
  // RocksDB looks for room every 5 s.
  await until('a change is taken', async () => (await add('later')).status === 201);
  kept.push('later');
  for (const name of kept) await node.probed(name);
  await punch(client, 'later');
  const stamp = await node.stamp();
  await node.kill();

  const reopened = await box.listen([], options);
  assert.deepEqual(await reopened.stamp(), stamp);
  assert.deepEqual(idsOf(await reopened.fleet()), kept.toSorted());
  await punch(await connect(box), 'later');
});
