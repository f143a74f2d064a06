import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clientKinds, connect, eras, failureOf } from './support/clients.js';
import { ask, found, readOnly, tool } from './support/meta-tools.js';
import { Recording } from './support/recording.js';
import { Sandbox } from './support/sandbox.js';
import { referenceFleet, Scripted, scripted } from './support/servers.js';
import { auditRecords, serveTeam, tokenFor } from './support/team.js';

const args = ['--tools', 'search'];
const mail = [
  tool('send_mail', 'Sends an email'),
  tool('read_mail', 'Reads an email', readOnly),
  tool('purge_secrets', 'Erases the vault'),
];

async function serveMail(t, more = {}) {
  const box = new Sandbox(t);
  const post = new Scripted(box, 'post', { tools: [...mail, 'mirror', 'plod'] });
  const servers = { post: { ...post.entry, unconfined: true, description: 'Mail' }, ...more };
  const profiles = { guest: { deny: ['*secrets'] }, other: { deny: ['post'] } };
  const node = await serveTeam(box, { servers, profiles, args });
  return { box, node, post };
}

test("an agent finds the reference servers' tools and calls them", async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve(referenceFleet(box), { args });
  for (const kind of clientKinds) {
    const client = await connect(box, kind);
    const [best] = (await ask(client, 'find_tools', { query: 'add two numbers' })).tools;
    assert.deepEqual([best.server, best.tool], ['everything', 'get-sum']);
    assert.deepEqual(best.inputSchema.required, ['a', 'b']);
    const call = { name: best.name, arguments: { a: 2, b: 3 } };
    assert.match(await client.text('call_readonly_tool', call), /is 5/);
    assert.equal((await found(client, 'make a folder'))[0], 'filesystem__create_directory');
  }
  const byTool = await ask(await connect(box), 'find_tools', { query: 'move file', limit: 3 });
  assert.deepEqual(await box.json(['tools', 'move', 'file', '--limit', '3']), byTool);
  assert.deepEqual((await node.http('GET', '/api/tools?query=move+file&limit=3')).json, byTool);
  assert.match((await box.run(['tools', 'move file'])).stdout, /^TOOL.*\nfilesystem__move_file /);
  assert.match((await box.run(['tools', 'xylophone'])).stdout, /No tool matches/);
});

test('a search starts no child, and names the servers that are unavailable', async (t) => {
  const { box, post } = await serveMail(t, { broken: { command: 'false' } });
  const starts = post.count('start');
  const result = await ask(await connect(box), 'find_tools', { query: 'send email' });
  assert.equal(result.tools[0].name, 'post__send_mail');
  assert.deepEqual(result.unavailable, [{ server: 'broken', state: 'failed' }]);
  assert.equal(post.count('start'), starts);
  const load = await (await connect(box)).call('load_tools', { servers: ['broken'] });
  assert.deepEqual(
    [load.isError, load.structuredContent.failed[0].code],
    [true, 'child-unavailable'],
  );
});

test('a denied tool is not found, suggested, loaded, counted or called', async (t) => {
  const { box, node, post } = await serveMail(t);
  const owner = await connect(box);
  const guest = await connect(box, { token: await tokenFor(node, 'guest') });
  for (const query of ['erase vault', 'post__purge_secrets']) {
    assert.equal((await found(owner, query))[0], 'post__purge_secrets');
    assert.ok(!(await found(guest, query)).includes('post__purge_secrets'));
  }
  const refusal = async (client, name) => failureOf(await client.call('call_tool', { name }));
  assert.match((await refusal(owner, 'post__purge_secret')).message, /mean post__purge_secrets\?/);
  for (const name of ['post__purge_secret', 'post__purge_secrets'])
    assert.equal((await refusal(guest, name)).message, `Unknown tool: ${name}`);
  const load = await guest.call('load_tools', { tools: ['post__purge_secrets'] });
  assert.deepEqual([load.isError, load.structuredContent.failed[0].code], [true, 'not-found']);
  const catalog = await ask(guest, 'list_catalog', { server: 'post' });
  assert.deepEqual([catalog.servers[0].tools, catalog.tools.length], [4, 4]);
  assert.equal(post.count('call purge_secrets'), 0);
  const [denial] = await auditRecords(node, { kind: 'denial', principal: 'guest' });
  assert.equal(denial.target, 'post__purge_secrets');

  const other = await connect(box, { token: await tokenFor(node, 'other') });
  assert.deepEqual((await ask(other, 'fleet_status')).servers, []);
  assert.equal(failureOf(await other.call('list_catalog', { server: 'post' })).code, 'not-found');
});

