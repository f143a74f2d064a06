import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { clientKinds, connect } from './support/clients.js';
import { serveGraph } from './support/graph.js';
import { repository, Sandbox } from './support/sandbox.js';
import { scripted } from './support/servers.js';
import { until } from './support/wait.js';

const notAllowed = 77;

/** Stops a thread of the sandbox's node. Gives what releases it, or nothing if that is forbidden. */
async function stall(box, thread) {
  const script = join(repository, 'tests/e2e/support/stall.py');
  const program = box.start([script, String(box.node.pid), thread], { command: 'python3' });
  await until(`the thread ${thread} is stalled`, () => program.stdout || program.hasEnded);
  if (program.status === notAllowed) return undefined;
  assert.ok(!program.hasEnded, program.stderr);
  return async () => {
    program.child.stdin.end();
    assert.equal((await program.ended()).status, 0, program.stderr);
  };
}

async function assertCallsSucceed(clients, server) {
  const texts = Array.from({ length: 20 }, (_, n) => `call ${n}`);
  for (const client of clients) {
    const echo = (text) => client.text(`${server}__echo`, { text });
    assert.deepEqual(await Promise.all(texts.map(echo)), texts);
  }
}

test('no call waits for the graph', async (t) => {
  const box = new Sandbox(t);
  const mcpServers = { a: scripted(box, 'a'), b: scripted(box, 'b') };
  const graph = await serveGraph(box, { mcpServers });
  const connectAll = () => Promise.all(clientKinds.map((kind) => connect(box, kind)));
  const clients = await connectAll();
  await assertCallsSucceed(clients, 'a');

  const releaseHistory = await stall(box, 'history');
  if (!releaseHistory) return t.skip('this system lets no process trace another');

  await t.test('while the history is stalled, calls succeed and the graph moves', async () => {
    await graph.push('office', { services: { mail: { health: 'down' } } });
    await graph.shows({ 'service:mail': 'down' });
    await assertCallsSucceed(clients, 'a');
  });

  const releaseGraph = await stall(box, 'graph');
  let hasAnswered = false;
  const query = graph.all().finally(() => (hasAnswered = true));

  await t.test('while the graph is stalled, old and new sessions and servers work', async () => {
    await assertCallsSucceed(clients, 'a');
    clients.push(...(await connectAll()));
    await assertCallsSucceed(clients, 'b');
    await box.run(['import', box.writeFleet({ c: scripted(box, 'c') }, 'more.json')]);
    await assertCallsSucceed(clients, 'c');
  });

  await t.test('while the background is stalled too, open sessions work', async () => {
    const release = await stall(box, 'background');
    for (const server of ['a', 'b', 'c']) await assertCallsSucceed(clients, server);
    await release();
  });

  await t.test('a query waits until the graph is released, which then catches up', async () => {
    assert.equal(hasAnswered, false);
    await releaseGraph();
    await query;
    await graph.shows({ 'instance:c': 'healthy', 'agent:owner': 'healthy' });
    await releaseHistory();
  });
});
