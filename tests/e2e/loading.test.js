import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect, expectNotices, failureOf, namesOf, transports } from './support/clients.js';
import { ask, besideMeta, metaTools, numbered, tool } from './support/meta-tools.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted } from './support/servers.js';
import { serveTeam, Session, tokenFor, writeTeam } from './support/team.js';
import { until } from './support/wait.js';

async function serveSearch(t, tools = ['x', 'y', 'z'], profiles = {}) {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools });
  const servers = { a: { ...a.entry, unconfined: true } };
  const node = await serveTeam(box, { servers, profiles, args: ['--tools', 'search'] });
  return { box, node, a, servers };
}

const loadedBy = async (client) => besideMeta(await client.toolNames());
const prefixed = (names) => names.map((name) => `a__${name}`);
const call = (name, args) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args },
});

for (const over of transports)
  test(`loading over ${over} changes one session's list, and tells that session`, async (t) => {
    const { box } = await serveSearch(t);
    const client = await (await connect(box, { over })).listen();
    const other = await (await connect(box, { over })).listen();
    await expectNotices([client], ['tools'], async () => {
      const { loaded, failed } = await ask(client, 'load_tools', { tools: ['a__x', 'a__nope'] });
      assert.deepEqual([loaded, namesOf(failed)], [['a__x'], ['a__nope']]);
    });
    assert.deepEqual([await loadedBy(client), await loadedBy(other)], [['a__x'], []]);
    assert.deepEqual((await ask(client, 'load_tools', { servers: ['a'] })).loaded, [
      'a__y',
      'a__z',
    ]);
    assert.deepEqual((await ask(client, 'unload_tools', { tools: ['a__y'] })).unloaded, ['a__y']);
    await ask(client, 'unload_tools', { tools: [] });
    assert.deepEqual(await loadedBy(client), ['a__x', 'a__z']);
    assert.equal(await client.text('a__y'), 'y');
    await ask(client, 'unload_tools');
    assert.deepEqual(await loadedBy(client), []);
    await until('each change is told', () => client.notices('tools/list_changed').length >= 4);
    assert.deepEqual(other.notices('tools/list_changed'), []);
  });

test('a tool that is loaded for one call leaves the list after it', async (t) => {
  const { box } = await serveSearch(t);
  const client = await connect(box, { over: 'stdio' });
  await ask(client, 'load_tools', { tools: ['a__x', 'a__y'], once: true });
  assert.deepEqual(await loadedBy(client), ['a__x', 'a__y']);
  await expectNotices([client], ['tools'], () => client.text('a__x'));
  assert.deepEqual(await loadedBy(client), ['a__y']);
});

test('the 65th tool is refused, or takes the place of the least recently used', async (t) => {
  const { box } = await serveSearch(t, numbered(70));
  const client = await connect(box);
  const refusal = async (args) => failureOf(await client.call('load_tools', args)).code;
  assert.equal(await refusal({ servers: ['a'], evict: true }), 'load-cap-exceeded');
  await ask(client, 'load_tools', { tools: prefixed(numbered(63)) });
  assert.equal(await refusal({ tools: ['a__t63', 'a__t64'] }), 'load-cap-exceeded');
  assert.equal((await loadedBy(client)).length, 63);
  await client.text('a__t0');
  await client.text('call_tool', { name: 'a__t1' });
  const made = await ask(client, 'load_tools', { tools: ['a__t63', 'a__t64'], evict: true });
  assert.deepEqual([made.unloaded, made.total_loaded], [['a__t2'], 64]);
});

test('loads follow a new generation and a new profile', async (t) => {
  const { box, node, a, servers } = await serveSearch(t, ['x', 'y', 'z'], { guest: {} });
  const token = await tokenFor(node, 'guest');
  const byTool = await (await connect(box, { token })).listen();
  const byServer = await (await connect(box, { token })).listen();
  await ask(byTool, 'load_tools', { tools: ['a__x', 'a__y'] });
  await ask(byServer, 'load_tools', { servers: ['a'] });
  await ask(byServer, 'unload_tools', { tools: ['a__z'] });
  a.rewrite({ tools: [tool('x', 'Changed'), 'z', 'fresh'] });
  await expectNotices([byTool, byServer], ['tools'], () => box.run(['refresh']));
  assert.deepEqual(await loadedBy(byTool), ['a__x']);
  assert.equal((await byTool.sdk.listTools()).tools.at(-1).description, 'Changed');
  assert.deepEqual(await loadedBy(byServer), ['a__fresh', 'a__x']);

  const stricter = writeTeam(box, { servers, profiles: { guest: { deny: ['a__x'] } } });
  await expectNotices([byTool], ['tools'], () => box.run(['import', stricter]));
  assert.deepEqual(await loadedBy(byTool), []);
  await assert.rejects(byTool.call('a__x'), /Unknown tool/);
});

test('a client that has not listed since a load is told again', async (t) => {
  const { node } = await serveSearch(t);
  const session = await Session.open(node);
  const isTold = async (body) => (await session.post(body)).text.includes('tools/list_changed');
  assert.ok(await isTold(call('load_tools', { tools: ['a__x'] })));
  const stream = await session.stream();
  await until('the stream has the notice', () => stream.events.length === 1);
  assert.equal(stream.events[0].method, 'notifications/tools/list_changed');
  await until('a later call has the notice', () => isTold(call('a__x')));
  await session.result('tools/list');
  const next = await session.stream();
  await session.post(call('load_tools', { tools: ['a__x'] }));
  await node.http('DELETE', '/mcp', { headers: session.headers });
  await until('the stream ends', () => next.hasEnded);
  assert.deepEqual(next.events, []);
});

for (const over of transports)
  test(`a modern client over ${over} gets definitions, and its server is started`, async (t) => {
    const { box, a } = await serveSearch(t, [tool('x', 'Does x')]);
    const client = await (await connect(box, { era: 'modern', over })).listen();
    const starts = a.count('start');
    const { tools } = await ask(client, 'load_tools', { tools: ['a__x'] });
    assert.deepEqual(tools, [JSON.parse(tool('a__x', 'Does x'))]);
    await a.sees('start', starts + 1);
    assert.deepEqual(await client.toolNames(), metaTools);
    assert.equal(await client.text('call_tool', { name: 'a__x' }), 'x');
    assert.deepEqual([a.count('start'), client.notices('tools/list_changed')], [starts + 1, []]);
  });

test('of 1,000 sessions that each load other tools, none sees any but its own', async (t) => {
  const names = numbered(2000);
  const { node } = await serveSearch(t, names);
  const sessions = [];
  for (let index = 0; index < 1000; index++) {
    const session = await Session.open(node);
    const tools = prefixed(names.slice(2 * index, 2 * index + 2)).sort();
    await session.post(call('load_tools', { tools }));
    sessions.push({ session, tools });
  }
  for (const { session, tools } of sessions)
    assert.deepEqual(besideMeta(namesOf((await session.result('tools/list')).tools)), tools);
});