test('a result keeps to its budget, and names what did not fit', async (t) => {
  const box = new Sandbox(t);
  const sizes = { huge: 40_000, large: 20_000, larger: 21_000, small: 10 };
  const tools = Object.entries(sizes).map(([name, size]) =>
    tool(`paint_${name}`, '', { inputSchema: { type: 'object', title: 'x'.repeat(size) } }),
  );
  await box.serve({ a: scripted(box, 'a', { tools }) }, { args });
  const client = await connect(box, { era: 'modern' });
  const result = await ask(client, 'find_tools', { query: 'paint' });
  assert.deepEqual(
    result.tools.map((x) => x.tool),
    ['paint_large', 'paint_small'],
  );
  assert.deepEqual(result.omitted, ['a__paint_huge', 'a__paint_larger']);
  const [huge] = (await ask(client, 'find_tools', { query: 'a__paint_huge' })).tools;
  assert.equal(huge.inputSchema.title.length, sizes.huge);
});

test('call_tool passes arguments and schemas as they were written', async (t) => {
  const box = new Sandbox(t);
  const exact = '{"z":1.50,"a":123456789012345678901234567890,"s":"\\ud83d"}';
  const schema = '{"type":"object","maximum":1.50}';
  const tools = [`{"name":"mirror","inputSchema":${schema}}`];
  const node = await box.serve({ a: scripted(box, 'a', { tools }) }, { args });
  const members = `"arguments":{"name":"a__mirror","arguments":${exact}}`;
  const { result } = (await node.mcp('tools/call', { name: 'call_tool', members })).json;
  assert.ok(result.content[0].text.includes(`"name":"mirror","arguments":${exact}`));
  assert.ok((await node.http('GET', '/api/tools?query=mirror')).text.includes(schema));
});

test('call_readonly_tool refuses a tool that does not declare itself read-only', async (t) => {
  const { box, node, post } = await serveMail(t);
  for (const era of eras) {
    const client = await connect(box, { era });
    assert.equal(await client.text('call_readonly_tool', { name: 'post__read_mail' }), 'read_mail');
    const refused = failureOf(await client.call('call_readonly_tool', { name: 'post__send_mail' }));
    assert.deepEqual([refused.code, refused.delivered], ['authorization-denied', false]);
    const nested = { name: 'call_tool', arguments: { name: 'post__send_mail' } };
    assert.equal(failureOf(await client.call('call_readonly_tool', nested)).code, 'not-found');
  }
  const members = '"arguments":{"name":"post__read_mail","n\\u0061me":"post__send_mail"}';
  const twice = await node.mcp('tools/call', { name: 'call_readonly_tool', members });
  assert.match(failureOf(twice.json.result).message, /"name" occurs twice/);
  assert.equal(post.count('call send_mail'), 0);
});

test('a tool for an app alone is kept from the model, and still serves the app', async (t) => {
  const box = new Sandbox(t);
  const visibleTo = (...visibility) => ({ _meta: { ui: { visibility } } });
  const tools = [
    tool('pay_now', '', visibleTo('app')),
    tool('pay_later', '', visibleTo('app', 'model')),
  ];
  await box.serve({ a: scripted(box, 'a', { tools }) }, { args });
  const client = await connect(box);
  assert.deepEqual(await found(client, 'a__pay_now'), ['a__pay_later']);
  assert.equal(
    failureOf(await client.call('call_tool', { name: 'a__pay_now' })).code,
    'authorization-denied',
  );
  assert.equal(await client.text('a__pay_now'), 'pay_now');
});

