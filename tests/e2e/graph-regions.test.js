import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { idsOf, serveGraph } from './support/graph.js';
import { Listener } from './support/listener.js';
import { Sandbox } from './support/sandbox.js';
import { scripted } from './support/servers.js';
import { auditRecords } from './support/team.js';
import { until } from './support/wait.js';

describe('a pushed region', () => {
  const box = new Sandbox({ after });
  let graph, listener;
  before(async () => {
    listener = await Listener.open(box);
    graph = await serveGraph(box, {
      mcpServers: { invoices: scripted(box, 'invoices', { tools: ['send'] }) },
      services: {
        db: { label: 'Orders', url: listener.address, check: true },
        cache: { label: 'Cache' },
      },
    });
  });

  test('joins the graph, is replaced by the next push, and goes when it is deleted', async () => {
    await graph.push('cmdb', {
      services: {
        billing: { health: 'healthy', depends_on: ['ledger', 'till'] },
        ledger: { label: 'The books', health: 'degraded', ref: 'CI0012' },
      },
      devices: { till: { health: 'down' } },
      binds: { invoices: ['billing'] },
    });
    await graph.shows({ 'service:ledger': 'degraded', 'device:till': 'down' });
    const { label, ref } = await graph.has('service:ledger');
    assert.deepEqual({ label, ref }, { label: 'The books', ref: 'CI0012' });
    assert.deepEqual((await graph.blastRadius('ledger')).tools, ['invoices__send']);

    await graph.push('cmdb', { services: { billing: { health: 'down' } } });
    const replaced = await graph.shows({ 'service:billing': 'down' });
    assert.doesNotMatch(JSON.stringify(replaced), /ledger|device:till/);
    assert.deepEqual(await graph.below('instance:invoices'), []);

    await graph.withdraw('cmdb');
    await graph.lacks('service:billing');
    await until('all three are in the audit log', async () => {
      const records = await auditRecords(graph.node, { kind: 'change' });
      return records.filter(({ target }) => target.includes('cmdb')).length === 3;
    });
  });

  test('merges by id and by address, and yields to a file and to a check', async () => {
    await graph.shows({ 'service:db': 'healthy' });
    await graph.push('rival', {
      services: {
        cache: { label: 'Other', health: 'degraded' },
        postgres: { label: 'Other', health: 'down', url: listener.address, depends_on: ['cache'] },
      },
    });
    await graph.edge('service:db', 'service:cache');
    const { nodes } = await graph.all({ type: 'service' });
    assert.deepEqual(nodes.map(({ id, label, health }) => [id, label, health]).sort(), [
      ['service:cache', 'Cache', 'degraded'],
      ['service:db', 'Orders', 'healthy'],
    ]);
    await graph.withdraw('rival');
    await graph.shows({ 'service:cache': 'unknown' });
  });

  test('turns unknown and is missing after its ttl_s, until it is pushed again', async () => {
    const stream = await graph.follow();
    const services = { mail: { health: 'healthy' } };
    await graph.push('office', { services, ttl_s: 1 });
    await stream.shows('service:mail', 'unknown');
    assert.deepEqual(stream.healthsOf('service:mail'), ['healthy', 'unknown']);
    for (const { missing } of [stream, await graph.all(), await graph.path('db', 'cache')]) {
      assert.equal(missing.length, 1);
      assert.match(missing[0].source, /office/);
      assert.ok(missing[0].cause);
    }

    await graph.push('office', { services });
    await stream.shows('service:mail', 'healthy');
    for (const { missing } of [stream, await graph.all()]) assert.deepEqual(missing, []);
  });

  test('is refused whole if anything in it is wrong', async () => {
    const beside = (odd) => ({ services: { sound: {}, odd } });
    for (const body of [
      '{"services":',
      '[]',
      beside('text'),
      beside({ health: 'fine' }),
      beside({ label: 7 }),
      beside({ depends_on: 'sound' }),
      beside({ depends_on: [{ on: 'sound', confidence: 2 }] }),
      beside({ check: listener.address }),
      beside({ url: `http://${listener.address}`, discover: 'docker' }),
      { ...beside({}), binds: { invoices: 'sound' } },
      { ...beside({}), ttl_s: 0 },
      { service: { sound: {} } },
    ]) {
      const { status, text } = await graph.node.http('PUT', '/graph/regions/odd', { body });
      assert.equal(status, 400, `${JSON.stringify(body)}: ${text}`);
    }
    assert.ok(!idsOf(await graph.all()).includes('service:sound'));
  });
});
