import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { connect } from './support/clients.js';
import { byId, serveGraph } from './support/graph.js';
import { Listener } from './support/listener.js';
import { signal } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { until } from './support/wait.js';

describe('health', { concurrency: true }, () => {
  test('an HTTP check goes by the status, and asks nothing else', async (t) => {
    const box = new Sandbox(t);
    const verdicts = Object.entries({
      healthy: [200, 204, 302, 401, 403],
      degraded: [404, 429],
      down: [500, 503],
    }).flatMap(([health, statuses]) => statuses.map((status) => [status, health]));
    const { port, requests } = await remote(box, ({ url }, response) =>
      response.writeHead(Number(url.slice(1)) || 500, { location: '/elsewhere' }).end(),
    );
    const checks = verdicts.map(([status]) => [
      `s${status}`,
      { check: `http://127.0.0.1:${port}/${status}` },
    ]);
    const unchecked = { url: `http://127.0.0.1:${port}/unchecked` };
    const graph = await serveGraph(box, { services: { ...Object.fromEntries(checks), unchecked } });

    await graph.shows({
      ...Object.fromEntries(verdicts.map(([status, health]) => [`service:s${status}`, health])),
      'service:unchecked': 'unknown',
    });
    assert.deepEqual(
      new Set(requests.map(({ url }) => url)),
      new Set(verdicts.map(([status]) => `/${status}`)),
    );
  });

  test('checks are repeated, and an edge has the health of what it leads to', async (t) => {
    const box = new Sandbox(t);
    let status = 200;
    const site = await remote(box, (_, response) => response.writeHead(status).end());
    // No other test listens on this address, so none can take the port while it is closed.
    const broker = await Listener.open(box, '127.0.0.2');
    const services = {
      site: { url: site.url, check: true, interval_s: 1 },
      mqtt: { url: `mqtt://${broker.address}`, check: true, interval_s: 1 },
      app: { depends_on: ['site'] },
    };
    const devices = { bell: { check: broker.address, interval_s: 1 } };
    const graph = await serveGraph(box, { services, devices });
    const allAre = (health) =>
      graph.shows({ 'service:site': health, 'service:mqtt': health, 'device:bell': health });
    await allAre('healthy');

    status = 503;
    broker.close();
    const answer = await allAre('down');
    assert.equal((await graph.edge('service:app', 'service:site')).health, 'down');
    assert.equal(byId(answer, 'health')['service:app'], 'unknown');
    assert.deepEqual(answer.missing, []);

    status = 200;
    await broker.listen();
    await allAre('healthy');
  });

  test('a killed child turns its instance down, and healthy again, on the stream', async (t) => {
    const box = new Sandbox(t);
    const graph = await serveGraph(box, { mcpServers: { a: scripted(box, 'a') } });
    const { pid } = await (await connect(box)).json('a__whoami');
    const stream = await graph.follow();
    signal(pid, 'SIGKILL');
    await until('it is back', () => {
      const healths = stream.healthsOf('instance:a');
      return healths.length > 1 && healths.at(-1) === 'healthy';
    });
    assert.deepEqual(stream.healthsOf('instance:a').slice(0, 2), ['healthy', 'down']);
  });

  test('a server that cannot start is down', async (t) => {
    const box = new Sandbox(t);
    const graph = await serveGraph(box);
    await box.run(['import', box.writeFleet({ a: { command: box.path('no-such-program') } })]);
    await graph.shows({ 'instance:a': 'down' });
  });

  test('an agent is healthy while it has a session, and keeps its edge after that', async (t) => {
    const box = new Sandbox(t);
    const graph = await serveGraph(box);
    const client = await connect(box);
    await graph.shows({ 'agent:owner': 'healthy' });
    await client.close();
    await graph.until('it has left', (all) => byId(all, 'health')['agent:owner'] !== 'healthy');
    assert.match((await graph.below('agent:owner')).join(), /^gateway:/);
  });
});
