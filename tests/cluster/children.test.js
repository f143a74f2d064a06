// A user never sees two copies of one server's state.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { sdkHandler } from '../e2e/servers/sdk.js';
import { connect, failureOf } from '../e2e/support/clients.js';
import { Graph, idsOf } from '../e2e/support/graph.js';
import { descendsFrom, isAlive } from '../e2e/support/processes.js';
import { remote, Scripted, scripted } from '../e2e/support/servers.js';
import { Session } from '../e2e/support/team.js';
import { until } from '../e2e/support/wait.js';
import { Cluster } from './support/cluster.js';

test('the children of three nodes', async (t) => {
  const cluster = await Cluster.form(t);
  const { box, members } = cluster;
  const [a, b, c] = members;
  const token = await a.createToken('cook');
  for (const member of members) await member.answersWith(200, token);
  const hostOf = (pid) => cluster.running.find(({ node }) => descendsFrom(pid, node.pid));

  async function addScripted(name, keys, script) {
    const server = new Scripted(box, name, script);
    await cluster.import({ [name]: { ...server.entry, ...keys } });
    return server;
  }

  /** Calls at all nodes at once, and gives the one process that has answered. */
  async function onlyPidOf(server, options) {
    const callers = [...cluster.running, ...cluster.running];
    const pids = new Set(await Promise.all(callers.map((one) => one.pidOf(server, options))));
    assert.equal(pids.size, 1, [...pids].join());
    return [...pids][0];
  }

  await t.test('a new server is probed by one node alone', async () => {
    const server = await addScripted('probed');
    assert.deepEqual([server.count('start'), server.count('tools/list')], [1, 1]);
    for (const { node } of members) assert.equal((await node.server('probed')).tools, 2);
  });

  await t.test('while one node probes, the refreshes of the others wait for it', async () => {
    const server = await addScripted('slow');
    server.rewrite({ tools: ['new'], listAfter: { ms: 0, file: box.path('listed') } });
    const refresh = ({ node }) =>
      node.http('POST', '/api/refresh', { body: { servers: ['slow'] } });
    const refreshes = [refresh(a)];
    await server.sees('tools/list', 2);
    refreshes.push(refresh(b), refresh(c));
    for (const member of [b, c])
      await until(`${member.name} has asked who probes`, async () => {
        const { state } = await member.node.server('slow');
        return state === 'starting';
      });
    assert.deepEqual([b.node.serverProcesses, c.node.serverProcesses], [[], []]);
    box.write('listed');
    for (const { json } of await Promise.all(refreshes))
      assert.deepEqual([json.servers[0].tools, json.servers[0].error], [1, null]);
    assert.deepEqual([b.node.serverProcesses, c.node.serverProcesses], [[], []]);
  });

  await t.test('first calls at all nodes at once start one shared child', async () => {
    const server = await addScripted('common', { isolation: 'shared' });
    const pid = await onlyPidOf('common');
    const starts = server.count('start');
    assert.equal(await onlyPidOf('common', { token }), pid);
    assert.deepEqual([starts <= 2, server.count('start')], [true, starts]);
    await cluster.showsPlaces('common', { [hostOf(pid).name]: 1 });
  });

  await t.test('by default each principal has one child in the cluster', async () => {
    await addScripted('each');
    const [owners, cooks] = [await a.pidOf('each'), await b.pidOf('each', { token })];
    assert.deepEqual([hostOf(owners).name, hostOf(cooks).name], ['a', 'b']);
    assert.equal(await onlyPidOf('each'), owners);
    assert.equal(await onlyPidOf('each', { token }), cooks);
    const session = await connect(c, { token });
    assert.equal((await session.json('each__whoami')).pid, cooks);
    await session.close();
    await cluster.showsPlaces('each', { a: 1, b: 1 });
  });

  await t.test('servers and the graph show the members, and where children run', async () => {
    const { stdout } = await c.run(['servers']);
    assert.match(stdout, /^SERVER .* NODES$/m);
    assert.match(stdout, /^each +running .* a b$/m);
    assert.match(stdout, /^node c, of a b c$/m);
    const graph = new Graph(c.node);
    for (const gateway of ['gateway:a', 'gateway:b']) await graph.edge(gateway, 'instance:each');
    const gateways = idsOf(await graph.all({ type: 'gateway' }));
    assert.deepEqual(gateways.sort(), ['gateway:a', 'gateway:b', 'gateway:c']);
    assert.ok(!(await graph.below('gateway:b')).includes('instance:probed'));
  });

  await t.test('restart at a node without children reaches those of all others', async () => {
    const pids = async () => [await onlyPidOf('each'), await onlyPidOf('each', { token })];
    const before = await pids();
    await c.run(['restart', 'each']);
    assert.deepEqual(before.filter(isAlive), []);
    assert.equal(new Set([...before, ...(await pids())]).size, 4);
  });

  await t.test('a changed entry gets one new child, and a removed one none', async () => {
    const before = await onlyPidOf('each');
    await cluster.import({ each: { ...scripted(box, 'each'), env: { EDITION: '2' } } });
    const after = await onlyPidOf('each');
    assert.equal(JSON.parse(await c.text('each__whoami')).env.EDITION, '2');
    await until('the old child ends', () => !isAlive(before));
    await members.find((member) => member !== hostOf(after)).run(['remove', 'each']);
    await until('the new child ends', () => !isAlive(after));
  });

  await t.test("a child lives while another node's session uses it, and no longer", async () => {
    await addScripted('held');
    const [first, second] = [await connect(a), await connect(b)];
    const { pid } = await first.json('held__whoami');
    assert.equal((await second.json('held__whoami')).pid, pid);
    await first.close();
    assert.equal((await second.json('held__whoami')).pid, pid);
    await second.close();
    await until('the child ends', () => !isAlive(pid));
    await cluster.showsPlaces('held', {});
    assert.equal(hostOf(await c.pidOf('held')).name, 'c');
  });

  await t.test("a stateless client's child outlives the sessions of its node", async () => {
    await addScripted('kept');
    const session = await connect(a);
    const { pid } = await session.json('kept__whoami');
    assert.equal(await b.pidOf('kept'), pid);
    await session.close();
    assert.equal(await onlyPidOf('kept'), pid);
  });

  await t.test('attachments in one directory share a child, and in two do not', async () => {
    await addScripted('placed');
    const [here, there] = [box.directory('here'), box.directory('there')];
    const ask = async (member, cwd) =>
      (await connect(member, { over: 'stdio', cwd })).json('placed__whoami');
    const seen = [await ask(a, here), await ask(b, here), await ask(b, there)];
    assert.deepEqual(
      seen.map(({ pid, cwd }) => [hostOf(pid).name, cwd]),
      [
        ['a', here],
        ['a', here],
        ['b', there],
      ],
    );
  });

  await t.test("a child's max_concurrency counts the calls of all nodes", async () => {
    const keys = { isolation: 'shared', max_concurrency: 1 };
    const server = await addScripted('narrow', keys, { tools: ['hold', 'whoami'] });
    const host = hostOf(await onlyPidOf('narrow'));
    const calls = members.map((one) => one.text('narrow__hold', { file: box.path('released') }));
    await host.node.childWith('narrow', { open_calls: 3 });
    await server.sees('call hold');
    assert.equal(server.count('call hold'), 1);
    box.write('released');
    assert.deepEqual(await Promise.all(calls), ['released', 'released', 'released']);
  });

  await t.test('a legacy HTTP server sees one session for the calls of all nodes', async () => {
    const far = await remote(box, new ScriptedHttp().handler);
    await cluster.import({ far: { url: far.url } });
    await until("the probe's session ends", () => far.requests.at(-1).method === 'DELETE');
    far.requests.length = 0;
    await onlyPidOf('far');
    const sessions = far.requests.flatMap(({ headers }) => headers['mcp-session-id'] ?? []);
    assert.equal(new Set(sessions).size, 1);
  });

  await t.test('a call makes no request to etcd, at its own node or across', async () => {
    await cluster.import({ modern: { url: (await remote(box, sdkHandler('modern'))).url } });
    const sessions = await Promise.all(members.map(({ node }) => Session.open(node, token)));
    async function callEverywhere() {
      await onlyPidOf('common', { token });
      for (const member of members) await member.text('modern__echo', { text: 'x' }, { token });
      for (const session of sessions)
        await session.result('tools/call', { name: 'common__whoami' });
    }
    await callEverywhere();
    await cluster.settle();
    const traffic = () => members.flatMap(({ wire }) => wire.requests.splice(0));
    assert.ok(traffic().includes('/v3/kv/txn'));
    for (let round = 0; round < 10; round++) await callEverywhere();
    // A node also replaces its watch now and then, after one look at etcd.
    const seen = traffic().filter((path) => path !== '/v3/lease/keepalive');
    const count = (path) => seen.filter((one) => one === path).length;
    assert.equal(count('/v3/watch') + count('/v3/kv/range'), seen.length, seen.join());
    assert.ok(seen.length <= 2 * members.length, seen.join());
  });

  await t.test('a tied server is probed and runs on its node alone', async () => {
    const server = new Scripted(box, 'tied', { greetAfter: box.path('greeted') });
    const before = new Set(c.node.serverProcesses);
    assert.equal((await a.register('tied', { ...server.entry, node: 'c' })).status, 201);
    await server.sees('initialize');
    assert.ok(c.node.serverProcesses.some((pid) => !before.has(pid)));
    box.write('greeted');
    await cluster.settle();
    assert.equal(server.count('start'), 1);
    assert.equal(hostOf(await a.pidOf('tied')).name, 'c');
    await onlyPidOf('tied');
    await cluster.showsPlaces('tied', { c: 1 });
  });

  await t.test('after stop, children move at once, and tied ones wait for their node', async () => {
    const before = await c.pidOf('held');
    await c.stop();
    await cluster.showsPlaces('held', {});
    assert.notEqual(await onlyPidOf('held'), before);
    await new Graph(a.node).lacks('gateway:c');
    for (const member of [a, b]) {
      const { code, retryable, delivered, message } = failureOf(await member.call('tied__whoami'));
      assert.deepEqual([code, retryable, delivered], ['child-unavailable', true, false]);
      assert.match(message, /the node c/);
    }
    await c.up();
    await cluster.settle();
    assert.equal(hostOf(await onlyPidOf('tied')).name, 'c');
  });

  await t.test('a server that is tied to an absent node is listed once that joins', async () => {
    const server = await addScripted('early', { node: 'd' });
    const { state, error } = await a.node.server('early');
    assert.deepEqual([state, error.code, server.journal], ['failed', 'child-unavailable', []]);
    await cluster.join('d');
    for (const { node } of members)
      await until('its tools are listed', async () => (await node.server('early')).tools === 2);
    assert.equal(hostOf(await onlyPidOf('early')).name, 'd');
  });
});
