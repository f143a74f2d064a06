import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect, expectNotices } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted } from './support/servers.js';
import { auditRecords, serveTeam, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const profiles = {
  wiki: { register: ['team-*'], private_addresses: true },
  outsider: { register: ['team-*'] },
  operator: { role: 'operator' },
  narrow: { role: 'operator', private_addresses: true, deny: ['hidden'] },
  trusted: { role: 'operator', private_addresses: true },
};

async function serveRegistry(t) {
  const box = new Sandbox(t);
  const far = await remote(box, new ScriptedHttp().handler);
  const node = await serveTeam(box, { profiles });
  const wiki = await tokenFor(node, 'wiki');
  const put = (name, body, token = wiki) =>
    box.node.http('PUT', `/api/registrations/${name}`, { token, body: { url: far.url, ...body } });
  const end = (name, token = wiki) =>
    box.node.http('DELETE', `/api/registrations/${name}`, { token });
  return { box, node, far, wiki, put, end };
}

const idsIn = async (node) => (await node.fleet()).servers.map(({ id }) => id);
const lapseOf = (node, id) => until(`${id} lapses`, async () => !(await node.server(id)));

test('a server registers itself, is served, renews without a change, and leaves', async (t) => {
  const { box, node, far, put, end } = await serveRegistry(t);
  const client = await (await connect(box)).listen();
  const body = { headers: { 'X-Api-Key': 'its-own' }, description: 'Pages' };
  await expectNotices([client], ['tools'], async () =>
    assert.equal((await put('team-wiki', body)).status, 201),
  );
  assert.equal(await client.text('team-wiki__echo', { text: 'ahoy' }), 'ahoy');
  assert.equal((await node.server('team-wiki')).description, 'Pages');
  assert.ok(far.requests.every(({ headers }) => headers['x-api-key'] === 'its-own'));
  assert.ok(far.requests.every(({ headers }) => !headers.authorization));
  assert.deepEqual((await box.json(['export'])).mcpServers, {});

  const stamp = await node.stamp();
  assert.equal((await put('team-wiki', body)).status, 200);
  assert.deepEqual(await node.stamp(), stamp);
  await expectNotices([client], ['tools'], async () =>
    assert.equal((await end('team-wiki')).status, 200),
  );
  assert.deepEqual(await client.toolNames(), []);
  assert.equal((await end('team-wiki')).status, 404);
});

test('a lease lapses, and is recorded, unless it is renewed', async (t) => {
  const { node, put } = await serveRegistry(t);
  const lease = { lease_s: 3 };
  // The renewed one comes first, so without its renewals it would also lapse first.
  for (const name of ['team-kept', 'team-left']) assert.equal((await put(name, lease)).status, 201);
  await until('one lapses', async () => {
    assert.equal((await put('team-kept', lease)).status, 200);
    return !(await node.server('team-left'));
  });
  assert.deepEqual(await idsIn(node), ['team-kept']);
  const changes = await auditRecords(node, { kind: 'change', server: 'team-left' });
  assert.equal(changes.length, 2, JSON.stringify(changes));
  assert.equal(changes[0].principal, 'wiki');
});

test('after a restart a server has a whole lease, which then lapses', async (t) => {
  const { box, node, put } = await serveRegistry(t);
  await put('team-long');
  await put('team-short', { lease_s: 3 });
  await node.kill();
  // Nothing runs that could show the old lease's end.
  await pause(3000);
  const next = await box.listen();
  assert.deepEqual(await idsIn(next), ['team-long', 'team-short']);
  assert.equal((await put('team-long')).status, 200);
  await lapseOf(next, 'team-short');
  assert.deepEqual(await idsIn(next), ['team-long']);
});

test("a name must fit the profile's globs, and registering allows nothing else", async (t) => {
  const { box, node, wiki, put } = await serveRegistry(t);
  for (const name of ['wiki', 'team', 'Team-wiki', 'my-team-wiki'])
    assert.equal((await put(name)).status, 403, name);
  assert.equal((await put('team-wiki', {}, await box.createToken('guest'))).status, 403);
  assert.deepEqual(await idsIn(node), []);

  await put('team-wiki');
  await node.probed('team-wiki');
  assert.deepEqual((await node.mcp('tools/list', { token: wiki })).json.result.tools, []);
  assert.equal((await node.http('GET', '/api/servers', { token: wiki })).status, 403);
});

test("nobody changes, renews or ends another's server", async (t) => {
  const { box, node, far, put, end } = await serveRegistry(t);
  const rival = await tokenFor(node, 'rival', { profile: 'wiki' });
  const elsewhere = await remote(box, new ScriptedHttp().handler);
  await put('team-wiki');
  await box.run(['add', 'team-fixed', far.url]);
  for (const name of ['team-wiki', 'team-fixed']) {
    const { sources } = await node.probed(name);
    for (const { url } of [far, elsewhere])
      assert.equal((await put(name, { url }, rival)).status, 409, name);
    assert.equal((await end(name, rival)).status, 404, name);
    assert.deepEqual((await node.server(name)).sources, sources);
  }
  assert.deepEqual(elsewhere.requests, []);
  assert.equal((await put('team-wiki', { url: elsewhere.url })).status, 200);
  await until('its own principal has moved it', () => elsewhere.requests.length > 0);
});

test('revoking a token removes the servers that it leases, and no others', async (t) => {
  const { box, node, put } = await serveRegistry(t);
  await put('team-wiki');
  await put('team-other', {}, await tokenFor(node, 'other', { profile: 'wiki' }));
  await box.run(['token', 'revoke', 'wiki']);
  assert.deepEqual(await idsIn(node), ['team-other']);
});

test('a registration takes no command, and no other key of an entry', async (t) => {
  const { box, node, put } = await serveRegistry(t);
  const local = new Scripted(box, 'local');
  for (const body of [
    { url: undefined, ...local.entry },
    local.entry,
    { entry: local.entry },
    { url: `file://${box.write('notes')}` },
    { prefix: '' },
    { public_only: false },
    { lease_s: 0 },
    { lease_s: 86_401 },
  ])
    assert.equal((await put('team-wiki', body)).status, 400, JSON.stringify(body));
  assert.deepEqual([await idsIn(node), local.journal], [[], []]);
});

test("a registration's variables are not expanded from the node's environment", async (t) => {
  const { box, node, far, put } = await serveRegistry(t);
  await put('team-wiki', { headers: { 'X-Home': '${HOME} ${env:HOME} ${workspaceFolder}' } });
  assert.equal((await node.probed('team-wiki')).state, 'ready');
  assert.ok(!JSON.stringify(far.requests).includes(box.root));
});

test('without private_addresses a loopback server is sent nothing, under any name', async (t) => {
  const { box, node, far, put } = await serveRegistry(t);
  const [outsider, operator] = [await tokenFor(node, 'outsider'), await tokenFor(node, 'operator')];
  // The owner's server leaves an idle connection to that origin, which must not serve the others.
  await box.run(['add', 'own', far.url]);
  for (const [index, host] of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'].entries()) {
    const url = `http://${host}:${far.port}/barred`;
    const body = { name: `added-${index}`, entry: { url, public_only: false } };
    await put(`team-${index}`, { url }, outsider);
    await node.http('POST', '/api/servers', { token: operator, body });
    for (const name of [`team-${index}`, body.name]) {
      const { state, error } = await node.probed(name);
      assert.equal(state, 'failed', url);
      assert.match(error.message, /public|private/, url);
    }
  }
  assert.ok(far.requests.every(({ url }) => url === '/mcp'));
});

test('an operator adds remote servers, but no command or ca_file, and replaces none', async (t) => {
  const { box, node, far } = await serveRegistry(t);
  const token = await tokenFor(node, 'trusted');
  const add = async (name, entry) =>
    (await node.http('POST', '/api/servers', { token, body: { name, entry } })).status;
  const local = new Scripted(box, 'local');
  assert.equal(await add('far', { url: far.url }), 201);
  assert.equal((await node.probed('far')).state, 'ready');
  assert.equal(await add('local', local.entry), 403);
  assert.equal(await add('other', { url: far.url, ca_file: box.write('ca.pem') }), 403);
  await box.run(['add', 'owners', far.url]);
  assert.equal(await add('owners', { url: `${far.url}/other` }), 409);
  assert.deepEqual([await idsIn(node), local.journal], [['far', 'owners'], []]);
});

test('an operator gives a server no workspace and no prefix', async (t) => {
  const { box, node, far } = await serveRegistry(t);
  const token = await tokenFor(node, 'trusted');
  for (const body of [
    { name: 'far', entry: { url: far.url }, workspace: box.home },
    { name: 'far', entry: { url: far.url, prefix: 'github' } },
    { name: 'far', entry: { url: far.url, prefix: '' } },
  ]) {
    const { status, json } = await node.http('POST', '/api/servers', { token, body });
    assert.deepEqual(
      [status, json.detail],
      [403, 'Only an admin can give a server a "workspace" or a "prefix"'],
    );
  }
  assert.deepEqual(await idsIn(node), []);
});

test("an operator who guesses a hidden server's entry learns only that its name is taken", async (t) => {
  const { box, node, far } = await serveRegistry(t);
  const [author, token] = [await tokenFor(node, 'trusted'), await tokenFor(node, 'narrow')];
  const add = (key, token) => {
    const body = { name: 'hidden', entry: { url: far.url, headers: { 'X-Key': key } } };
    return node.http('POST', '/api/servers', { token, body });
  };
  assert.equal((await add('right', author)).status, 201);
  const { sources } = await node.probed('hidden');
  const [right, wrong] = [await add('right', token), await add('wrong', token)];
  assert.deepEqual([right.status, right.json.code, right.text], [409, 'name-taken', wrong.text]);
  for (const detail of [box.root, far.port, 'trusted'])
    assert.ok(!right.text.includes(detail), right.text);
  assert.deepEqual((await node.server('hidden')).sources, sources);
});
