import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clientKinds, connect, expectNotices } from './support/clients.js';
import { besideMeta, metaTools, numbered } from './support/meta-tools.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted, scripted } from './support/servers.js';
import { restart, serveTeam, tokenFor, writeTeam } from './support/team.js';

const open = (box, name, script) => ({ ...scripted(box, name, script), unconfined: true });
const listed = async (box, options) => (await connect(box, options)).toolNames();

test('search lists the meta-tools alone, in under 6 KB, to every kind of client', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') }, { args: ['--tools', 'search'] });
  for (const kind of clientKinds) assert.deepEqual(await listed(box, kind), metaTools);
  const list = await node.mcp('tools/list');
  assert.ok(list.text.length < 6000, `${list.text.length} bytes`);
  const hints = Object.fromEntries(list.json.result.tools.map((x) => [x.name, x.annotations]));
  assert.deepEqual([hints.call_tool.destructiveHint, hints.call_tool.readOnlyHint], [true, false]);
  assert.equal(hints.call_readonly_tool.readOnlyHint, true);
  assert.equal((await box.json(['tools'])).tools.length, 2);
  assert.equal(await (await connect(box)).text('a__echo', { text: 'unlisted' }), 'unlisted');
});

test('auto lists up to 80 tools, and a session keeps what it first meant', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: numbered(80) });
  await box.listen();
  assert.doesNotMatch((await box.run(['import', box.writeFleet({ a: a.entry })])).stderr, /find_/);
  const early = await Promise.all(clientKinds.map((kind) => connect(box, kind)));
  for (const client of early) assert.equal((await client.toolNames()).length, 80);

  const grown = box.writeFleet({ a: a.entry, b: scripted(box, 'b', { tools: ['one'] }) });
  const { stderr } = await box.run(['import', grown]);
  assert.match(stderr, /more than 80 of these 81 tools is given find_tools/);
  for (const client of early) {
    const hasSession = client.era === 'legacy' || client.over === 'stdio';
    assert.equal((await client.toolNames()).length, hasSession ? 81 : metaTools.length);
  }
  const late = await connect(box);
  assert.deepEqual(await late.toolNames(), metaTools);
  await box.run(['remove', 'b']);
  assert.deepEqual(await late.toolNames(), metaTools);
});

test("the client's choice wins over its profile's, and that over the node's", async (t) => {
  const box = new Sandbox(t);
  const servers = { a: open(box, 'a', { tools: numbered(90) }) };
  const profiles = {
    finder: { tools: 'search', always_load: ['a__t1', 'a__t2', 'a__t3'], deny: ['a__t3'] },
    few: { tools: 'auto', allow: ['a__t1*'] },
  };
  await serveTeam(box, { servers, profiles, args: ['--tools', 'all'] });
  const node = await restart(box, ['--tools', 'all']);
  const token = await tokenFor(node, 'finder');
  const short = [...metaTools, 'a__t1', 'a__t2'].sort();
  for (const era of ['legacy', 'modern']) {
    assert.equal((await listed(box, { era })).length, 90);
    assert.deepEqual(await listed(box, { era, query: '?tools=search' }), metaTools);
    assert.deepEqual(await listed(box, { era, token }), short);
    assert.equal((await listed(box, { era, token, query: '?tools=all' })).length, 89);
    const overStdio = (...args) => listed(box, { era, over: 'stdio', args: ['stdio', ...args] });
    assert.deepEqual(await overStdio('--tools', 'auto'), metaTools);
    assert.deepEqual(await overStdio('--profile', 'finder'), short);
    assert.equal((await overStdio('--profile', 'few')).length, 11);
  }
  const body = { jsonrpc: '2.0', id: 1, method: 'initialize', params: {} };
  const refused = await node.http('POST', '/mcp?tools=some', { body });
  assert.equal(refused.status, 400);
  assert.match(refused.json.error.message, /"auto", "all" or "search"/);
});

test('a searching client hears of a change only if its own list has one', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: ['x'], prompts: ['p'] });
  const servers = { a: { ...a.entry, unconfined: true } };
  const node = await serveTeam(box, { servers, profiles: { guest: { tools: 'search' } } });
  const token = await tokenFor(node, 'guest');
  const clients = [];
  for (const era of ['legacy', 'modern'])
    clients.push(await (await connect(box, { era, token })).listen());
  a.rewrite({ tools: ['x', 'y'], prompts: ['q'] });
  await expectNotices(clients, ['prompts'], () => box.run(['refresh']));
  for (const client of clients) assert.deepEqual(client.notices('tools/list_changed'), []);

  const profiles = { guest: { tools: 'search', always_load: ['a__y'] } };
  const file = writeTeam(box, { servers, profiles });
  await expectNotices(clients, ['tools'], () => box.run(['import', file]));
  for (const client of clients) assert.deepEqual(besideMeta(await client.toolNames()), ['a__y']);
});

test("a server's tool with a meta-tool's name stays within reach", async (t) => {
  const box = new Sandbox(t);
  await box.serve({ a: { ...scripted(box, 'a', { tools: ['find_tools'] }), prefix: '' } });
  assert.equal(await (await connect(box)).text('find_tools'), 'find_tools');
  const client = await connect(box, { query: '?tools=search' });
  assert.equal(await client.text('call_tool', { name: 'find_tools' }), 'find_tools');
  await client.call('load_tools', { tools: ['find_tools'] });
  assert.deepEqual(await client.toolNames(), metaTools);
});

test('connect lists all tools to the clients that defer them themselves', async (t) => {
  const box = new Sandbox(t);
  const choosesAll = async (client) =>
    (await box.run(['connect', client])).stdout.includes('"--tools", "all"');
  assert.deepEqual(
    await Promise.all(['claude-code', 'codex', 'cursor', 'claude-desktop'].map(choosesAll)),
    [true, true, false, false],
  );
});
