import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { serveEstate } from './support/estate.js';
import { arrowOf, arrowsOf, byId, idsOf, routeOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { scripted } from './support/servers.js';

describe('on a declared fleet', () => {
  const box = new Sandbox({ after });
  let graph, gateway;
  before(async () => ({ graph, gateway } = await serveEstate(box)));

  const found = async (parameters) => idsOf(await graph.all(parameters)).sort();
  const depths = async (id, parameters) => byId(await graph.neighbors(id, parameters), 'depth');
  const way = async (...query) => idsOf(await graph.path(...query));

  /** The names in a blast radius by impact, less the agents that may use everything. */
  async function impacts(id, parameters) {
    const { nodes, tools, degraded_tools: degradedTools } = await graph.blastRadius(id, parameters);
    const named = (impact) =>
      nodes
        .filter((node) => node.impact === impact && !/^agent:(owner|default)$/.test(node.id))
        .map((node) => node.id.split(':')[1])
        .sort()
        .join(' ');
    return {
      broken: named('broken'),
      degraded: named('degraded'),
      unreachable: named('unreachable'),
      tools: tools.toSorted().join(' '),
      degradedTools: degradedTools.toSorted().join(' '),
    };
  }
  const none = { broken: '', degraded: '', unreachable: '', tools: '', degradedTools: '' };

  test('the graph runs from agents to devices, with an edge of its type for each link', async () => {
    const { nodes, edges, missing, next_cursor: cursor } = await graph.all();
    const types = nodes.map(({ type }) => type).filter((type, at, all) => type !== all[at - 1]);
    assert.deepEqual(types, ['agent', 'gateway', 'instance', 'service', 'device']);
    assert.deepEqual({ missing, cursor }, { missing: [], cursor: null });
    const arrows = (type) => arrowsOf({ edges: edges.filter((edge) => edge.type === type) }).sort();
    assert.deepEqual(
      arrows('connects'),
      ['clerk', 'family', 'scribe'].map((name) => `agent:${name} > ${gateway}`),
    );
    assert.deepEqual(
      arrows('routes'),
      ['home', 'notes', 'shop'].map((name) => `${gateway} > instance:${name}`),
    );
    assert.deepEqual(arrows('binds'), [
      'instance:home > service:hub',
      'instance:notes > service:mqtt',
      'instance:shop > service:web',
    ]);
    assert.equal(arrows('depends_on').length, 12);
  });

  test('nodes and edges have their members, with what the file says', async () => {
    const { nodes, edges } = await graph.all();
    const common = ['type', 'health', 'confidence', 'last_seen', 'evidence'];
    for (const node of nodes)
      assert.deepEqual(
        Object.keys(node).sort(),
        [...common, 'id', 'label', 'ref', 'addresses'].sort(),
      );
    for (const edge of edges)
      assert.deepEqual(
        Object.keys(edge).sort(),
        [...common, 'from', 'to', 'optional', 'since'].sort(),
      );
    const where = (fits) => edges.filter(fits).map(arrowOf);
    assert.deepEqual(
      where(({ optional }) => optional),
      ['service:hub > service:mqtt'],
    );
    assert.deepEqual(
      where(({ confidence }) => confidence < 1),
      ['service:web > service:metrics'],
    );
    const { label, health } = await graph.has('device:lamp');
    assert.deepEqual({ label, health }, { label: 'Kitchen light', health: 'unknown' });
  });

  test('type, health and q choose nodes, and min_confidence edges', async () => {
    const instances = ['instance:home', 'instance:notes', 'instance:shop'];
    assert.deepEqual(await found({ type: 'gateway,instance' }), [gateway, ...instances]);
    assert.deepEqual(await found({ type: 'instance,device', health: 'down,healthy' }), instances);
    assert.deepEqual(await found({ q: 'printer' }), ['device:printer', 'service:printer']);
    assert.deepEqual(await found({ q: 'Kitchen' }), ['device:lamp']);
    assert.deepEqual(await found({ q: 'no such thing' }), []);
    const strong = arrowsOf(await graph.all({ min_confidence: 0.31 }));
    assert.deepEqual(
      arrowsOf(await graph.all({ min_confidence: 0.3 })).filter((arrow) => !strong.includes(arrow)),
      ['service:web > service:metrics'],
    );
  });

  test('pages add up to the whole, with each edge on the page of its later end', async () => {
    for (const [route, parameters] of [
      ['/graph'],
      [routeOf('web', 'neighbors'), { depth: 32 }],
      [routeOf('db', 'blast-radius')],
    ]) {
      const whole = await graph.get(route, parameters);
      const pages = await graph.pages(route, { ...parameters, limit: 4 });
      assert.equal(pages.length, Math.ceil(whole.nodes.length / 4), route);
      assert.deepEqual(pages.flatMap(idsOf), idsOf(whole), route);
      assert.deepEqual(pages.flatMap(arrowsOf).sort(), arrowsOf(whole).sort(), route);
      assert.deepEqual(
        pages.flatMap(({ tools }) => tools ?? []),
        whole.tools ?? [],
      );
      const pageOf = (id) => pages.findIndex((page) => idsOf(page).includes(id));
      for (const [number, { edges }] of pages.entries())
        for (const { from, to } of edges) assert.equal(Math.max(pageOf(from), pageOf(to)), number);
    }
  });

  test('neighbours lie within the depth, in the direction asked for', async () => {
    const [self, above] = [{ 'service:hub': 0 }, { 'instance:home': 1 }];
    const below = { 'device:bridge': 1, 'service:mqtt': 1 };
    assert.deepEqual(await depths('hub'), { ...self, ...above, ...below });
    assert.deepEqual(await depths('hub', { direction: 'in' }), { ...self, ...above });
    assert.deepEqual(await depths('hub', { direction: 'out', depth: 2 }), {
      ...self,
      ...below,
      'device:lamp': 2,
      'device:plug': 2,
      'device:doorbell': 2,
    });
  });

  test('neighbours come nearest first, and once each across a diamond and a cycle', async () => {
    const answer = await graph.neighbors('web', { direction: 'out', depth: 32 });
    assert.deepEqual(
      answer.nodes.map(({ depth }) => depth),
      [0, 1, 1, 1, 2, 2],
    );
    assert.ok(arrowsOf(answer).includes('service:queue > service:worker'));
    assert.ok('service:metrics' in (await depths('web')));
    assert.ok(!('service:metrics' in (await depths('web', { min_confidence: 0.5 }))));
  });

  test('a tool stands for its instance, and a name for the one node that has it', async () => {
    for (const name of ['home__switch', 'home'])
      assert.deepEqual(await depths(name), await depths('instance:home'));
    assert.deepEqual(await way('shop__order', 'web'), ['instance:shop', 'service:web']);
    assert.deepEqual(await impacts('shop__order'), await impacts('instance:shop'));
    const { status, text } = await graph.ask(routeOf('printer', 'neighbors'));
    assert.ok([400, 404].includes(status), text);
    assert.deepEqual(await depths('device:printer'), { 'device:printer': 0 });
  });

  test('a path is a shortest way along the edges, or empty if there is none', async () => {
    const { nodes, edges } = await graph.path('agent:family', 'lamp');
    const stops = ['instance:home', 'service:hub', 'device:bridge', 'device:lamp'];
    assert.deepEqual(idsOf({ nodes }), ['agent:family', gateway, ...stops]);
    assert.deepEqual(
      edges.map(({ type }) => type),
      ['connects', 'routes', 'binds', 'depends_on', 'depends_on'],
    );
    assert.match((await way('web', 'db')).join(' '), /^\S+web service:(api|worker) \S+db$/);
    assert.deepEqual(await way('queue', 'db'), ['service:queue', 'service:worker', 'service:db']);
    assert.deepEqual(await way('db', 'db'), ['service:db']);
    assert.deepEqual(await way('db', 'web'), []);
    assert.equal((await way('web', 'metrics')).length, 2);
    assert.deepEqual(await way('web', 'metrics', { min_confidence: 0.5 }), []);
  });

  test("an agent's paths and neighbours go only through servers that it may use", async () => {
    const between = async (agent) => (await way(agent, 'mqtt')).slice(2, -1);
    assert.deepEqual(await between('agent:scribe'), ['instance:notes']);
    assert.deepEqual(await between('agent:family'), ['instance:home', 'service:hub']);
    assert.deepEqual(await way('agent:clerk', 'mqtt'), []);
    assert.deepEqual(await depths('agent:clerk', { direction: 'out', depth: 3 }), {
      'agent:clerk': 0,
      [gateway]: 1,
      'instance:shop': 2,
      'service:web': 3,
    });
  });

  test('the path of an agent without a session begins with an edge of confidence 0', async () => {
    const confidences = async (agent) =>
      (await graph.path(agent, 'hub')).edges.map(({ confidence }) => confidence);
    assert.deepEqual(await confidences('agent:guest'), [0, 1, 1]);
    assert.deepEqual(await confidences('agent:family'), [1, 1, 1]);
  });

  test('a failed service breaks what needs it, and cuts off what has no other way in', async () => {
    assert.equal(idsOf(await graph.blastRadius('hub'))[0], 'service:hub');
    assert.deepEqual(await impacts('hub'), {
      ...none,
      broken: 'family guest home hub',
      unreachable: 'bridge lamp plug',
      tools: 'home__look home__switch',
    });
  });

  test('a failed device only degrades what lies above it', async () => {
    assert.deepEqual(await impacts('lamp'), {
      ...none,
      broken: 'lamp',
      degraded: 'bridge family guest home hub',
      tools: 'home__look home__switch',
      degradedTools: 'home__look home__switch',
    });
  });

  test('a failure degrades along an optional edge, and breaks along the others', async () => {
    assert.deepEqual(await impacts('mqtt'), {
      broken: 'mqtt notes scribe',
      degraded: 'family guest home hub',
      unreachable: 'doorbell',
      tools: 'home__look home__switch notes__jot',
      degradedTools: 'home__look home__switch',
    });
  });

  test('a failure climbs a diamond and a cycle, and names each node once', async () => {
    assert.deepEqual(await impacts('db'), {
      ...none,
      broken: 'api clerk db queue shop web worker',
      tools: 'shop__order',
    });
  });

  test('a cycle below a failed node is no way in for its own members', async () => {
    assert.equal((await impacts('web')).unreachable, 'api db queue worker');
  });

  test('a weak edge carries a failure only if min_confidence asks for it', async () => {
    assert.deepEqual(await impacts('metrics'), { ...none, broken: 'metrics' });
    assert.deepEqual(await impacts('metrics', { min_confidence: 0.3 }), {
      ...none,
      broken: 'clerk metrics shop web',
      tools: 'shop__order',
    });
  });

  test('an unknown id is 404', async () => {
    for (const id of ['nothing', 'service:lamp', 'home__nothing', 'agent:nobody', 'planet:hub'])
      for (const query of [
        [routeOf(id, 'neighbors')],
        [routeOf(id, 'blast-radius')],
        ['/graph/path', { from: id, to: 'hub' }],
        ['/graph/path', { from: 'hub', to: id }],
      ]) {
        const { status, json } = await graph.ask(...query);
        assert.deepEqual([status, json.code], [404, 'not-found'], JSON.stringify(query));
      }
  });

  test('a bad or unknown parameter is 400, and is named', async () => {
    const [neighbors, blast] = [routeOf('hub', 'neighbors'), routeOf('hub', 'blast-radius')];
    for (const [route, name, values, others] of [
      ['/graph', 'type', ['planet', 'service,planet']],
      ['/graph', 'health', ['fine']],
      ['/graph', 'limit', [0, -1, 10_001, 1.5, 'many', '9'.repeat(30)]],
      ['/graph', 'min_confidence', [-0.1, 1.1, 'nan', 'high']],
      ['/graph', 'cursor', ['bogus']],
      ['/graph', 'at', ['yesterday', '5x', '2027-13-45T00:00:00Z']],
      ['/graph', 'colour', ['red']],
      [neighbors, 'depth', [-1, 33, 'deep']],
      [neighbors, 'direction', ['up']],
      [blast, 'depth', [1]],
      ['/graph/path', 'to', [undefined], { from: 'hub' }],
      ['/graph/path', 'from', [undefined], { to: 'hub' }],
      ['/graph/diff', 'from', [undefined, 'once']],
      ['/graph/stream', 'snapshot', ['perhaps']],
    ])
      for (const value of values) {
        const parameters = { ...others, ...(value !== undefined && { [name]: value }) };
        const { status, text } = await graph.ask(route, parameters);
        assert.equal(status, 400, `${route} with ${name}=${value}`);
        assert.match(text, new RegExp(`\\b${name}\\b`));
      }
  });
});

test("a project's server has its directory in its id, which is percent-encoded", async (t) => {
  const box = new Sandbox(t);
  const graph = await serveGraph(box, { services: { store: {} } });
  const db = { ...scripted(box, 'db'), binds: ['store'] };
  await box.run(['import', box.writeFleet({ db }, 'shop/.mcp.json')]);
  const id = `instance:db@${box.path('shop')}`;
  await graph.edge(id, 'service:store');
  assert.deepEqual(idsOf(await graph.neighbors(id, { direction: 'out' })), [id, 'service:store']);
});
