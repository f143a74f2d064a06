import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { connect, failureOf } from './support/clients.js';
import {
  argumentsOf,
  childrenOf,
  descendantsOf,
  descendsFrom,
  isAlive,
  nameOf,
  signal,
} from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { quick, Scripted, scripted, stubborn } from './support/servers.js';
import { until } from './support/wait.js';

/** A node with a running server `a` that resists its end, as do the two processes that it has left. */
async function growTree(t) {
  const box = new Sandbox(t);
  const server = new Scripted(box, 'a', { tools: ['crash', 'hold', 'whoami'], stubborn: true });
  const pidFile = box.write('pids');
  const recorded = () => (readFileSync(pidFile, 'utf8').match(/\d+/g) ?? []).map(Number);
  // What has escaped the node is beyond the sandbox's reach too. An id may have been reused since.
  box.onClose(() => {
    const isOurs = (pid) => argumentsOf(pid).some((word) => word.startsWith(box.root));
    for (const pid of recorded().filter(isOurs)) signal(pid, 'SIGKILL');
  });
  const node = await box.serve({ a: stubborn(pidFile, server.entry) });
  const client = await connect(box, { era: 'modern' });
  const { pid } = await client.json('a__whoami');
  const tree = await until("the probe's processes are gone, and the child's are there", () => {
    const alive = recorded().filter(isAlive);
    return alive.length === 3 && recorded().length % 3 === 0 && alive;
  });
  assert.equal(tree.filter((other) => descendsFrom(other, pid)).length, 1, 'one is a daemon');
  return { box, node, client, server, tree };
}

const endOf = (pids) => until(`processes ${pids} end`, () => !pids.some(isAlive));
const reaperOf = (node) => childrenOf(node.pid).find((pid) => nameOf(pid) === 'mcp-reaper');

// These tests mostly wait out the seconds between SIGTERM and SIGKILL, so they overlap.
describe('process trees', { concurrency: 4 }, () => {
  test('on SIGTERM the node finishes an open call, and leaves no process behind', async (t) => {
    const { box, node, client, server, tree } = await growTree(t);
    const all = [...tree, ...descendantsOf(node.pid)];
    const terms = server.count('SIGTERM');
    const held = client.text('a__hold', { file: box.path('release') });
    await server.sees('call hold');

    node.program.child.kill('SIGTERM');
    const isReady = () => node.http('GET', '/readyz').then(({ status }) => status === 200);
    await until('the node is stopping', async () => !(await isReady().catch(() => false)));
    box.write('release');
    assert.equal(await held, 'released');
    await until('the node exits', () => !isAlive(node.pid));
    assert.deepEqual(tree.filter(isAlive), []);
    assert.ok(server.count('SIGTERM') > terms, 'the server was asked before it was killed');
    assert.equal((await node.program.ended()).status, 0);
    await endOf(all);
  });

  test('nothing is left 5 s after SIGKILL of the node', async (t) => {
    const { node, tree } = await growTree(t);
    const all = [...tree, ...descendantsOf(node.pid)];
    node.program.child.kill('SIGKILL');
    await Promise.race([endOf(all), pause(5000)]);
    assert.deepEqual(all.filter(isAlive), []);
  });

  test('a server that exits fails its call, and takes what it started with it', async (t) => {
    const { client, tree } = await growTree(t);
    // The grandchild still holds the server's output open, so the pipe does not tell of the exit.
    assert.match(failureOf(await client.call('a__crash')).message, /status 3/);
    await endOf(tree);
    assert.ok(!tree.includes((await client.json('a__whoami')).pid));
  });

  test("a removed server's tree ends, and leaves no zombie", async (t) => {
    const { box, node, tree } = await growTree(t);
    await box.run(['remove', 'a']);
    await endOf(tree);
    await until('each is reaped', () => node.serverProcesses.length === 0);
  });

  test('after its reaper is killed the node starts servers, and still ends the old ones', async (t) => {
    const { box, node, client, tree } = await growTree(t);
    const reaper = reaperOf(node);
    signal(reaper, 'SIGKILL');
    await endOf([reaper]);

    await box.run(['import', box.writeFleet({ b: scripted(box, 'b') }, 'b.json')]);
    assert.equal(await client.text('b__echo', { text: 'started' }), 'started');
    assert.deepEqual(
      childrenOf(node.pid).filter((pid) => !isAlive(pid)),
      [],
    );
    await box.run(['remove', 'a']);
    await endOf(tree);
  });

  test('children that are killed or stopped leave no zombie', async (t) => {
    const box = new Sandbox(t);
    const node = await box.serve({ a: { ...quick(box.path('journal')), isolation: 'session' } });
    const clients = await Promise.all(Array.from({ length: 12 }, () => connect(box)));
    await Promise.all(clients.map((client) => client.text('a__punch', { ticket: 'one' })));
    const children = await node.actors('child');
    assert.equal(children.length, 12);

    for (const { pid } of children.slice(0, 6)) signal(pid, 'SIGKILL');
    await Promise.all(clients.map((client) => client.close()));
    await until('only the reaper is left', () => descendantsOf(node.pid).length === 1);
    assert.ok(isAlive(reaperOf(node)));
  });
});

test('1,000 abandoned HTTP sessions all expire, and the child that they shared stops', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve(
    { a: quick(box.path('journal')) },
    { args: ['--session-idle', '3'] },
  );
  const params = { name: 'a__punch', arguments: { ticket: 'one' } };
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  const sessions = [];
  const abandon = async () => {
    for (let n = 0; n < 100; n++) {
      const headers = await node.openSession();
      sessions.push(headers);
      if (n % 50 === 49)
        assert.equal((await node.http('POST', '/mcp', { headers, body })).status, 200);
    }
  };
  await Promise.all(Array.from({ length: 10 }, abandon));
  assert.equal(new Set(sessions.map((headers) => headers['mcp-session-id'])).size, 1000);
  assert.notDeepEqual(await node.actors('session'), []);

  await until('no session is left', async () => (await node.actors('session')).length === 0);
  await until('no process is left', () => node.serverProcesses.length === 0);
  for (const headers of [sessions[0], sessions.at(-1)])
    assert.equal((await node.http('POST', '/mcp', { headers, body })).status, 404);
});