test("long instructions give way to the servers' names, and list_catalog has them", async (t) => {
  const box = new Sandbox(t);
  const instructions = 'Be brief. '.repeat(300).trim();
  await box.serve({ a: scripted(box, 'a', { instructions }), b: scripted(box, 'b') }, { args });
  for (const era of eras) {
    const client = await connect(box, { era });
    assert.match(client.sdk.getInstructions(), /^[^#]*find_tools[^#]*Servers: a, b$/);
    assert.equal((await ask(client, 'list_catalog', { server: 'a' })).instructions, instructions);
  }
});

test('a call can be pinned to the generation and digest of its search', async (t) => {
  const { box, post } = await serveMail(t);
  const client = await connect(box);
  const { catalog_generation, snapshot_digest } = await ask(client, 'find_tools', { query: 'x' });
  const call = (pin) => client.call('call_tool', { name: 'post__send_mail', ...pin });
  assert.ok(!(await call({ catalog_generation, snapshot_digest })).isError);
  post.rewrite({ tools: [tool('send_mail', 'Sends an email, and a copy')] });
  await box.run(['refresh']);
  assert.equal(failureOf(await call({ catalog_generation })).code, 'catalog-generation-stale');
  assert.equal(failureOf(await call({ snapshot_digest })).code, 'catalog-digest-mismatch');
  assert.equal(post.count('call send_mail'), 1);
  assert.deepEqual(await found(client, 'copy'), ['post__send_mail']);
});

test('a name that nearly fits gets suggestions', async (t) => {
  const { box } = await serveMail(t);
  const client = await connect(box);
  for (const name of ['send_mail', 'post.sendMail', 'post__sned_mail', 'mcp__fg__post__send_mail'])
    assert.equal(
      failureOf(await client.call('call_tool', { name })).message,
      `Unknown tool: ${name}; did you mean post__send_mail?`,
    );
  await assert.rejects(client.call('post_send_mail'), /did you mean post__send_mail\?/);
});

test('wrong arguments come back as a result that names the fault', async (t) => {
  const { box, node } = await serveMail(t);
  const client = await connect(box);
  for (const [name, given, fault] of [
    ['find_tools', {}, /needs a "query"/],
    ['find_tools', { query: 'x'.repeat(5000) }, /can have 4096 bytes/],
    ['find_tools', { query: 'x', limit: 0 }, /at least 1/],
    ['find_tools', { query: 'x', limit: '3' }, /"limit" must be a whole number/],
    ['call_tool', { name: 'post__send_mail', to: 'x' }, /no parameter "to".*inside "arguments"/],
    ['call_tool', { name: 'post__send_mail', arguments: '{}' }, /must be an object/],
    ['load_tools', {}, /needs "tools" or "servers"/],
    ['unload_tools', { tools: [1] }, /list of strings/],
  ]) {
    const { code, message } = failureOf(await client.call(name, given));
    assert.equal(code, 'invalid-input');
    assert.match(message, fault);
  }
  assert.equal((await node.http('GET', '/api/tools?query=x&limit=many')).status, 400);
});

test("list_catalog and fleet_status give REST's state, less for a caller with no role", async (t) => {
  const { box, node } = await serveMail(t, { broken: { command: 'false' } });
  const owner = await connect(box);
  const { servers, catalog_generation, snapshot_digest } = await node.fleet();
  const post = servers.find(({ id }) => id === 'post');
  assert.deepEqual(await ask(owner, 'fleet_status', { server: 'post' }), {
    catalog_generation,
    snapshot_digest,
    servers: [post],
  });
  assert.deepEqual((await ask(owner, 'list_catalog')).servers, [
    { name: 'broken', state: 'failed', tools: 0, description: '' },
    { name: 'post', state: post.state, tools: 5, description: 'Mail' },
  ]);
  assert.match((await ask(owner, 'fleet_status')).servers[0].error.message, /status 1/);
  const guest = await connect(box, { token: await tokenFor(node, 'guest') });
  const [broken] = (await ask(guest, 'fleet_status', { server: 'broken' })).servers;
  assert.deepEqual([broken.state, broken.error.code], ['failed', 'child-unavailable']);
  assert.doesNotMatch(JSON.stringify(broken), /status 1|"target"|team\.json/);
});

for (const payloads of [false, true])
  test(`a trace of the meta-tools replays, ${payloads ? 'with' : 'without'} payloads`, async (t) => {
    const { box } = await serveMail(t);
    const recording = await Recording.start(box, { payloads });
    for (const era of eras) {
      const client = await connect(box, { era });
      await ask(client, 'find_tools', { query: 'send my diagnosis', limit: 2 });
      await ask(client, 'load_tools', { tools: ['post__send_mail', 'post__nope'], once: true });
      await client.toolNames();
      await client.text('call_tool', { name: 'post__send_mail', arguments: { a: 'diagnosis' } });
      await client.call('call_tool', { name: 'post__send_mail', server: 'diagnosis' });
      await client.call('find_tools', { query: '' });
      await ask(client, 'list_catalog', { server: 'post' });
      await ask(client, 'fleet_status');
    }
    await recording.stop();
    await recording.assertReplays();
    assert.equal(recording.text.includes('diagnosis'), payloads);
  });
