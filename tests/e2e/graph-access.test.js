import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { byId, Graph, idsOf, moment, routeOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { auditRecords, Session, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

/**
 * All that the profile `family` may not see has "vault" in its name.
 *
 *   home > hub > db, lamp      garden > pump      vault > vault-api > db, vault-disk, lamp
 */
async function serveHouse(box) {
  const server = (name, tools, binds) => ({ ...scripted(box, name, { tools }), binds });
  const fleet = {
    mcpServers: {
      home: server('home', ['look', 'vault_key'], ['hub']),
      garden: server('garden', ['water'], ['pump']),
      vault: server('vault', ['open'], ['vault-api']),
    },
    services: {
      hub: { depends_on: ['db', 'lamp'] },
      db: {},
      pump: {},
      'vault-api': { depends_on: ['db', 'vault-disk', 'lamp'] },
      'vault-island': {},
    },
    devices: { lamp: {}, 'vault-disk': {} },
    profiles: {
      family: { role: 'viewer', allow: ['home', 'garden'], deny: ['home__vault_key'] },
      'vault-keeper': { role: 'admin', allow: ['vault'] },
    },
  };
  const owner = await serveGraph(box, fleet);
  const [family, admin] = await Promise.all(
    ['family', 'vault-keeper'].map(async (profile) => {
      const token = await tokenFor(owner.node, profile);
      await Session.open(owner.node, token);
      await owner.shows({ [`agent:${profile}`]: 'healthy' });
      return new Graph(owner.node, token);
    }),
  );
  async function changeFamily(changes) {
    Object.assign(fleet.profiles.family, changes);
    await box.run(['import', box.write('fleet.json', fleet)]);
  }
  return { owner, family, admin, changeFamily };
}

const assertHidden = (answer, word = /vault/) => assert.doesNotMatch(JSON.stringify(answer), word);

test('a limited viewer', async (t) => {
  const { owner, family, admin } = await serveHouse(new Sandbox(t));
  const [{ id: gateway }] = (await owner.all({ type: 'gateway' })).nodes;

  await t.test('sees its agent, its servers and what is below, and an admin all', async () => {
    assert.deepEqual(idsOf(await family.all()).sort(), [
      'agent:family',
      'device:lamp',
      gateway,
      'instance:garden',
      'instance:home',
      'service:db',
      'service:hub',
      'service:pump',
    ]);
    assert.deepEqual(idsOf(await admin.all()), idsOf(await owner.all()));
  });

  await t.test('finds nothing hidden in any query, nor a gap for it in a page', async () => {
    const queries = idsOf(await family.all()).flatMap((id) => [
      [routeOf(id, 'neighbors'), { depth: 32 }],
      [routeOf(id, 'blast-radius'), { min_confidence: 0 }],
    ]);
    for (const [route, parameters] of [['/graph'], ...queries]) {
      const whole = await family.get(route, parameters);
      const pages = await family.pages(route, { ...parameters, limit: 2 });
      assertHidden([whole, pages]);
      assert.deepEqual(pages.flatMap(idsOf), idsOf(whole));
      assert.equal(pages.length, Math.max(1, Math.ceil(whole.nodes.length / 2)), route);
    }
    for (const id of idsOf(await family.all())) assertHidden(await family.path(gateway, id));
    assert.deepEqual((await family.all({ q: 'vault' })).nodes, []);
    assert.deepEqual((await family.blastRadius('db')).tools, ['home__look']);
  });

  await t.test('learns of no hidden way in from a blast radius', async () => {
    const impactOnDb = async (graph) =>
      byId(await graph.blastRadius('hub'), 'impact')['service:db'];
    assert.equal(await impactOnDb(owner), undefined);
    assert.equal(await impactOnDb(family), 'unreachable');
  });

  await t.test('gets the same answer for a hidden id as for an unknown one', async () => {
    const tools = ['vault__open', 'home__vault_key'];
    const nodes = ['instance:vault', 'agent:vault-keeper', 'device:vault-disk', 'vault-api'];
    for (const hidden of [...tools, ...nodes])
      for (const queryOf of [
        (id) => [routeOf(id, 'neighbors')],
        (id) => [routeOf(id, 'blast-radius')],
        (id) => ['/graph/path', { from: id, to: 'db' }],
        (id) => ['/graph/path', { from: gateway, to: id }],
      ]) {
        await owner.get(...queryOf(hidden));
        const { status, text } = await family.ask(...queryOf(hidden));
        const unknown = await family.ask(...queryOf(hidden.replace('vault', 'other')));
        assert.deepEqual([status, text.replaceAll('vault', 'other')], [404, unknown.text]);
      }
  });

  await t.test('finds a node by its bare name though a hidden one shares that', async () => {
    await owner.push('twins', { devices: { hub: {} } });
    await owner.has('device:hub');
    assert.equal(idsOf(await family.neighbors('hub'))[0], 'service:hub');
  });

  await t.test('hears on the stream of what it may see, as that comes and goes', async () => {
    const stream = await family.follow();
    const services = { 'vault-log': { health: 'down' }, cellar: { health: 'healthy' } };
    await owner.push('extra', { services, binds: { vault: ['vault-log', 'cellar'] } });
    await owner.has('service:cellar');
    await owner.push('link', { binds: { home: ['cellar'] } });
    await stream.shows('service:cellar', 'healthy');
    stream.assertMatches(await family.all());
    await owner.withdraw('extra');
    await owner.withdraw('link');
    await until('the cellar is gone', () => !stream.nodes.has('service:cellar'));
    stream.assertMatches(await family.all());
    assertHidden(stream.events);
  });

  await t.test('hears of no hidden source that is away, and counts no hidden change', async () => {
    const stream = await family.follow();
    await owner.push('vault-feed', { services: { 'vault-cam': { health: 'down' } }, ttl_s: 1 });
    await owner.until('the feed is away', ({ missing }) => missing.length);
    await owner.push('link', { services: { db: { health: 'down' } } });
    await stream.shows('service:db', 'down');
    assertHidden([stream.events, await family.all()]);
    const numbers = stream.events.map(({ data }) => data.number);
    assert.deepEqual(numbers, [numbers[0], numbers[0] + 1]);
  });

  await t.test('is sent nothing hidden when it resumes from an id of an admin', async () => {
    const { id: lastId } = (await admin.follow()).events[0];
    const services = { 'vault-safe': { health: 'down' }, attic: { health: 'healthy' } };
    await owner.push('later', { services, binds: { vault: ['vault-safe'], home: ['attic'] } });
    await owner.has('service:attic');
    const stream = await family.follow({ lastId });
    await stream.shows('service:attic', 'healthy');
    assertHidden(stream.events);
  });

  await t.test('has each kind of query in the audit log', async () => {
    const actions = await until('the queries are recorded', async () => {
      const records = await auditRecords(owner.node, { kind: 'read', principal: 'family' });
      const seen = new Set(records.map(({ action }) => action));
      return seen.size >= 5 && [...seen];
    });
    for (const action of actions) assert.match(action, /^graph/);
  });
});

test('a viewer whose profile is narrowed', async (t) => {
  const { owner, family, changeFamily } = await serveHouse(new Sandbox(t));
  const push = (health) =>
    owner.push('meters', {
      services: { 'pump-meter': { health }, 'hub-meter': { health }, 'vault-meter': { health } },
      binds: { garden: ['pump-meter'], home: ['hub-meter'], vault: ['vault-meter'] },
    });
  await push('healthy');
  const stream = await family.follow();
  await stream.shows('service:pump-meter', 'healthy');
  const earlier = await moment();
  assert.ok(idsOf(await family.all({ at: earlier })).includes('service:pump'));
  await changeFamily({ allow: ['home'] });
  const lost = /vault|garden|pump/;

  await t.test('loses the rest on its open stream, and hears no more of it', async () => {
    await until('the garden is gone', () => stream.nodes.size && !stream.nodes.has('service:pump'));
    const heard = stream.events.length;
    await push('down');
    await stream.shows('service:hub-meter', 'down');
    assertHidden(stream.events.slice(heard), lost);
    assertHidden(stream.events);
    stream.assertMatches(await family.all());
  });

  await t.test('cannot get it back by resuming from before', async () => {
    const resumed = await family.follow({ lastId: stream.events[0].id });
    await resumed.shows('service:hub-meter', 'down');
    assertHidden([...resumed.nodes, ...resumed.edges], lost);
    assert.deepEqual(resumed.healthsOf('service:pump-meter'), []);
  });

  await t.test("sees the past by today's profile", async () => {
    const past = await family.all({ at: earlier });
    assert.equal(byId(past, 'health')['service:hub-meter'], 'healthy');
    assertHidden([past, await family.blastRadius('db', { at: earlier })], lost);
    assert.equal((await family.ask(routeOf('pump', 'neighbors'), { at: earlier })).status, 404);
    const diff = await family.diff({ from: earlier });
    assert.deepEqual(byId(diff, 'change'), { 'service:hub-meter': 'changed' });
    assertHidden(diff, lost);
  });

  await t.test('loses its stream together with its role', async () => {
    await changeFamily({ role: 'none' });
    await until('the stream ends', () => stream.hasEnded);
    assert.equal((await family.ask('/graph')).status, 403);
  });
});

test('a revoked token loses its stream', async (t) => {
  const { node } = await serveGraph(new Sandbox(t), { profiles: { guest: { role: 'viewer' } } });
  const stream = await new Graph(node, await tokenFor(node, 'guest')).follow();
  await node.http('DELETE', '/api/tokens/guest');
  await until('the stream ends', () => stream.hasEnded);
});

test('registering a server at the address of a hidden service does not show that', async (t) => {
  const box = new Sandbox(t);
  const { url } = await remote(box, new ScriptedHttp().handler);
  const team = { role: 'viewer', allow: ['team-*__*'], register: ['team-*'] };
  const owner = await serveGraph(box, {
    services: { vault: { url: new URL(url).origin, depends_on: ['vault-disk'] } },
    devices: { 'vault-disk': {} },
    profiles: { team: { ...team, private_addresses: true } },
  });
  const token = await tokenFor(owner.node, 'team');
  await owner.node.http('PUT', '/api/registrations/team-wiki', { token, body: { url } });
  await owner.edge('instance:team-wiki', 'service:vault');

  const viewer = new Graph(owner.node, token);
  await viewer.has('instance:team-wiki');
  assertHidden(await viewer.all());
});
