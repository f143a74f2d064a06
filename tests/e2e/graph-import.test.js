import assert from 'node:assert/strict';
import { test } from 'node:test';
import { arrowsOf, byId, Graph, idsOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { restart, storedFiles } from './support/team.js';
import { until } from './support/wait.js';

test('services, devices and binds', async (t) => {
  const box = new Sandbox(t);
  const { port, requests } = await remote(box, (_, response) => response.end());
  const origin = `http://127.0.0.1:${port}`;
  const env = { KEY: 'hush-0451' };
  const hub = {
    label: 'Home Hub',
    url: `${origin}/\${KEY}`,
    check: true,
    interval_s: 30,
    depends_on: ['lamp', { on: 'mqtt', confidence: 0.7, optional: true }],
  };
  const fleet = {
    mcpServers: { home: { ...scripted(box, 'home'), binds: ['hub'] } },
    services: {
      hub,
      mqtt: {},
      assistant: { url: origin, discover: 'home-assistant', token: '${KEY}' },
    },
    devices: { lamp: { label: 'Kitchen light', check: `${origin}/lamp?key=\${KEY}` } },
  };
  let graph = await serveGraph(box, fleet, { env });
  const checked = { 'service:hub': 'healthy', 'device:lamp': 'healthy' };
  async function outlineOf(graph) {
    const answer = await graph.shows({ ...checked, 'instance:home': 'healthy' });
    const edges = answer.edges.map((edge) => [edge.from, edge.to, edge.confidence, edge.optional]);
    return { labels: byId(answer, 'label'), edges: edges.sort() };
  }
  const outline = await outlineOf(graph);

  await t.test('take variables, and no file holds their values', async () => {
    for (const path of [`/${env.KEY}`, `/lamp?key=${env.KEY}`])
      await until(`${path} is checked`, () => requests.some(({ url }) => url === path));
    for (const [name, text] of Object.entries(storedFiles(box)))
      assert.ok(!text.includes(env.KEY), name);
  });

  await t.test('are exported without their secrets', async () => {
    const { stdout } = await box.run(['export']);
    assert.ok(!stdout.includes(env.KEY), stdout);
    const { mcpServers, services, devices } = JSON.parse(stdout);
    assert.deepEqual(mcpServers.home.binds, ['hub']);
    assert.deepEqual(Object.keys(services).sort(), ['assistant', 'hub', 'mqtt']);
    assert.equal(devices.lamp.label, 'Kitchen light');
  });

  await t.test('give another node the same graph when exported with them', async (t) => {
    const { stdout } = await box.run(['export', '--secrets']);
    assert.equal(JSON.parse(stdout).services.assistant.token, env.KEY);
    const other = new Sandbox(t);
    assert.deepEqual(await outlineOf(await serveGraph(other, JSON.parse(stdout))), outline);
    const again = await other.run(['export', '--secrets']);
    assert.deepEqual(JSON.parse(again.stdout).services, JSON.parse(stdout).services);
  });

  await t.test('are served and checked after a restart, without their file', async () => {
    graph = new Graph(await restart(box));
    assert.deepEqual(await outlineOf(graph), outline);
  });

  await t.test('belong to the file that declared them last', async () => {
    const rival = box.write('rival.json', { services: { hub: { label: 'Rival' }, extra: {} } });
    const { stdout } = await box.run(['import', rival]);
    assert.match(stdout, /1 service and 0 devices that came from \S*fleet\.json: updated/);
    assert.equal((await graph.has('service:hub')).label, 'Rival');
    await box.run(['import', box.path('fleet.json')], { env });
    assert.equal((await graph.has('service:hub')).label, 'Home Hub');
  });

  await t.test('stay if their key is misspelt, and slips are pointed out', async () => {
    const slip = box.write('rival.json', { mcpServers: {}, servics: { extra: {} }, binds: {} });
    const { stderr } = await box.run(['import', slip]);
    assert.match(stderr, /"servics" is ignored; did you mean "services"/);
    assert.match(stderr, /"binds" is ignored here/);
    assert.ok(idsOf(await graph.all()).includes('service:extra'));

    const typo = box.write('typo.json', { services: { web: { depends_on: ['dbb'] } } });
    assert.match((await box.run(['import', typo])).stderr, /does not declare service:dbb/);
    await box.run(['import', box.write('typo.json', { mcpServers: {} }), '--prune']);
    assert.ok(!idsOf(await graph.all()).includes('service:web'));
  });

  await t.test('are refused with the cause if they are wrong', async () => {
    for (const [odd, cause] of [
      [{ depends_on: 'hub' }, /depends_on/],
      [{ check: true }, /check/],
      [{ url: origin, discover: 'everything' }, /discover/],
      [{ url: '${UNSET}' }, /UNSET/],
    ]) {
      const file = box.write('odd.json', { services: { odd } });
      const { stdout, stderr } = await box.run(['import', file], { status: 1 });
      assert.match(stdout + stderr, cause);
    }
    assert.ok(!idsOf(await graph.all()).includes('service:odd'));
  });

  await t.test("are replaced when their file is imported again, and no other's", async () => {
    const home = { ...fleet.mcpServers.home, binds: ['mqtt'] };
    const file = box.write('fleet.json', { mcpServers: { home }, services: { mqtt: {} } });
    await box.run(['import', file]);
    await graph.edge('instance:home', 'service:mqtt');
    await graph.lacks('service:hub');
    const answer = await graph.all({ type: 'instance,service,device' });
    assert.deepEqual(idsOf(answer).sort(), ['instance:home', 'service:extra', 'service:mqtt']);
    assert.deepEqual(arrowsOf(answer), ['instance:home > service:mqtt']);
    await graph.until('no source is missed', ({ missing }) => missing.length === 0);
  });
});
