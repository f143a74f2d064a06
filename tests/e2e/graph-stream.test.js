import assert from 'node:assert/strict';
import { test } from 'node:test';
import { arrowOf, Graph, idsOf, routeOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { restart } from './support/team.js';
import { until } from './support/wait.js';

const mail = (health) => ({ services: { mail: { health } } });

test('a snapshot is followed by numbered deltas, which add up to the graph', async (t) => {
  const graph = await serveGraph(new Sandbox(t), { services: { db: {} } });
  const stream = await graph.follow();
  stream.assertMatches(await graph.all());

  const services = { mail: { health: 'healthy', depends_on: ['db', 'spool'] }, spool: {} };
  await graph.push('office', { services });
  await stream.shows('service:mail', 'healthy');
  assert.deepEqual(idsOf(stream.events.at(-1).data).sort(), ['service:mail', 'service:spool']);
  stream.assertMatches(await graph.all());

  await graph.withdraw('office');
  await until('the region is gone', () => !stream.nodes.has('service:mail'));
  const { removed_nodes: nodes, removed_edges: edges } = stream.events.at(-1).data;
  assert.deepEqual(nodes.sort(), ['service:mail', 'service:spool']);
  assert.deepEqual(edges.map(arrowOf).sort(), [
    'service:mail > service:db',
    'service:mail > service:spool',
  ]);
  stream.assertMatches(await graph.all());

  const first = stream.events[0].data.number;
  for (const [at, { name, data }] of stream.events.entries()) {
    assert.equal(name, at === 0 ? 'snapshot' : 'delta');
    assert.deepEqual([data.type, data.number], [name, first + at]);
  }
});

test('snapshot=false leaves out the nodes, and a push of the same makes no delta', async (t) => {
  const graph = await serveGraph(new Sandbox(t));
  await graph.push('office', mail('healthy'));
  await graph.has('service:mail');
  const stream = await graph.follow({ query: '?snapshot=false' });
  assert.deepEqual([stream.nodes.size, stream.edges.size], [0, 0]);

  await graph.push('office', mail('healthy'));
  await graph.push('office', mail('down'));
  await stream.shows('service:mail', 'down');
  assert.deepEqual(stream.names, ['snapshot', 'delta']);
});

test('a reader that resumes gets the deltas that it has missed, and goes on', async (t) => {
  const graph = await serveGraph(new Sandbox(t));
  const leaver = await graph.follow();
  await graph.push('office', mail('healthy'));
  await leaver.shows('service:mail', 'healthy');
  leaver.close();
  for (const health of ['degraded', 'down']) {
    await graph.push('office', mail(health));
    await graph.shows({ 'service:mail': health });
  }

  const last = leaver.events.at(-1);
  const resumed = await graph.follow({ lastId: last.id });
  await resumed.shows('service:mail', 'down');
  await graph.push('office', mail('healthy'));
  await resumed.shows('service:mail', 'healthy');
  assert.deepEqual(resumed.healthsOf('service:mail'), ['degraded', 'down', 'healthy']);
  assert.deepEqual(
    resumed.events.map(({ name, data }) => [name, data.number - last.data.number]),
    [1, 2, 3].map((step) => ['delta', step]),
  );
});

test('a bogus id, or one from before a restart, gets resync and a snapshot', async (t) => {
  const box = new Sandbox(t);
  const former = await (await serveGraph(box, { services: { db: {} } })).follow();
  const graph = new Graph(await restart(box));
  await graph.has('service:db');
  const { id } = (await graph.follow()).events[0];
  for (const lastId of ['bogus', '-1', `${id}999`, '9'.repeat(40), former.events[0].id]) {
    const stream = await graph.follow({ lastId });
    await stream.hears('snapshot');
    assert.deepEqual(stream.names.slice(0, 2), ['resync', 'snapshot'], lastId);
    assert.ok(stream.nodes.has('service:db'));
  }
});

test('a reader that stops reading is told to resync, and then has the graph', async (t) => {
  const graph = await serveGraph(new Sandbox(t));
  const stream = await graph.follow();
  stream.pause();
  // Each round makes a delta of about 1 MiB. Together they outweigh what the node keeps, what it
  // lets wait on a connection, and the system's buffers.
  for (let round = 0; round < 28; round++) {
    const label = `round ${round} `.padEnd(200, 'x');
    const entries = Array.from({ length: 2000 }, (_, n) => [`s${n}`, { label, ref: label }]);
    await graph.push('big', { services: Object.fromEntries(entries) });
    await until('the round shows', async () =>
      (await graph.ask(routeOf('service:s0', 'neighbors'))).text.includes(`round ${round} `),
    );
  }
  await graph.push('office', mail('down'));

  stream.resume();
  await stream.shows('service:mail', 'down');
  assert.match(stream.names.join(' '), /^snapshot (delta )*resync snapshot( delta)*$/);
  stream.assertMatches(await graph.all({ limit: 10_000 }));
});
