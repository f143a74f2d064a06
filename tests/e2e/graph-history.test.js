import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { arrowOf, byId, Graph, idsOf, moment, routeOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { scripted } from './support/servers.js';

test('the history', async (t) => {
  const box = new Sandbox(t);
  let graph = await serveGraph(box, {
    mcpServers: { post: { ...scripted(box, 'post', { tools: ['send'] }), binds: ['mail'] } },
    services: { mail: {} },
  });
  async function push(health, store) {
    const services = { mail: { health, depends_on: [store] }, [store]: { health: 'healthy' } };
    await graph.push('office', { services: { ...services, steady: { health: 'healthy' } } });
    await graph.has(`service:${store}`);
    return moment();
  }
  const first = await push('healthy', 'tape');
  const second = await push('down', 'disk');
  const servicesAt = async (at) =>
    byId(await graph.all({ type: 'service', ...(at && { at }) }), 'health');
  const steady = { 'service:steady': 'healthy' };
  const atFirst = { ...steady, 'service:mail': 'healthy', 'service:tape': 'healthy' };
  const atSecond = { ...steady, 'service:mail': 'down', 'service:disk': 'healthy' };

  await t.test('answers each query for a past time', async () => {
    assert.deepEqual(await servicesAt(first), atFirst);
    assert.deepEqual(await servicesAt(second), atSecond);
    const at = { at: first };
    const way = ['instance:post', 'service:mail', 'service:tape'];
    assert.deepEqual(idsOf(await graph.path('post__send', 'tape', at)), way);
    assert.deepEqual(idsOf(await graph.neighbors('tape', at)), ['service:tape', 'service:mail']);
    assert.deepEqual((await graph.blastRadius('tape', at)).tools, ['post__send']);
    assert.equal((await graph.ask(routeOf('disk', 'neighbors'), at)).status, 404);
    assert.equal((await graph.ask(routeOf('tape', 'neighbors'))).status, 404);
  });

  await t.test('has nothing from before its beginning', async () => {
    for (const at of ['2020-01-02T15:04:05Z', '3d', '15m'])
      assert.equal((await graph.ask('/graph', { at })).status, 404, at);
  });

  await t.test('tells what was added, removed and changed between two times', async () => {
    for (const times of [{ from: first, to: second }, { from: first }]) {
      const diff = await graph.diff(times);
      assert.deepEqual(byId(diff, 'change'), {
        'service:mail': 'changed',
        'service:tape': 'removed',
        'service:disk': 'added',
      });
      const { was, health } = diff.nodes.find(({ change }) => change === 'changed');
      assert.deepEqual({ was, health }, { was: 'healthy', health: 'down' });
      const edges = Object.fromEntries(diff.edges.map((edge) => [arrowOf(edge), edge.change]));
      assert.equal(edges['service:mail > service:tape'], 'removed');
      assert.equal(edges['service:mail > service:disk'], 'added');
    }
    const { nodes, edges } = await graph.diff({ from: second });
    assert.deepEqual({ nodes, edges }, { nodes: [], edges: [] });
  });

  async function stop() {
    await box.run(['stop']);
    await box.node.program.ended();
  }
  async function start() {
    graph = new Graph(await box.listen());
    await graph.shows({ 'instance:post': 'healthy' });
  }

  await t.test('outlasts a restart, and has the last state for the time between', async () => {
    await stop();
    const whileOff = await moment();
    await start();
    assert.deepEqual(await servicesAt(first), atFirst);
    assert.deepEqual(await servicesAt(whileOff), atSecond);
  });

  await t.test('brings back what was pushed as unknown, until it is pushed again', async () => {
    const { missing } = await graph.shows({ 'service:mail': 'unknown', 'service:disk': 'unknown' });
    assert.match(missing[0].source, /office/);
    assert.deepEqual(await graph.below('service:mail'), ['service:disk']);
    await graph.push('office', { services: { disk: { health: 'healthy' } } });
    assert.deepEqual((await graph.shows({ 'service:disk': 'healthy' })).missing, []);
  });

  await t.test('can be deleted while the node is off, which keeps what is declared', async () => {
    await stop();
    rmSync(box.path('data/graph'), { recursive: true });
    await start();
    await graph.edge('instance:post', 'service:mail');
    assert.deepEqual(await servicesAt(), { 'service:mail': 'unknown' });
    assert.equal((await graph.ask('/graph', { at: first })).status, 404);
  });
});
